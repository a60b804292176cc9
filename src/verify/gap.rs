//! Why a plan cannot show that a whole root is unharmed.

use std::fmt::{self, Display, Formatter};

#[derive(Clone)]
pub enum Gap {
    Errored,
    /// The engine says so itself.
    Incomplete,
    /// With the flag's name, and where it was given.
    Flag(&'static str, &'static str),
    /// It was made with `-invoke`.
    Invocation,
    /// With an address in the state, or of an output, that the plan does not cover.
    LeftOut(String),
    /// With a configured resource that the plan does not cover, and that seems to need an instance.
    Unplanned(String),
}

const PLAN_ALL: &str = "Plan the whole root, without `-target`, `-exclude`, `-refresh-only` or the like";

/// What is wrong, and what to do about it.
impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Errored => write!(f, "planning ended with an error. Plan the whole root without errors"),
            Self::Incomplete => write!(f, "the plan is incomplete: it is targeted, or defers some changes. {PLAN_ALL}"),
            Self::Flag(flag, place) => {
                write!(f, "the plan is incomplete: it was made with `-{flag}`. Take that out of {place}")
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
