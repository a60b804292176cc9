//! One folder's declarations, with overrides applied.

mod file;
mod ignore;
mod name;
mod old_syntax;
mod test_file;
mod version;

pub use file::{ConfigFile, Dialect, Extent};
pub use name::{Name, address_of, meta_reference};
pub use test_file::Test;
pub use version::{VersionFile, VersionFit, parse_version};

use crate::base::address::{BlockAddr, Move};
use crate::base::source::{FileId, Problem, Span};
use crate::eval::type_constraint;
use crate::syntax::{Attribute, Block, Expr, ExprKind};

use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

/// Longer chains of locals are taken for a cycle.
pub const MAX_ALIASES: usize = 32;

#[derive(Debug, Default)]
pub struct Module {
    pub dir: PathBuf,
    pub files: Vec<ConfigFile>,
    /// The test files that may refer to the module's blocks.
    pub tests: Vec<Test>,
    /// The nearest that choose an engine for this folder.
    pub version_files: Vec<VersionFile>,
    /// Why some files are missing from `files`. Such a module is never changed.
    pub problems: Vec<Problem>,
    /// Each name with its stretch of `places`. Sorted by name.
    index: Vec<(Name, Range<usize>)>,
    /// The file and block of each part of a declaration, overrides last.
    places: Vec<(usize, usize)>,
    /// Positions in `index`. Many modules are never asked for a name.
    by_name: OnceLock<HashTable<usize>>,
    /// The positions in `index` of resources, data sources and module calls, in the order in which they are written.
    written_blocks: Vec<usize>,
    /// The position in `files` of each that has ignore comments.
    with_ignores: HashMap<FileId, usize>,
}

/// A declaration, which override files and `.tofu` twins can spread over several blocks.
#[derive(Clone, Copy)]
pub struct Decl<'a> {
    module: &'a Module,
    places: &'a [(usize, usize)],
    pub name: &'a Name,
    /// Unique within the module.
    pub number: usize,
}

impl Module {
    pub fn new(dir: PathBuf, mut files: Vec<ConfigFile>) -> Self {
        files.sort_by(|a, b| {
            (a.dialect.is_override, a.path.as_os_str()).cmp(&(b.dialect.is_override, b.path.as_os_str()))
        });
        let hidden: HashSet<PathBuf> =
            files.iter().filter(|file| file.dialect.is_tofu).filter_map(ConfigFile::hides).collect();
        if !hidden.is_empty() {
            files.iter_mut().for_each(|file| file.is_hidden_from_tofu = hidden.contains(&file.path));
        }
        let mut parts: Vec<(Name, (usize, usize))> =
            Vec::with_capacity(files.iter().map(|file| file.body.blocks.len()).sum());
        for (file_number, file) in files.iter().enumerate() {
            for (block_number, block) in file.body.blocks.iter().enumerate() {
                parts.extend(Name::declared_by(block).map(|name| (name, (file_number, block_number))));
            }
        }
        parts.sort_unstable();
        let places: Vec<(usize, usize)> = parts.iter().map(|(_, place)| *place).collect();
        let mut index: Vec<(Name, Range<usize>)> = Vec::with_capacity(parts.len());
        for (at, (name, _)) in parts.into_iter().enumerate() {
            match index.last_mut() {
                Some((last, own)) if *last == name => own.end += 1,
                _ => index.push((name, at..at + 1)),
            }
        }
        let mut written_blocks: Vec<usize> = (0..index.len()).filter(|at| index[*at].0.as_block().is_some()).collect();
        written_blocks.sort_unstable_by_key(|at| places[index[*at].1.start]);
        let ignoring = files.iter().enumerate().filter(|(_, file)| !file.ignores.is_empty());
        let with_ignores = ignoring.map(|(at, file)| (file.source.id, at)).collect();
        Self { dir, files, index, places, written_blocks, with_ignores, ..Self::default() }
    }

    pub fn empty(dir: PathBuf) -> Self {
        Self { dir, ..Self::default() }
    }

    /// The texts of its configuration files and test files.
    pub fn sources(&self) -> impl Iterator<Item = &std::sync::Arc<crate::base::source::SourceFile>> {
        self.files.iter().map(|file| &file.source).chain(self.tests.iter().map(|test| &test.source))
    }

