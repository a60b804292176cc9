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

/// What is wrong, and what to do about it.
impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Errored => write!(f, "planning ended with an error. Plan the whole root without errors"),
            Self::Incomplete => write!(f, "the plan is incomplete: it is targeted, or defers some changes. {PLAN_ALL}"),
            Self::Flag { name, place } => {
                write!(f, "the plan is incomplete: it was made with `-{name}`. Take that out of {place}")
            }
            Self::Invocation => write!(f, "the plan is incomplete: it only invokes an action. Plan without `-invoke`"),
            Self::LeftOut(address) | Self::Unplanned(address) => {
                write!(f, "the plan is incomplete: it says nothing of {address}. {PLAN_ALL}")
            }
        }?;
        write!(f, ", and verify again.")?;
        if let Self::Unplanned(_) = self {
            write!(f, " If that block has no instance, name the root's folder too, or verify without `--plan`.")?;
        }
        Ok(())
    }
}
