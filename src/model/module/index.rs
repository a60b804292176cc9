//! A module's files, and the index that finds its declarations.

use super::decl::{Decl, Place};
use super::file::ConfigFile;
use super::ignore;
use super::name::{Name, address_of, hash_of};
use super::test_file::Test;
use super::version::VersionFile;
use crate::base::address::{BlockAddr, Move};
use crate::base::source::{FileId, Problem, SourceFile, Span};
use crate::eval::type_constraint;
use crate::syntax::Block;
use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

#[derive(Debug, Default)]
pub struct Module {
    pub dir: PathBuf,
    /// Sorted by path, with the override files last.
    pub files: Vec<ConfigFile>,
    /// The test files that may refer to the module's blocks.
    pub tests: Vec<Test>,
    /// The nearest files that choose an engine version for this folder, such as `.terraform-version`.
    pub version_files: Vec<VersionFile>,
    /// Why some files are missing from `files`. A module with problems is never changed.
    pub problems: Vec<Problem>,
    /// Sorted by name. A position in this list is a [`Decl::number`].
    entries: Vec<Entry>,
    /// The blocks of all declarations, in the order of `entries`.
    places: Vec<Place>,
    /// Declaration numbers, hashed by name. It is built on first use, because many modules are never asked for a name.
    by_name: OnceLock<HashTable<usize>>,
    /// The numbers of the resources, data sources and module calls, in the order in which they are written.
    written_blocks: Vec<usize>,
    /// The position in `files` of each file that has ignore comments.
    files_with_ignores: HashMap<FileId, usize>,
}

/// One declared name.
#[derive(Debug)]
struct Entry {
    name: Name,
    /// Its part of `Module::places`.
    places: Range<usize>,
}

impl Module {
    pub fn new(dir: PathBuf, mut files: Vec<ConfigFile>) -> Self {
        files.sort_by(|a, b| {
            (a.dialect.is_override, a.path.as_os_str()).cmp(&(b.dialect.is_override, b.path.as_os_str()))
        });
        mark_files_hidden_from_tofu(&mut files);
        let (entries, places) = index_declarations(&files);

        let mut written_blocks: Vec<usize> =
            (0..entries.len()).filter(|number| entries[*number].name.as_block().is_some()).collect();
        written_blocks.sort_unstable_by_key(|number| places[entries[*number].places.start]);

        let with_ignores = files.iter().enumerate().filter(|(_, file)| !file.ignores.is_empty());
        let files_with_ignores = with_ignores.map(|(position, file)| (file.source.id, position)).collect();
        Self { dir, files, entries, places, written_blocks, files_with_ignores, ..Self::default() }
    }

    /// A module without files.
    pub fn empty(dir: PathBuf) -> Self {
        Self { dir, ..Self::default() }
    }