    fn declaration(&self, at: usize) -> Decl<'_> {
        let (name, own) = &self.index[at];
        Decl { module: self, places: &self.places[own.clone()], name, number: at }
    }

    pub fn get(&self, name: &Name) -> Option<Decl<'_>> {
        self.find(name.digest(), |known| known == name)
    }

    pub fn block(&self, addr: &BlockAddr) -> Option<Decl<'_>> {
        self.find(name::digest(addr), |known| known.as_block() == Some(addr))
    }

    fn find(&self, wanted: u64, is_wanted: impl Fn(&Name) -> bool) -> Option<Decl<'_>> {
        let build = || {
            let of = |at: &usize| self.index[*at].0.digest();
            let mut table = HashTable::with_capacity(self.index.len());
            (0..self.index.len()).for_each(|at| _ = table.insert_unique(of(&at), at, of));
            table
        };
        self.by_name.get_or_init(build).find(wanted, |at| is_wanted(&self.index[*at].0)).map(|at| self.declaration(*at))
    }

    pub fn variable(&self, name: &str) -> Option<Decl<'_>> {
        let at =
            self.index.partition_point(|(known, _)| matches!(known, Name::Variable(known) if known.as_str() < name));
        matches!(self.index.get(at)?, (Name::Variable(known), _) if known == name).then(|| self.declaration(at))
    }

    pub fn declarations(&self) -> impl Iterator<Item = Decl<'_>> {
        (0..self.index.len()).map(|at| self.declaration(at))
    }

    /// Resources, data sources and module calls, in the order in which they are written.
    pub fn blocks(&self) -> impl Iterator<Item = (&BlockAddr, Decl<'_>)> {
        self.written_blocks
            .iter()
            .map(|at| self.declaration(*at))
            .filter_map(|decl| Some((decl.name.as_block()?, decl)))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, Decl<'_>)> {
        self.declarations().map_while(|decl| match decl.name {
            Name::Variable(name) => Some((name.as_str(), decl)),
            _ => None,
        })
    }

    pub fn outputs(&self) -> impl Iterator<Item = Decl<'_>> {
        let start = self.index.partition_point(|(name, _)| matches!(name, Name::Variable(_) | Name::Local(_)));
        (start..self.index.len()).map(|at| self.declaration(at)).take_while(|decl| matches!(decl.name, Name::Output(_)))
    }

    /// From 1.15, Terraform makes the instances of such a module a list or a map, and not a tuple or an object.
    pub fn has_only_typed_outputs(&self) -> bool {
        self.outputs().all(|output| output.value("type").and_then(type_constraint).is_some_and(|ty| ty.is_exact()))
    }

    pub fn providers(&self) -> impl Iterator<Item = Decl<'_>> {
        let is_provider = |decl: &Decl<'_>| matches!(decl.name, Name::Provider(_));
        (0..self.index.len() - self.written_blocks.len()).rev().map(|at| self.declaration(at)).take_while(is_provider)
    }

    pub fn top_level<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.files.iter().flat_map(move |file| file.body.blocks_of(kind))
    }

    /// The definition of the local that `expr` names, if it has just one and we may copy it.
    pub fn definition(&self, expr: &Expr) -> Option<&Expr> {
        let name @ Name::Local(_) = Name::of(expr.bare())? else { return None };
        let decl = self.get(&name).filter(|decl| !decl.is_ambiguous() && decl.is_editable())?;
        decl.local_value()
    }

    /// The expression and the definitions behind it, without their parentheses.
    pub fn behind<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        std::iter::successors(Some(expr.bare()), |expr| self.definition(expr).map(Expr::bare)).take(MAX_ALIASES)
    }

    pub fn resolve<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        self.behind(expr).last().unwrap_or(expr)
    }

    /// The list that the expression sorts or reverses.
    pub fn before_reordering<'a>(&'a self, expr: &'a Expr) -> Option<&'a Expr> {
        let call = self.resolve(expr);
        call.argument_of("sort").or(call.argument_of("reverse"))
    }

    /// The expression with the locals that are mere aliases followed.
    pub fn canonical<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let is_alias = |expr: &&Expr| matches!(expr.origin().kind, ExprKind::Root(_));
        self.behind(expr).skip(1).take_while(is_alias).last().unwrap_or(expr.bare())
    }

    /// Whether both name one thing. Two locals that merely hold equal text do not.
    pub fn same(&self, left: &Expr, right: &Expr) -> bool {
        fn alike(left: &Expr, right: &Expr) -> bool {
            match left.member().zip(right.member()) {
                Some(((left, name), (right, other))) => name == other && alike(left, right),
                None => left == right,
            }
        }
        alike(self.canonical(left), self.canonical(right))
    }

    /// Equal for expressions that are the [`same`](Self::same), and seldom for others.
    pub fn fingerprint(&self, expr: &Expr) -> u64 {
        let mut sum: u64 = 0;
        self.canonical(expr).walk(&mut |_, node| {
            use ExprKind::*;
            if let Root(word) | Bound(word) | Attr(_, word) | String(word) | Number(word) = &node.kind {
                sum = sum.wrapping_add(foldhash::quality::FixedState::default().hash_one(word));
            }
            true
        });
        sum
    }

    pub fn moved(&self) -> Vec<(Move, Span)> {
        let statement = |block: &Block| {
            Some((
                Move { from: address_of(block.body.value("from")?)?, to: address_of(block.body.value("to")?)? },
                block.span,
            ))
        };
        self.top_level("moved").filter_map(statement).collect()
    }

    /// The kind of the `backend` block, or `cloud`.
    pub fn backend(&self) -> Option<&str> {
        self.top_level("terraform").find_map(|settings| {
            let block = settings.body.blocks.iter().find(|block| block.kind == "backend" || block.kind == "cloud");
            let in_json = ["backend", "cloud"].into_iter().find(|name| settings.body.attribute(name).is_some());
            block.map(|block| block.labels.first().unwrap_or(&block.kind).as_str()).or(in_json)
        })
    }

    /// The words of each ignore comment that covers the span.
    pub fn ignore_comments(&self, span: Span) -> impl Iterator<Item = &[String]> {
        self.with_ignores
            .get(&span.file)
            .into_iter()
            .flat_map(move |at| ignore::covering(&self.files[*at].ignores, span))
    }
}

