//! Adding guards to a module's `moved_guard.tf`, which may hold those of earlier runs.

use crate::base::names::numbered;
use crate::base::source::{BYTE_ORDER_MARK, FileId};
use crate::codemods::Job;
use crate::edit::{EditSet, OverlapError, formatted_and_wrapped, literal};
use crate::eval::value::Value;
use crate::model::module::{Module, Name};
use crate::moves::{
    GUARD_HEADER, GUARD_STEM, GuardOutput, MovedGuard, Protects, TABLE_LOCAL, WrittenGuard, written_guards,
};
use crate::syntax::{Body, parse_body};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A longer table stands in a local, which also spares the engine from building it for each item.
const LONGEST_INLINE_TABLE: usize = 48;

/// A guard as the report tells of it.
#[derive(Clone, Debug)]
pub struct GuardSummary {
    pub path: PathBuf,
    pub output: String,
    pub blocks: Vec<String>,
    pub tripped_tests: Vec<String>,
}

/// One condition, with all the blocks that need it.
struct SharedCondition<'g> {
    first: &'g MovedGuard,
    condition: String,
    blocks: Vec<String>,
    guards: Vec<&'g MovedGuard>,
}

pub(super) struct GuardFile<'a> {
    pub module: &'a Module,
    pub path: &'a Path,
    pub newline: &'static str,
    pub job: Job,
}

impl GuardFile<'_> {
    /// Adds the guards to `text`.
    ///
    /// An earlier guard of the same blocks would stop the deployments that this run adds. `fix` has worked out all their
    /// moves anew, so it replaces that guard. `moves` sees one state, so it lets the guard accept one more list.
    pub fn add(
        &self,
        text: &mut String,
        guards: &[&MovedGuard],
        edits: &EditSet<'_>,
    ) -> Result<Vec<GuardSummary>, OverlapError> {
        let shared = share(guards, edits)?;
        let body = parse_body(FileId::DETACHED, text).unwrap_or_default();
        let mut names = Names {
            module: self.module,
            freed: HashSet::default(),
            given: HashSet::default(),
            untried: HashMap::default(),
        };
        let mut splices: Vec<(Range<usize>, String)> = Vec::new();
        let mut widened: HashMap<usize, &str> = HashMap::default();
        let mut additions = String::new();
        for old in written_guards(&body) {
            let successors = self.successors(&old, &shared);
            if successors.is_empty() {
                continue;
            }
            if self.job == Job::Moves {
                let conditions = successors.iter().map(|at| {
                    widened.insert(*at, old.name);
                    format!("({})", with_table(&shared[*at], &names.next(&shared[*at]), &mut additions))
                });
                let alternative = conditions.collect::<Vec<_>>().join(" && ");
                let condition = format!("anytrue([\n{},\n{alternative},\n])", &text[old.condition.span.range()]);
                let (before, after) = (old.span.before(old.condition.span), old.span.after(old.condition.span));
                let output = [&text[before.range()], &condition, &text[after.range()]].concat();
                splices.push((old.span.range(), self.laid_out(&output)));
            } else {
                for (name, range) in
                    tables_of(&body, &text[old.condition.span.range()]).chain([(old.name, old.span.range())])
                {
                    names.freed.insert(name);
                    splices.push((with_blank_lines(text, range), String::new()));
                }
            }
        }
        let mut summaries = Vec::new();
        for (at, new) in shared.iter().enumerate() {
            let output = match widened.get(&at) {
                Some(old) => (*old).to_owned(),
                None if new.guards.iter().all(|guard| guard.earlier.one_passes) => continue,
                None => self.write_output(new, names.next(new), &mut additions),
            };
            let (blocks, tripped_tests) = (new.blocks.clone(), new.first.tripped_tests.clone());
            summaries.push(GuardSummary { path: self.path.to_owned(), output, blocks, tripped_tests });
        }
        splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        splices.dedup();
        for (range, new) in splices {
            text.replace_range(range, &new);
        }
        self.append(text, &additions);
        Ok(summaries)
    }

    /// The positions of the new guards that replace or widen an old one. There are none if that would leave one of its
    /// blocks unguarded.
    fn successors(&self, old: &WrittenGuard<'_>, shared: &[SharedCondition<'_>]) -> Vec<usize> {
        let follows = |new: &SharedCondition<'_>| match self.job {
            Job::Moves => new.guards.iter().any(|guard| guard.earlier.stopping.iter().any(|name| name == old.name)),
            Job::Codemods | Job::Rename => {
                new.first.protects == old.protects && new.blocks.iter().any(|block| old.blocks.contains(block.as_str()))
            }
        };
        let found: Vec<usize> = (0..shared.len()).filter(|at| follows(&shared[*at])).collect();
        let covered: BTreeSet<&str> = found.iter().flat_map(|at| &shared[*at].blocks).map(String::as_str).collect();
        let is_safe =
            old.blocks.is_subset(&covered) || found.iter().all(|at| shared[*at].first.earlier.run_is_complete);
        if is_safe { found } else { Vec::new() }
    }

    fn write_output(&self, guard: &SharedCondition<'_>, name: String, additions: &mut String) -> String {
        let condition = with_table(guard, &name, additions);
        let is_typed = self.module.outputs().next().is_some() && self.module.has_only_typed_outputs();
        let output = GuardOutput {
            name: &name,
            protects: guard.first.protects,
            blocks: &guard.blocks,
            condition: &condition,
            is_typed,
        };
        *additions += &format!("\n{}", output.text(&self.path.file_name().unwrap_or_default().to_string_lossy()));
        name
    }

    fn append(&self, text: &mut String, additions: &str) {
        if additions.is_empty() {
            return;
        }
        text.truncate(text.trim_end().len());
        if text.trim_start_matches(BYTE_ORDER_MARK).is_empty() {
            *text += &self.laid_out(GUARD_HEADER);
        } else {
            *text += self.newline;
        }
        *text += &self.laid_out(additions);
    }

    fn laid_out(&self, text: &str) -> String {
        formatted_and_wrapped(&text.replace("\r\n", "\n")).replace('\n', self.newline)
    }
}

