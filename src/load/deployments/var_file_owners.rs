//! Which roots a variable file belongs to, when it does not simply lie in one.
//!
//! Each file is looked up by its name and by the variables that it sets, so the work grows with what is read.

use crate::load::discover::{Folder, Folders};
use crate::load::var_file::VarFile;
use foldhash::HashMap;
use std::path::Path;

/// How many pairs of a file and a root are tried in one round, whatever the size of the repository.
const BASE_PAIRS: usize = 20_000;
/// How many more are tried for each file and each root.
const PAIRS_FOR_EACH: usize = 8;
/// A root's name is sought among this many words of a file's name.
const MOST_WORDS: usize = 12;

/// The modules of one repository that nothing calls.
#[derive(Default)]
pub struct Uncalled<'a> {
    all: Vec<&'a Folder>,
    /// Each is listed under the words of its own folder's name, and under those of its parent's.
    by_name: HashMap<Vec<String>, Vec<&'a Folder>>,
    by_variable: HashMap<&'a str, Vec<&'a Folder>>,
}

/// A file in a folder that is not a module, or that holds only some stray configuration.
pub struct LooseFile<'a> {
    pub file: &'a VarFile,
    /// The nearest module above it.
    pub above: Option<&'a Folder>,
    /// A test's file serves only the root that it lies in or is named after.
    pub is_for_tests: bool,
}

pub enum Owners<'a> {
    Known(Vec<&'a Folder>),
    /// So many files fit so many roots that we cannot tell whose this one is.
    TooMany,
}

/// What the roots are looked up by. Each round looks further, for the files that the one before has not placed.
#[derive(Clone, Copy)]
enum Round {
    Name,
    RarestVariable,
    AnyVariable,
}

/// The roots to try for one file. They stay in the lists of the index, so that counting them is cheap.
struct Candidates<'s, 'a>(Vec<&'s [&'a Folder]>);

impl Candidates<'_, '_> {
    fn count(&self) -> usize {
        self.0.iter().map(|roots| roots.len()).sum()
    }
}

/// The nearest module at or above `dir`, within its repository. A folder with only settings does not count.
pub fn module_above<'a>(folders: &'a Folders, dir: &Path) -> Option<&'a Folder> {
    for folder in dir.ancestors().filter_map(|dir| folders.get(dir)) {
        if folder.is_module() && !folder.holds_only_settings() {
            return Some(folder);
        }
        if folder.is_repository {
            break;
        }
    }
    None
}

impl<'a> Uncalled<'a> {
    pub fn add(&mut self, root: &'a Folder) {
        self.all.push(root);
        for dir in root.dir.ancestors().take(2) {
            self.by_name.entry(words_of_folder(dir)).or_default().push(root);
        }
        for variable in &root.variables {
            self.by_variable.entry(variable).or_default().push(root);
        }
    }

    /// The owners of each file, in the same order.
    pub fn owners_of(&self, files: &[LooseFile<'a>]) -> Vec<Owners<'a>> {
        let budget = BASE_PAIRS + PAIRS_FOR_EACH * (files.len() + self.all.len());
        let mut owners: Vec<Owners<'a>> = files.iter().map(|_| Owners::Known(Vec::new())).collect();
        for round in [Round::Name, Round::RarestVariable, Round::AnyVariable] {
            let mut open = Vec::new();
            for (file, owners) in files.iter().zip(&mut owners) {
                if matches!(owners, Owners::Known(roots) if roots.is_empty()) {
                    open.push((file, self.candidates(file, round), owners));
                }
            }
            let most = most_for_one_file(open.iter().map(|(_, candidates, _)| candidates.count()).collect(), budget);
            for (file, candidates, owners) in open {
                *owners = if candidates.count() > most {
                    Owners::TooMany
                } else {
                    Owners::Known(file.owners_among(&candidates, round))
                };
            }
        }
        owners
    }

    fn candidates(&self, loose: &LooseFile<'_>, round: Round) -> Candidates<'_, 'a> {
        let roots_that_declare = |name: &String| self.by_variable.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let by_variable = loose.file.names.iter().map(roots_that_declare);
        Candidates(match round {
            Round::Name => self.named_by(loose.file),
            Round::RarestVariable if loose.is_for_tests => Vec::new(),
            Round::RarestVariable => Vec::from_iter(by_variable.min_by_key(|roots| roots.len())),
            Round::AnyVariable if loose.is_for_tests => self.named_by(loose.file),
            Round::AnyVariable if loose.file.is_closed => vec![&self.all],
            Round::AnyVariable => by_variable.collect(),
        })
    }

    /// The roots whose name occurs in the file's name or in its folder's. Of several such names, the rarest counts.
    fn named_by(&self, file: &VarFile) -> Vec<&[&'a Folder]> {
        let mut found: Vec<&[&Folder]> = Vec::new();
        for mut words in [words_of(&file.stem), file.path.parent().map(words_of_folder).unwrap_or_default()] {
            words.truncate(MOST_WORDS);
            // The longest match wins, so `app-db-prod` names the root `app-db`, and not also the root `app`.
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

impl<'a> LooseFile<'a> {
    fn owners_among(&self, candidates: &Candidates<'_, 'a>, round: Round) -> Vec<&'a Folder> {
        let is_near = |root: &&Folder| self.above.is_none_or(|above| root.dir.starts_with(&above.dir));
        let mut roots: Vec<&Folder> = candidates.0.iter().copied().flatten().copied().filter(is_near).collect();
        roots.extend(self.above);
        roots.retain(|root| self.fits(root, round));
        roots.sort_by_key(|root| std::ptr::from_ref(*root));
        roots.dedup_by(|a, b| std::ptr::eq(*a, *b));
        roots
    }

    /// Only the last round accepts a root that lacks one of the variables, so a root that has them all comes first.
    fn fits(&self, root: &Folder, round: Round) -> bool {
        let VarFile { names, is_closed, .. } = self.file;
        match round {
            Round::Name | Round::RarestVariable => {
                (*is_closed || !names.is_empty()) && names.iter().all(|name| root.declares(name))
            }
            Round::AnyVariable => *is_closed || names.iter().any(|name| root.declares(name)),
        }
    }
}

/// The most candidates that one file may have, if the budget is spent on the files with the fewest first.
fn most_for_one_file(mut counts: Vec<usize>, budget: usize) -> usize {
    counts.sort_unstable();
    let (mut most, mut spent) = (0, 0);
    // Files with equal counts are treated alike, so that the result does not depend on their order.
    for equal in counts.chunk_by(|a, b| a == b) {
        spent += equal.iter().sum::<usize>();
        if spent > budget {
            break;
        }
        most = equal[0];
    }
    most
}

fn words_of(name: &str) -> Vec<String> {
    name.split(['-', '_', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn words_of_folder(dir: &Path) -> Vec<String> {
    words_of(&dir.file_name().unwrap_or_default().to_string_lossy())
}
