//! After the moves are applied, an edit of a list touches no other item's object in a block that is `converted`. The
//! cost that the report gives for a removal is also what the engine plans, before the fix and after it.

use super::addresses::last_key;
use super::generator::{EditableList, Estate, ItemEdit, ListBlock, composed};
use super::judge::{Fixed, deploy_as_root};
use super::sandbox::Sandbox;
use super::{describe, finding_for, require, seeds};
use rayon::prelude::*;
use regex::Regex;
use serde_json::Value as Json;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

/// How often each check was made.
type Tally = BTreeMap<&'static str, usize>;

/// A block that `fix` has changed, with its finding.
type Changed<'e> = (&'e ListBlock, &'e Json);

#[test]
#[ignore = "needs terraform or tofu"]
fn edits_after_the_moves_touch_no_other_item() {
    let estates: Vec<Estate> = seeds(0..30).map(Estate::tidy).collect();
    let verdicts: Vec<_> = estates.par_iter().with_max_len(1).map(judge).collect();
    let (mut tally, mut failures) = (Tally::new(), Vec::new());
    for (estate, verdict) in estates.iter().zip(verdicts) {
        match verdict {
            Ok(own) => own.into_iter().for_each(|(check, count)| *tally.entry(check).or_default() += count),
            Err(failure) => failures.push(describe(estate, &failure)),
        }
    }
    // Unlike `eprintln!`, this is shown when the test passes too.
    writeln!(std::io::stderr(), "\n{} seeds: {tally:#?}", estates.len()).unwrap();
    assert!(failures.is_empty(), "{} seeds failed:\n{}", failures.len(), failures.join("\n"));
    for check in ["removals", "additions", "changes", "exact costs"] {
        assert!(estates.len() < 30 || tally.contains_key(check), "no {check} were tried");
    }
}

fn judge(estate: &Estate) -> Result<Tally, String> {
    let (deployment, mut tally) = (&estate.deployments[0], Tally::new());
    let sandbox = deploy_as_root(estate, deployment)?;
    let fixed = Fixed::new(estate, &sandbox)?;
    let mut drills = Vec::new();
    for (source, list) in estate.editable_lists.iter().enumerate() {
        let blocks =
            estate.list_blocks.iter().filter(|block| block.source == source && !block.address.starts_with("data."));
        let with_finding = blocks.filter_map(|block| Some((block, finding_for(&fixed.report, "", block)?)));
        let blocks: Vec<Changed<'_>> = with_finding.filter(|(_, finding)| finding["fixable"] == true).collect();
        // A removal could bring in a repeated item that was cut off, and a repeated key rightly stops the plan.
        let hides_a_repeat = list.has_a_repeat() && blocks.iter().any(|(block, _)| block.lineage.is_cut);
        if !blocks.is_empty() && !hides_a_repeat && list.has_its_names_in_the_keys() {
            drills.push(Drill::new(list, blocks));
        }
    }
    if drills.is_empty() {
        return Ok(tally);
    }
    for drill in &drills {
        if drill.priced().next().is_some()
            && let Some(plan) = plan_with(&sandbox, drill.list, &drill.removal())?
        {
            drill.check_costs(&plan, Moment::Today, &mut tally)?;
        }
    }

    fixed.copy_to(&sandbox, "");
    fixed.run_script(&sandbox, deployment)?;
    sandbox.call(&["apply", "-auto-approve"])?;
    finish_the_migration(&sandbox);
    for drill in &drills {
        for edit in [drill.removal(), ItemEdit::Add, ItemEdit::Change(0)] {
            let is_a_removal = matches!(edit, ItemEdit::Remove(_));
            if drill.cured().next().is_none() && !is_a_removal {
                continue;
            }
            let Some(plan) =
                plan_with(&sandbox, drill.list, &edit).map_err(|failure| format!("{edit:?}: {failure}"))?
            else {
                let is_lost = drill.list.item_of(&edit).is_some();
                *tally.entry(if is_lost { "lists not found" } else { "edits that do not apply" }).or_default() += 1;
                continue;
            };
            drill.check_cure(&plan, &edit, &mut tally)?;
            if is_a_removal {
                drill.check_costs(&plan, Moment::AfterFix, &mut tally)?;
            }
        }
    }
    Ok(tally)
}

/// Deletes the guards, and gives any new item an unused number, as the comment on each table asks.
fn finish_the_migration(sandbox: &Sandbox) {
    let table = Regex::new(r"(local\.\w+_numbers\w*)\[each\.key\]").unwrap();
    for (name, bytes) in sandbox.project.tree() {
        if name.ends_with("moved_guard.tf") {
            sandbox.project.remove(&name);
        } else if name.ends_with(".tf") {
            sandbox
                .project
                .write(&name, &*table.replace_all(str::from_utf8(&bytes).unwrap(), "lookup($1, each.key, 99)"));
        }
    }
}

