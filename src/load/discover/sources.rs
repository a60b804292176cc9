//! The folder that a module call's `source` names.

use crate::base::address::BlockAddr;
use crate::base::paths::normalize;
use crate::files::FileSystem;
use crate::model::module::Module;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// Each call, with its source unless that is computed.
pub fn calls_of(module: &Module) -> impl Iterator<Item = (&BlockAddr, Option<&str>)> {
    let calls = module.blocks().filter(|(block, _)| block.is_module());
    calls.filter_map(|(block, decl)| Some((block, module.resolve(decl.value("source")?).string())))
}

/// Returns `None` if the source is remote.
pub fn local_source(fs: &dyn FileSystem, caller: &Path, source: &str) -> Option<PathBuf> {
    if !is_local(source) {
        return None;
    }
    let spelled: String = source.nfc().map(|c| if c == '\\' { '/' } else { c }).collect();
    let dir = normalize(&caller.join(spelled));
    // The caller's own path has no links, so only the rest needs a look.
    let has_link = dir.ancestors().take_while(|step| !caller.starts_with(step)).any(|step| fs.is_link(step));
    // Other systems may also accept a name in another case.
    if has_link || cfg!(not(target_os = "linux")) { Some(fs.canonicalize(&dir).unwrap_or(dir)) } else { Some(dir) }
}

fn is_local(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
        || matches!(source, "." | "..")
        || Path::new(source).is_absolute()
}
