//! What any codemod may use.

mod admit;
mod attribute_reads;
mod built;
pub mod conditions;
mod context;
mod engine_version;
mod fixed_text;
mod index;
mod instance_of_splat;
mod loop_names;
mod move_limits;
mod new_outputs;
pub mod one;
mod proposals;
mod renamings;
mod replace;
mod run;
mod secrets;
pub mod switch;
pub mod types;
pub mod unknown;

pub use admit::{admit, is_wanted};
pub use attribute_reads::{AttributeReads, renamed_read};
pub use context::Context;
pub use fixed_text::{
    ensure_no_fixed_text_names, ensure_terragrunt_replaces_nothing, mention_in, named_in_json, places_of_words,
};
pub use index::index_into;
pub use instance_of_splat::SplatOfInstances;
pub use loop_names::{block_label, instance_name, item_name, name_in, unused_name};
pub use move_limits::ensure_few_items;
pub use new_outputs::would_see_a_new_output;
pub use proposals::{Proposals, RepeatedBlock};
pub use renamings::{KeyChange, MoveOrder};
pub use replace::{Rewrite, in_json_refusal, replace};
pub use run::{Job, ListOrigin, Run, Vetoes, must_wait, work_limit_refusal};
pub use secrets::{may_be_secret, may_be_secret_for_unseen_callers};