/// The plan's changes while the list is edited. Returns `None` if it cannot be edited so.
fn plan_with(sandbox: &Sandbox, list: &EditableList, edit: &ItemEdit) -> Result<Option<Vec<String>>, String> {
    let tree = sandbox.project.tree();
    let Some(mut edited) = list.edited(&tree, edit) else { return Ok(None) };
    edited.retain(|name, bytes| tree[name] != *bytes);
    for (name, bytes) in &edited {
        sandbox.project.write(name, bytes);
    }
    let changes = sandbox.changes();
    for name in edited.keys() {
        sandbox.project.write(name, &tree[name]);
    }
    changes.map(Some)
}

/// The action and the block's instance key of each change in or below the block.
fn changes_of<'p>(plan: &'p [String], block: &ListBlock) -> Vec<(&'p str, String)> {
    let instance =
        Regex::new(&format!(r#"[ .]{}(\[(?:\d+|"(?:[^"\\]|\\.)*")\])"#, regex::escape(&block.address))).unwrap();
    plan.iter().filter_map(|line| Some((line.split(' ').next()?, last_key(&instance.captures(line)?[1])))).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Today,
    AfterFix,
}

/// The checks on the blocks over one list.
struct Drill<'e> {
    list: &'e EditableList,
    blocks: Vec<Changed<'e>>,
    /// The item that the report puts a cost on, or else the first.
    removed: usize,
}

impl<'e> Drill<'e> {
    fn new(list: &'e EditableList, blocks: Vec<Changed<'e>>) -> Self {
        let removed = blocks.iter().find_map(|(_, finding)| list.position_of(&removed_key(finding)?)).unwrap_or(0);
        Self { list, blocks, removed }
    }

    fn removal(&self) -> ItemEdit {
        ItemEdit::Remove(self.removed)
    }

    fn cured(&self) -> impl Iterator<Item = &ListBlock> {
        self.blocks.iter().filter(|(_, finding)| finding["code"] == "converted").map(|(block, _)| *block)
    }

    /// The blocks whose cost is that of our removal, each with the key of that item.
    fn priced(&self) -> impl Iterator<Item = (&ListBlock, &Json, String)> {
        let is_comparable = |(block, _): &&Changed<'_>| block.is_deployed_once && block.lineage == Default::default();
        self.blocks.iter().filter(is_comparable).filter_map(|(block, finding)| {
            let key = removed_key(finding).filter(|key| self.list.position_of(key) == Some(self.removed))?;
            Some((*block, *finding, key))
        })
    }

    fn check_cure(&self, plan: &[String], edit: &ItemEdit, tally: &mut Tally) -> Result<(), String> {
        let name = composed(&self.list.item_of(edit).unwrap());
        let (check, own_actions, refill): (_, &[&str], _) = match edit {
            ItemEdit::Remove(_) => ("removals", &["delete"], "create"),
            // A new instance of a module reads its own data sources.
            ItemEdit::Add => ("additions", &["create", "read"], "delete"),
            ItemEdit::Change(_) => ("changes", &["update", "replace"], "nothing"),
        };
        for block in self.cured() {
            let changes = changes_of(plan, block);
            let is_allowed = |(action, key): &&(&str, String)| {
                let is_its_own = name.split('/').all(|part| key.contains(part));
                (is_its_own && own_actions.contains(action)) || (block.lineage.is_cut && *action == refill)
            };
            let others: Vec<_> = changes.iter().filter(|change| !is_allowed(change)).collect();
            require(others.is_empty(), || format!("{edit:?} of {name:?} also plans {others:?} in {}", block.address))?;
            *tally.entry(if changes.is_empty() { "edits that change nothing" } else { check }).or_default() += 1;
        }
        Ok(())
    }

    fn check_costs(&self, plan: &[String], moment: Moment, tally: &mut Tally) -> Result<(), String> {
        for (block, finding, key) in self.priced() {
            let index = finding["keys"].as_array().unwrap().iter().position(|own| *own == key).unwrap();
            let (own, count, is_at_most) = match moment {
                Moment::Today => (index.to_string(), "changed_today", "today_is_at_most"),
                Moment::AfterFix => (key, "changed_after_fix", "after_fix_is_at_most"),
            };
            let changes = changes_of(plan, block).into_iter();
            let planned: BTreeSet<String> =
                changes.filter(|(action, key)| *action != "create" && *key != own).map(|(_, key)| key).collect();
            let cost = &finding["blast_radius"];
            // A block that still shifts gives no figure where this one removal happens to do no harm.
            if moment == Moment::AfterFix && cost[count].is_null() && finding["code"] == "position-remains" {
                *tally.entry("costs not given").or_default() += 1;
                continue;
            }
            let (said, is_at_most) = (cost[count].as_u64().unwrap() as usize, cost[is_at_most] == true);
            require(planned.len() == said || (is_at_most && planned.len() < said), || {
                format!("{}: {count} is {said} in {cost}, and the plan changes {planned:?}", block.address)
            })?;
            *tally.entry(if is_at_most { "costs with \"up to\"" } else { "exact costs" }).or_default() += 1;
        }
        Ok(())
    }
}

fn removed_key(finding: &Json) -> Option<String> {
    Some(last_key(&format!("[{}]", finding["blast_radius"]["removed"].as_str()?)))
}