fn share<'g>(guards: &[&'g MovedGuard], edits: &EditSet<'_>) -> Result<Vec<SharedCondition<'g>>, OverlapError> {
    let mut shared: Vec<SharedCondition<'g>> = Vec::new();
    let mut positions: HashMap<(Protects, String, &Option<Value>), usize> = HashMap::default();
    for &guard in guards {
        let condition = edits.text_of(&guard.condition)?;
        let at = *positions.entry((guard.protects, condition.clone(), &guard.table)).or_insert(shared.len());
        if at == shared.len() {
            shared.push(SharedCondition { first: guard, condition, blocks: Vec::new(), guards: Vec::new() });
        }
        shared[at].blocks.push(guard.block.to_string());
        shared[at].guards.push(guard);
    }
    Ok(shared)
}

/// The condition with its table in place. A long table is added as a local of this name.
fn with_table(guard: &SharedCondition<'_>, name: &str, additions: &mut String) -> String {
    let Some(mut table) = guard.first.table.as_ref().and_then(literal) else { return guard.condition.clone() };
    if table.len() > LONGEST_INLINE_TABLE {
        *additions += &format!("\nlocals {{\n{name} = {table}\n}}\n");
        table = format!("local.{name}");
    }
    guard.condition.replace(&format!("local.{TABLE_LOCAL}"), &table)
}

/// The `locals` blocks that hold nothing but a table of this condition, each with the table's name.
fn tables_of<'b>(file: &'b Body, condition: &str) -> impl Iterator<Item = (&'b str, Range<usize>)> {
    file.blocks_of("locals").filter_map(move |block| {
        let [table] = &block.body.attributes[..] else { return None };
        let mut words = condition.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        let is_its_table = table.name.starts_with(GUARD_STEM) && words.any(|word| word == table.name);
        if is_its_table { Some((table.name.as_str(), block.span.range())) } else { None }
    })
}

fn with_blank_lines(text: &str, block: Range<usize>) -> Range<usize> {
    block.start..text.len() - text[block.end..].trim_start_matches(['\r', '\n']).len()
}

/// Gives out names that are free both as an output and as a local.
struct Names<'a> {
    module: &'a Module,
    /// The names of the guards that this run replaces, which may be given out again.
    freed: HashSet<&'a str>,
    given: HashSet<String>,
    /// For each stem, the numbered names that have not been tried yet. Thousands of guards may share one.
    untried: HashMap<String, Box<dyn Iterator<Item = String>>>,
}

impl Names<'_> {
    fn next(&mut self, guard: &SharedCondition<'_>) -> String {
        let words = guard.first.block.blocks().map(|block| block.name());
        let stem = [GUARD_STEM].into_iter().chain(words).collect::<Vec<_>>().join("_");
        let mut names = self.untried.remove(&stem).unwrap_or_else(|| Box::new(numbered(&stem, "_")));
        let name = names.find(|name| !self.is_taken(name)).unwrap_or_default();
        self.untried.insert(stem, names);
        self.given.insert(name.clone());
        name
    }

    fn is_taken(&self, name: &str) -> bool {
        let is_declared =
            [Name::Output(name.into()), Name::Local(name.into())].iter().any(|own| self.module.get(own).is_some());
        self.given.contains(name) || (is_declared && !self.freed.contains(name))
    }
}
