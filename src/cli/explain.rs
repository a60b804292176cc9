//! `explain`: the page of a codemod, of a code or of the guard.

use crate::change::Code;
use crate::codemods;
use crate::load::suggestion;
use anyhow::{Result, bail};

/// The name by which the guard's error message sends people to its page.
const GUARD_PAGE_NAME: &str = "moved-guard";
const GUARD_PAGE: &str = include_str!("../../docs/guard.md");

pub fn page(name: &str) -> Result<String> {
    if name == GUARD_PAGE_NAME {
        return Ok(GUARD_PAGE.to_owned());
    }
    if name == codemods::RENAME.name {
        return Ok(codemods::RENAME.page.to_owned());
    }
    if let Some(codemod) = codemods::named(name) {
        return Ok(codemod.page.to_owned());
    }
    if let Some(group) = codemods::GROUPS.iter().find(|group| group.name == name) {
        let members: String = group.members.iter().map(|own| format!("- `{}`: {}\n", own.name, own.summary)).collect();
        return Ok(format!("# {name}\n\nA name for {}:\n\n{members}", group.summary));
    }
    // Reports show a code as `codemod/code`.
    let code_name = name.rsplit_once('/').map_or(name, |(_, code)| code);
    if let Some(code) = Code::ALL.iter().find(|code| code.name() == code_name) {
        return Ok(format!("# {}\n\n{}\n", code.name(), code.page()));
    }
    let known = codemods::all_names().chain(code_names()).chain([GUARD_PAGE_NAME]);
    bail!("there is no codemod or code `{name}`; {}", suggestion(name, known))
}

/// The names of all pages.
pub fn index() -> String {
    let mut text = String::from("Codemods:\n");
    for codemod in codemods::ALL {
        let note = if codemod.is_default { "" } else { " (off by default)" };
        text += &format!("  {:<20} {}{note}\n", codemod.name, codemod.summary);
    }
    text += "\nGroups:\n";
    for group in codemods::GROUPS {
        text += &format!("  {:<20} {}\n", group.name, group.summary);
    }
    text += &format!("\nCommands:\n  {:<20} {}\n", codemods::RENAME.name, codemods::RENAME.summary);
    text += "\nCodes:\n";
    for name in code_names() {
        text += &format!("  {name}\n");
    }
    text += &format!("\nIf a plan has stopped:\n  {GUARD_PAGE_NAME}\n");
    text + "\n`tfcodemod explain NAME` prints the page of any of these.\n"
}

fn code_names() -> impl Iterator<Item = &'static str> {
    Code::ALL.iter().map(|code| code.name())
}
