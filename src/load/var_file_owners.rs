//! Which roots a variable file belongs to, when it does not simply lie in one.
//!
//! Each file is looked up by its name and by the variables that it sets, so the work grows with what is read.

use super::folder::Folder;
use super::folders::Folders;
use super::var_files::VarFile;
use foldhash::HashMap;
use std::path::Path;

/// How many pairs of a file and a root are tried, for each file and each root of a repository, and at least.
const PAIRS_FOR_EACH: usize = 8;
const PAIRS_AT_LEAST: usize = 20_000;
/// A root's name is sought among this many words of a file's name.
const MOST_WORDS: usize = 12;

/// The modules of one repository that nothing calls.
#[derive(Default)]
pub struct Uncalled<'a> {
    all: Vec<&'a Folder>,
    /// Under the words of their own folder's name, and of the one above it.
    by_name: HashMap<Vec<String>, Vec<&'a Folder>>,
    by_variable: HashMap<&'a str, Vec<&'a Folder>>,
}

/// A file in a folder that is no module, or that holds only some stray configuration.
pub struct LooseFile<'a> {
    pub file: &'a VarFile,
    /// The nearest module above it.
    pub above: Option<&'a Folder>,
    /// A test's file serves only the root that it lies in or is named after.
    pub is_for_tests: bool,
}

pub enum Owners<'a> {
    Known(Vec<&'a Folder>),
    /// So many files fit so many roots that nothing tells whose this one is.
    TooMany,
}

fn words_of(name: &str) -> Vec<String> {
    name.split(['-', '_', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn folder_name(dir: &Path) -> Vec<String> {
    words_of(&dir.file_name().unwrap_or_default().to_string_lossy())
}

/// The nearest module at or above `dir`, within its repository. A folder with only a backend or the like is none.
pub fn module_above<'a>(folders: &'a Folders, dir: &Path) -> Option<&'a Folder> {
    let deploys = |folder: &&Folder| folder.is_module() && !folder.holds_only_settings();
    dir.ancestors()
        .filter_map(|dir| folders.get(dir))
        .find(|folder| deploys(folder) || folder.is_repository)
        .filter(deploys)
}

impl<'a> Uncalled<'a> {
    pub fn add(&mut self, root: &'a Folder) {
        self.all.push(root);
        for dir in root.dir.ancestors().take(2) {
            self.by_name.entry(folder_name(dir)).or_default().push(root);
        }
        root.variables.iter().for_each(|variable| self.by_variable.entry(variable).or_default().push(root));
    }

    /// The owners of each file, in the same order.
    pub fn owners_of(&self, files: &[LooseFile<'a>]) -> Vec<Owners<'a>> {
        let budget = PAIRS_AT_LEAST + PAIRS_FOR_EACH * (files.len() + self.all.len());
        let mut owners: Vec<Option<Vec<&Folder>>> = files.iter().map(|_| None).collect();
        let mut too_many = vec![false; files.len()];
        // Each round looks further, for the files that the one before has not placed.
        for round in [Round::Name, Round::RarestVariable, Round::AnyVariable] {
            let open = (0..files.len()).filter(|at| owners[*at].is_none() && !too_many[*at]);
            let candidates: Vec<(usize, Vec<&[&Folder]>)> =
                open.map(|at| (at, self.candidates(&files[at], round))).collect();
            let count = |lists: &[&[&Folder]]| lists.iter().map(|list| list.len()).sum::<usize>();
            let most = most_for_one(candidates.iter().map(|(_, lists)| count(lists)).collect(), budget);
            for (at, lists) in candidates {
                if count(&lists) > most {
                    too_many[at] = true;
                } else {
                    owners[at] = files[at].owners_among(&lists, round);
                }
            }
        }
        let verdict = |(owners, is_too_many): (Option<_>, bool)| {
            if is_too_many { Owners::TooMany } else { Owners::Known(owners.unwrap_or_default()) }
        };
        owners.into_iter().zip(too_many).map(verdict).collect()
    }

    fn candidates(&self, loose: &LooseFile<'_>, round: Round) -> Vec<&[&'a Folder]> {
        let declaring =
            loose.file.names.iter().map(|name| self.by_variable.get(name.as_str()).map_or(&[][..], Vec::as_slice));
        match round {
            Round::Name => self.named_by(loose.file),
            Round::RarestVariable if loose.is_for_tests => Vec::new(),
            Round::RarestVariable => Vec::from_iter(declaring.min_by_key(|roots| roots.len())),
            Round::AnyVariable if loose.is_for_tests => self.named_by(loose.file),
            Round::AnyVariable if loose.file.is_closed => vec![&self.all],
            Round::AnyVariable => declaring.collect(),
        }
    }

    /// The roots of the rarest name among the words of the file's name and of its folder's.
    fn named_by(&self, file: &VarFile) -> Vec<&[&'a Folder]> {
        let mut found: Vec<&[&Folder]> = Vec::new();
        for mut words in [words_of(file.stem()), file.path.parent().map(folder_name).unwrap_or_default()] {
            words.truncate(MOST_WORDS);
            // `app-db-prod` names the root `app-db`, and not also the root `app`.
            let mut reached = 0;
            for start in 0..words.len() {
                let mut ends = (reached.max(start) + 1..=words.len()).rev();
                if let Some((end, roots)) = ends.find_map(|end| Some((end, self.by_name.get(&words[start..end])?))) {
                    reached = end;
                    found.push(roots);
                }
            }
        }
        let fewest = found.iter().map(|roots| roots.len()).min();
        found.retain(|roots| Some(roots.len()) == fewest);
        found
    }
}

/// What the roots are looked up by.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    Name,
    RarestVariable,
    AnyVariable,
}

/// The largest count that can be allowed to all who have it or less, within the budget.
fn most_for_one(mut counts: Vec<usize>, budget: usize) -> usize {
    counts.sort_unstable();
    let mut spent = 0;
    let affordable = counts.chunk_by(|a, b| a == b).take_while(|equal| {
        spent += equal.iter().sum::<usize>();
        spent <= budget
    });
    affordable.last().map_or(0, |equal| equal[0])
}

impl<'a> LooseFile<'a> {
    /// A file that fits some root in full is not for a root that lacks one of its variables.
    fn owners_among(&self, candidates: &[&[&'a Folder]], round: Round) -> Option<Vec<&'a Folder>> {
        let is_near = |root: &&Folder| self.above.is_none_or(|above| root.dir.starts_with(&above.dir));
        let mut roots: Vec<&Folder> =
            candidates.iter().copied().flatten().copied().filter(is_near).chain(self.above).collect();
        let names = &self.file.names;
        if round == Round::AnyVariable {
            roots.retain(|root| self.file.is_closed || names.iter().any(|name| root.declares(name)));
        } else {
            roots.retain(|root| {
                (self.file.is_closed || !names.is_empty()) && names.iter().all(|name| root.declares(name))
            });
        }
        roots.sort_by_key(|root| std::ptr::from_ref(*root));
        roots.dedup_by(|a, b| std::ptr::eq(*a, *b));
        (!roots.is_empty()).then_some(roots)
    }
}