    /// The texts of its configuration files and test files.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().map(|file| &file.source).chain(self.tests.iter().map(|test| &test.source))
    }

    fn declaration(&self, number: usize) -> Decl<'_> {
        let entry = &self.entries[number];
        Decl { files: &self.files, places: &self.places[entry.places.clone()], name: &entry.name, number }
    }

    pub fn get(&self, name: &Name) -> Option<Decl<'_>> {
        self.find(name.index_hash(), |known| known == name)
    }

    pub fn block(&self, addr: &BlockAddr) -> Option<Decl<'_>> {
        self.find(hash_of(addr), |known| known.as_block() == Some(addr))
    }

    fn find(&self, hash: u64, is_wanted: impl Fn(&Name) -> bool) -> Option<Decl<'_>> {
        let table = self.by_name.get_or_init(|| self.hash_names());
        let number = table.find(hash, |number| is_wanted(&self.entries[*number].name))?;
        Some(self.declaration(*number))
    }

    fn hash_names(&self) -> HashTable<usize> {
        let hash = |number: &usize| self.entries[*number].name.index_hash();
        let mut table = HashTable::with_capacity(self.entries.len());
        for number in 0..self.entries.len() {
            table.insert_unique(hash(&number), number, hash);
        }
        table
    }

    pub fn variable(&self, name: &str) -> Option<Decl<'_>> {
        let comes_before = |entry: &Entry| matches!(&entry.name, Name::Variable(known) if known.as_str() < name);
        let number = self.entries.partition_point(comes_before);
        match &self.entries.get(number)?.name {
            Name::Variable(known) if known == name => Some(self.declaration(number)),
            _ => None,
        }
    }

    /// All declarations, in the order of [`Name`].
    pub fn declarations(&self) -> impl Iterator<Item = Decl<'_>> {
        (0..self.entries.len()).map(|number| self.declaration(number))
    }

    /// Resources, data sources and module calls, in the order in which they are written.
    pub fn blocks(&self) -> impl Iterator<Item = (&BlockAddr, Decl<'_>)> {
        let declarations = self.written_blocks.iter().map(|number| self.declaration(*number));
        declarations.filter_map(|decl| Some((decl.name.as_block()?, decl)))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, Decl<'_>)> {
        self.declarations().map_while(|decl| match decl.name {
            Name::Variable(name) => Some((name.as_str(), decl)),
            _ => None,
        })
    }

    pub fn outputs(&self) -> impl Iterator<Item = Decl<'_>> {
        let first = self.entries.partition_point(|entry| matches!(entry.name, Name::Variable(_) | Name::Local(_)));
        let from_first = (first..self.entries.len()).map(|number| self.declaration(number));
        from_first.take_while(|decl| matches!(decl.name, Name::Output(_)))
    }

    /// From 1.15, Terraform makes the instances of such a module a list or a map, and not a tuple or an object.
    pub fn has_only_typed_outputs(&self) -> bool {
        self.outputs().all(|output| output.value("type").and_then(type_constraint).is_some_and(|ty| ty.is_exact()))
    }

    pub fn providers(&self) -> impl Iterator<Item = Decl<'_>> {
        let first_block = self.entries.len() - self.written_blocks.len();
        let before_blocks = (0..first_block).rev().map(|number| self.declaration(number));
        before_blocks.take_while(|decl| matches!(decl.name, Name::Provider(_)))
    }

    /// The top-level blocks of one kind, such as `moved`, from all files.
    pub fn top_level<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.files.iter().flat_map(move |file| file.body.blocks_of(kind))
    }

    /// The `moved` blocks whose addresses can be read.
    pub fn moved(&self) -> Vec<(Move, Span)> {
        let read = |block: &Block| {
            let from = address_of(block.body.value("from")?)?;
            let to = address_of(block.body.value("to")?)?;
            Some((Move { from, to }, block.span))
        };
        self.top_level("moved").filter_map(read).collect()
    }

    /// The type of the `backend` block, such as `s3`, or `cloud`.
    pub fn backend(&self) -> Option<&str> {
        self.top_level("terraform").find_map(|settings| {
            match settings.body.blocks.iter().find(|block| block.kind == "backend" || block.kind == "cloud") {
                Some(block) => Some(block.labels.first().unwrap_or(&block.kind).as_str()),
                // In JSON, a nested block looks like an argument.
                None => ["backend", "cloud"].into_iter().find(|name| settings.body.attribute(name).is_some()),
            }
        })
    }

    /// The words of each ignore comment that covers the span.
    pub fn ignore_comments(&self, span: Span) -> impl Iterator<Item = &[String]> {
        let ignores = match self.files_with_ignores.get(&span.file) {
            Some(position) => &self.files[*position].ignores[..],
            None => &[],
        };
        ignore::covering(ignores, span)
    }
}

fn mark_files_hidden_from_tofu(files: &mut [ConfigFile]) {
    let tofu_files = files.iter().filter(|file| file.dialect.is_tofu);
    let hidden: HashSet<PathBuf> = tofu_files.filter_map(ConfigFile::hidden_twin).collect();
    if !hidden.is_empty() {
        for file in files {
            file.is_hidden_from_tofu = hidden.contains(&file.path);
        }
    }
}

/// Returns `Module::entries` and `Module::places`.
fn index_declarations(files: &[ConfigFile]) -> (Vec<Entry>, Vec<Place>) {
    let mut declared: Vec<(Name, Place)> = Vec::with_capacity(files.iter().map(|file| file.body.blocks.len()).sum());
    for (file_number, file) in files.iter().enumerate() {
        for (block_number, block) in file.body.blocks.iter().enumerate() {
            let place = Place { file: file_number, block: block_number, nested: None };
            declared.extend(Name::declared_by(block).map(|name| (name, place)));
            if block.kind == "check" {
                for (data, position) in block.body.blocks.iter().zip(0..=u16::MAX).filter(|(own, _)| own.kind == "data")
                {
                    declared
                        .extend(Name::declared_by(data).map(|name| (name, Place { nested: Some(position), ..place })));
                }
            }
        }
    }
    declared.sort_unstable();

    let mut entries: Vec<Entry> = Vec::with_capacity(declared.len());
    let mut places = Vec::with_capacity(declared.len());
    for (name, place) in declared {
        match entries.last_mut() {
            Some(last) if last.name == name => last.places.end += 1,
            _ => entries.push(Entry { name, places: places.len()..places.len() + 1 }),
        }
        places.push(place);
    }
    (entries, places)
}
