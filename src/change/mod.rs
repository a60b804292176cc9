//! What a codemod gives back: a change to make, or a refusal that says why not.

mod assumptions;
mod code;
mod finding;
mod outcome;
mod proposal;
mod refusal;
mod subject;

pub use assumptions::Assumptions;
pub use code::Code;
pub use finding::{Changed, Finding, RemovalCost};
pub use outcome::Outcome;
pub use proposal::{Change, NewFile};
pub use refusal::{Decided, Refusal};
pub use subject::{Author, Declaration, Labels, Subject, SubjectId};
