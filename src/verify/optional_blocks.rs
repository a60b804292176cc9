//! Which blocks may have no instance, read from their files because a plan's JSON does not always tell.

use crate::base::address::{BlockAddr, ResourceMode};
use crate::base::source::FileId;
use crate::files::{decode, read_plain_file};
use crate::model::module::Dialect;
use crate::syntax::{Block, Body, parse_body, parse_json_config};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// For each folder that was read, its blocks with `count`, `for_each` or `enabled`.
#[derive(Default)]
pub struct OptionalBlocks(HashMap<PathBuf, HashSet<BlockAddr>>);

impl OptionalBlocks {
    /// Whether the block may have no instance. Returns `false` if the block cannot be found.
    pub fn may_be_empty(&mut self, dir: &Path, block: &BlockAddr) -> bool {
        self.0.entry(dir.to_owned()).or_insert_with(|| optional_blocks_in(dir)).contains(block)
    }
}

fn optional_blocks_in(dir: &Path) -> HashSet<BlockAddr> {
    let mut found = HashSet::new();
    let entries = dir.read_dir().into_iter().flatten().flatten();
    for body in entries.filter_map(|entry| read_configuration(&entry.path())) {
        for block in body.blocks.iter().filter(|block| is_optional(block)) {
            let address = match (block.kind.as_str(), &block.labels[..]) {
                ("resource", [kind, name]) => BlockAddr::resource(ResourceMode::Managed, kind, name),
                ("module", [name]) => BlockAddr::Module(name.clone()),
                _ => continue,
            };
            found.insert(address);
        }
    }
    found
}

fn read_configuration(path: &Path) -> Option<Body> {
    let parse = if Dialect::of(path)?.is_json { parse_json_config } else { parse_body };
    parse(FileId::DETACHED, &decode(path, read_plain_file(path)).ok()?).ok()
}

fn is_optional(block: &Block) -> bool {
    block.body.has("count")
        || block.body.has("for_each")
        || block.body.blocks_of("lifecycle").any(|lifecycle| lifecycle.body.has("enabled"))
}
