//! Why a plan cannot show that a whole root is unharmed.

use std::fmt::{self, Display, Formatter};

#[derive(Clone)]
pub enum Gap {
    Errored,
    /// The engine itself says that the plan is incomplete.
    Incomplete,
    /// It was made with a flag such as `-target`. `place` says where the flag was given.
    Flag {
        name: &'static str,
        place: &'static str,
    },
    /// It was made with `-invoke`.
    Invocation,
    /// The plan does not cover this object in the state, or this output.
    LeftOut(String),
    /// The plan does not cover this configured resource, which seems to need an instance.
    Unplanned(String),
}

const PLAN_ALL: &str = "Plan the whole root, without `-target`, `-exclude`, `-refresh-only` or the like";

impl Gap {
    /// What is wrong, and what to do about it.
    pub fn advice(&self) -> String {
        match self {
            Self::Errored => "planning ended with an error. Plan the whole root without errors".to_owned(),
            Self::Incomplete => format!("the plan is incomplete: it is targeted, or defers some changes. {PLAN_ALL}"),
            Self::Flag { name, place } => {
                format!("the plan is incomplete: it was made with `-{name}`. Take that out of {place}")
            }
            Self::Invocation => "the plan is incomplete: it only invokes an action. Plan without `-invoke`".to_owned(),
            Self::LeftOut(address) | Self::Unplanned(address) => {
                format!("the plan is incomplete: it says nothing of {address}. {PLAN_ALL}")
            }
        }
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}, and verify again.", self.advice())?;
        if let Self::Unplanned(_) = self {
            write!(f, " If that block has no instance, name the root's folder too, or verify without `--plan`.")?;
        }
        Ok(())
    }
}