impl<'a> Decl<'a> {
    /// The blocks that declare it, with the overrides last.
    pub fn occurrences(self) -> impl DoubleEndedIterator<Item = (&'a ConfigFile, &'a Block)> {
        self.places.iter().filter_map(move |&(file, block)| {
            let file = self.module.files.get(file)?;
            Some((file, file.body.blocks.get(block)?))
        })
    }

    pub fn span(self) -> Option<Span> {
        self.occurrences().next().map(|(_, block)| block.span)
    }

    /// The argument that wins.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a Attribute> {
        self.occurrences().rev().find_map(|(_, block)| block.body.attribute(name))
    }

    #[inline]
    pub fn has(self, argument: &str) -> bool {
        self.occurrences().any(|(_, block)| block.body.has(argument))
    }

    #[inline]
    pub fn value(self, name: &str) -> Option<&'a Expr> {
        self.attribute(name).map(|attribute| attribute.value())
    }

    pub fn local_value(self) -> Option<&'a Expr> {
        let Name::Local(name) = self.name else { return None };
        self.value(name)
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.value(name).map(|value| value.bare().kind != ExprKind::Bool(false) && value.string() != Some("false"))
    }

    pub fn is_repeated(self) -> bool {
        self.has("count") || self.has("for_each")
    }

    /// OpenTofu's `lifecycle { enabled = … }`. While that is false, the block is null.
    pub fn enabled_by(self) -> Option<&'a Expr> {
        self.occurrences().rev().find_map(|(_, block)| {
            let in_json = || match &block.body.value("lifecycle")?.kind {
                ExprKind::Object(entries) => {
                    entries.iter().find(|(key, _)| key.string() == Some("enabled")).map(|(_, value)| value)
                }
                _ => None,
            };
            block.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.value("enabled")).or_else(in_json)
        })
    }

    pub fn is_editable(self) -> bool {
        self.occurrences().all(|(file, _)| !file.dialect.is_json)
    }

    /// Whether Terraform and OpenTofu may read different things.
    pub fn is_ambiguous(self) -> bool {
        let mut parts = self.occurrences();
        let Some((first_file, first)) = parts.next() else { return false };
        parts.any(|(file, block)| match self.name {
            _ if file.dialect.is_override => {
                (file.dialect.is_tofu && !first_file.dialect.is_tofu) || file.is_hidden_from_tofu
            }
            Name::Local(name) => block.body.value(name) != first.body.value(name),
            _ => block != first,
        })
    }

    /// Every attribute that belongs to the declaration, with the nested blocks that hold it.
    pub fn attributes(self) -> Vec<(Vec<&'a Block>, &'a Attribute)> {
        let mut found = Vec::new();
        self.for_each_attribute(&mut |nested, attribute| found.push((nested.to_vec(), attribute)));
        found
    }

    pub fn for_each_attribute(self, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
        for (_, block) in self.occurrences() {
            match self.name {
                Name::Local(name) => block.body.attribute(name).into_iter().for_each(|attribute| visit(&[], attribute)),
                _ => block.body.walk(visit),
            }
        }
    }

    /// The attributes that configure each instance.
    pub fn planned_attributes(self) -> impl Iterator<Item = (Vec<&'a Block>, &'a Attribute)> {
        self.attributes().into_iter().filter(|(nested, attribute)| match nested.first() {
            Some(block) => !matches!(block.kind.as_str(), "lifecycle" | "provisioner" | "connection"),
            None => !matches!(attribute.name.as_str(), "count" | "for_each" | "depends_on" | "provider" | "providers"),
        })
    }

    /// Their values, under names such as `ingress.port`.
    pub fn arguments(self) -> Vec<(String, &'a Expr)> {
        self.planned_attributes()
            .map(|(nested, attribute)| (argument_path(&nested, attribute), attribute.value()))
            .collect()
    }

    /// Whether the state may hold something other than what the argument says.
    pub fn ignores_changes_to(self, argument: &str) -> bool {
        let lifecycles = self.occurrences().flat_map(|(_, block)| block.body.blocks_of("lifecycle"));
        lifecycles.filter_map(|block| block.body.value("ignore_changes")).any(|ignored| {
            ignored.any(&|node| {
                node.keyword().or(node.string()).is_some_and(|name| name == "all" || name.starts_with(argument))
            })
        })
    }
}

pub fn argument_path(nested: &[&Block], attribute: &Attribute) -> String {
    let names = nested
        .iter()
        .filter(|block| block.kind != "content")
        .map(|block| if block.kind == "dynamic" { block.label() } else { &block.kind });
    names.chain([attribute.name.as_str()]).collect::<Vec<_>>().join(".")
}
