//! From changes to the new text of each file.

use super::Planner;
use super::guard_file::{GuardFile, GuardSummary};
use crate::base::address::Move;
use crate::base::limits::MAX_FILE_BYTES;
use crate::base::source::{Content, FileId, Problem, SourceFile};
use crate::change::{Change, Destination};
use crate::edit::{Edit, EditSet};
use crate::model::workspace::{DeploymentId, ModuleId};
use crate::moves::{ExistingMoves, GUARD_STEM, MovedGuard, SCRIPT_MARKER, moved_block, script_header, script_lines};
use crate::syntax::{Block, Document, outline_only};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The order of writing. Until the last stage is done, the engine refuses to plan: a move's source is still declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Moves,
    References,
    Blocks,
}

#[derive(Debug)]
pub struct FileChange {
    pub path: PathBuf,
    /// The file's other names, where it is a hard link.
    pub hard_links: Vec<PathBuf>,
    /// Nothing for a new file.
    pub old: Option<Content>,
    pub new: String,
    pub is_script: bool,
    stage: Stage,
}

#[derive(Default)]
pub struct Writes {
    /// In the order in which to write them.
    pub files: Vec<FileChange>,
    /// The modules that must not be planned meanwhile, since the order alone would not keep a plan harmless.
    pub barred: Vec<PathBuf>,
    pub guards: Vec<GuardSummary>,
}

/// Where moves are written.
pub struct Output<'a> {
    planner: &'a Planner<'a>,
    scripts: HashMap<DeploymentId, PathBuf>,
    /// For each module, with the file if it exists.
    moved_files: Vec<OnceLock<(PathBuf, Option<FileId>)>>,
    read_script: fn(&Path) -> Option<String>,
}

impl<'a> Output<'a> {
    pub fn new(planner: &'a Planner<'a>, script_dir: Option<&Path>, read_script: fn(&Path) -> Option<String>) -> Self {
        let workspace = planner.workspace;
        let mut scripts = HashMap::new();
        let mut taken = HashSet::new();
        for (dir, &id) in script_dir
            .into_iter()
            .flat_map(|dir| workspace.ids().flat_map(|root| workspace.deployments_of(root)).map(move |id| (dir, id)))
        {
            let deployment = workspace.deployment(id);
            let root = (planner.show)(&workspace.module(deployment.root).dir);
            let name = match (root.as_str(), deployment.name.as_str()) {
                (_, name) if root == "." || deployment.is_terragrunt => name.to_owned(),
                (_, "default") => root,
                (_, name) => format!("{root}-{name}"),
            };
            let name = name
                .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                .filter(|part| !matches!(*part, "" | "." | ".."))
                .collect::<Vec<_>>()
                .join("-");
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let free = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| taken.insert(name.to_lowercase()))
                .unwrap_or_default();
            scripts.insert(id, dir.join(format!("{free}.sh")));
        }
        Self { planner, scripts, moved_files: workspace.ids().map(|_| OnceLock::new()).collect(), read_script }
    }

    pub fn path_of(&self, destination: Destination) -> PathBuf {
        match destination {
            Destination::MovedFile(module) => self.moved_file(module).0,
            Destination::Script(deployment) => self.scripts.get(&deployment).cloned().unwrap_or_default(),
        }
    }

    fn moved_file(&self, id: ModuleId) -> (PathBuf, Option<&'a SourceFile>) {
        let (path, existing) = self.moved_files[id.0].get_or_init(|| self.find_own_file(id, "moved"));
        (path.clone(), existing.and_then(|file| self.planner.workspace.sources.get(file)).map(AsRef::as_ref))
    }

    /// `STEM.tf`, unless that is shared with another folder, excluded, hidden by `STEM.tofu` or replaced by Terragrunt.
    fn find_own_file(&self, id: ModuleId, stem: &str) -> (PathBuf, Option<FileId>) {
        let (workspace, module) = (self.planner.workspace, self.planner.workspace.module(id));
        let names = [format!("{stem}.tf")].into_iter().chain((2..).map(|number| format!("{stem}_{number}.tf")));
        let overlays = || workspace.deployments_of(id).iter().map(|own| &workspace.deployment(*own).overlay);
        let names = names
            .filter(|name| !overlays().any(|overlay| overlay.configuration.iter().any(|own| own == Path::new(name))));
        let mut usable = names.map(|name| module.dir.join(name)).filter_map(|path| {
            let at = |path: &Path| module.files.iter().find(|file| file.path.as_os_str().eq_ignore_ascii_case(path));
            let is_own = |file: &SourceFile| {
                file.path == path
                    && workspace.holders(file.id).len() == 1
                    && !self.planner.selection.excluded.contains(&file.id)
            };
            let existing = at(&path).map(|file| file.source.as_ref());
            (at(&path.with_extension("tofu")).is_none() && existing.is_none_or(is_own))
                .then_some((path, existing.map(|file| file.id)))
        });
        usable.next().unwrap_or_default()
    }

    /// Checks the syntax of each result.
    pub fn assemble(&self, changes: &[&Change]) -> Result<Writes, Problem> {
        let workspace = self.planner.workspace;
        let edits = EditSet::new(&workspace.sources, changes.iter().flat_map(|change| &change.edits));
        let moved_blocks: HashSet<FileId> = changes
            .iter()
            .flat_map(|change| &change.findings)
            .filter(|finding| !finding.moves.is_empty() || !finding.guards.is_empty())
            .map(|finding| finding.subject.span.file)
            .collect();
        let mut files: BTreeMap<PathBuf, FileChange> = BTreeMap::new();
        let holders: BTreeSet<ModuleId> =
            edits.files().filter_map(|source| workspace.holders(source.id).first().copied()).collect();
        let parsed = holders.into_iter().flat_map(|id| &workspace.module(id).files);
        let blocks: HashMap<FileId, &[Block]> = parsed.map(|file| (file.source.id, &file.body.blocks[..])).collect();
        for source in edits.files() {
            let block_ends = blocks.get(&source.id).copied().unwrap_or_default().iter().map(|block| block.span.end);
            let new = edits.apply(source, block_ends).map_err(|_| bug(&source.path, "its edits overlap"))?;
            let stage = if moved_blocks.contains(&source.id) { Stage::Blocks } else { Stage::References };
            let hard_links = source.hard_links.clone();
            files.insert(
                source.path.clone(),
                FileChange {
                    path: source.path.clone(),
                    hard_links,
                    old: Some(Arc::clone(&source.text)),
                    new,
                    is_script: false,
                    stage,
                },
            );
        }
        let mut existing = ExistingMoves::default();
        for finding in changes.iter().flat_map(|change| &change.findings) {
            for batch in finding.moves.chunk_by(|a, b| a.0 == b.0) {
                let moves: Vec<Move> = batch.iter().map(|(_, own)| own.clone()).collect();
                match batch[0].0 {
                    Destination::MovedFile(module) => self.append_blocks(&mut files, module, &moves),
                    Destination::Script(deployment) => {
                        self.append_script(&mut files, &mut existing, deployment, &moves)?
                    }
                }
            }
        }
        let guards = self.add_guards(&mut files, changes, &edits)?;
        let mut files: Vec<FileChange> =
            files.into_values().filter(|file| file.old.as_deref() != Some(&file.new)).collect();
        files.iter().filter(|file| !file.is_script).try_for_each(FileChange::ensure_readable)?;
        files.sort_by_key(|file| file.stage);
        let barred = self.barred(changes, &files);
        Ok(Writes { files, barred, guards })
    }

    /// A change within one file lands at once, after its moves. One that spans files could be seen in part.
    fn barred(&self, changes: &[&Change], files: &[FileChange]) -> Vec<PathBuf> {
        let workspace = self.planner.workspace;
        let early: HashSet<&Path> =
            files.iter().filter(|file| file.stage == Stage::Moves).map(|file| file.path.as_path()).collect();
        let is_spread = |change: &&&Change| {
            let lands_early =
                |edit: &Edit| workspace.sources.get(edit.span.file).is_some_and(|file| early.contains(&*file.path));
            change.edits.windows(2).any(|pair| pair[0].span.file != pair[1].span.file)
                || change.edits.iter().any(lands_early)
        };
        let edits = changes.iter().filter(|_| files.len() > 1).filter(is_spread).flat_map(|change| &change.edits);
        let modules: BTreeSet<&ModuleId> = edits.flat_map(|edit| workspace.holders(edit.span.file)).collect();
        modules.into_iter().map(|id| workspace.module(*id).dir.clone()).collect()
    }

    /// A file that lands before the converted blocks do, with the line end that suits it.
    fn early_file<'f>(
        &self,
        files: &'f mut BTreeMap<PathBuf, FileChange>,
        module: ModuleId,
        (path, existing): (PathBuf, Option<&SourceFile>),
    ) -> (&'f mut FileChange, &'static str) {
        let neighbours = self.planner.workspace.module(module).files.iter().map(|file| file.source.as_ref());
        let newline = existing.into_iter().chain(neighbours).find_map(SourceFile::line_end).unwrap_or("\n");
        let file = files
            .entry(path.clone())
            .or_insert_with(|| FileChange::of(path, existing.map(|file| Arc::clone(&file.text)), false));
        file.stage = Stage::Moves;
        (file, newline)
    }

    fn add_guards(
        &self,
        files: &mut BTreeMap<PathBuf, FileChange>,
        changes: &[&Change],
        edits: &EditSet<'_>,
    ) -> Result<Vec<GuardSummary>, Problem> {
        let workspace = self.planner.workspace;
        let mut by_holder: BTreeMap<ModuleId, Vec<&MovedGuard>> = BTreeMap::new();
        for guard in changes.iter().flat_map(|change| &change.findings).flat_map(|finding| &finding.guards) {
            by_holder.entry(guard.holder).or_default().push(guard);
        }
        let mut summaries = Vec::new();
        for (holder, guards) in by_holder {
            let (path, existing) = self.find_own_file(holder, GUARD_STEM);
            let existing = existing.and_then(|file| workspace.sources.get(file)).map(AsRef::as_ref);
            let (file, newline) = self.early_file(files, holder, (path.clone(), existing));
            let guard_file =
                GuardFile { module: workspace.module(holder), path: &path, newline, job: self.planner.job };
            summaries
                .extend(guard_file.add(&mut file.new, &guards, edits).map_err(|_| bug(&path, "its edits overlap"))?);
        }
        Ok(summaries)
    }

    fn append_blocks(&self, files: &mut BTreeMap<PathBuf, FileChange>, module: ModuleId, moves: &[Move]) {
        let (file, newline) = self.early_file(files, module, self.moved_file(module));
        for own in moves {
            let content = file.new.trim_start_matches(crate::base::source::BYTE_ORDER_MARK);
            let line_ends =
                if content.is_empty() { 2 } else { content[content.trim_end().len()..].matches('\n').count() };
            file.new += &newline.repeat(2usize.saturating_sub(line_ends));
            file.new += &moved_block(own).replace('\n', newline);
        }
    }

    /// An earlier script may not have been run yet, so it is added to and never replaced.
    fn append_script(
        &self,
        files: &mut BTreeMap<PathBuf, FileChange>,
        existing: &mut ExistingMoves,
        id: DeploymentId,
        moves: &[Move],
    ) -> Result<(), Problem> {
        let (workspace, path) = (self.planner.workspace, self.path_of(Destination::Script(id)));
        let file = match files.entry(path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => free.insert(self.open_script(path, id)?),
        };
        let root = workspace.deployment(id).root;
        let origins: Vec<_> = moves.iter().flat_map(|own| existing.origins(workspace, root, &own.from)).collect();
        let lines = script_lines(moves, &origins);
        if !file.old.as_ref().is_some_and(|old| old.contains(&lines)) {
            file.new += &format!("\n{lines}");
        }
        Ok(())
    }

    fn open_script(&self, path: PathBuf, id: DeploymentId) -> Result<FileChange, Problem> {
        let deployment = self.planner.workspace.deployment(id);
        let header =
            script_header(deployment, &(self.planner.show)(&self.planner.workspace.module(deployment.root).dir));
        let existing = (self.read_script)(&path);
        let title = |script: &str| script.lines().find(|line| line.starts_with(SCRIPT_MARKER)).map(str::to_owned);
        if existing.as_ref().is_some_and(|script| title(script) != title(&header)) {
            let why =
                "this file exists and is not the script of that deployment; choose another folder for `--moves-script`";
            return Err(Problem::new(path, why));
        }
        Ok(FileChange { new: existing.clone().unwrap_or(header), ..FileChange::of(path, existing.map(Arc::new), true) })
    }
}

impl FileChange {
    pub fn old_text(&self) -> Option<&str> {
        self.old.as_deref().map(String::as_str)
    }

    fn ensure_readable(&self) -> Result<(), Problem> {
        let outline = || outline_only(&Document::new(FileId::DETACHED, self.new.clone().into()), |_| false);
        match (self.new.len() as u64 <= MAX_FILE_BYTES).then(outline) {
            Some(Ok(_)) => Ok(()),
            Some(Err(error)) if !error.is_past_limit => {
                Err(bug(&self.path, &format!("the result would not parse ({})", error.message)))
            }
            _ => Err(Problem::new(
                &self.path,
                "left unchanged, with the modules tied to it, because the result would be past tfcodemod's limit; \
                 split the file, or convert a few blocks at a time with `--target` and rename `moved.tf` in between",
            )),
        }
    }

    /// A file for moves, to which nothing has been added yet.
    fn of(path: PathBuf, old: Option<Content>, is_script: bool) -> Self {
        Self {
            path,
            hard_links: Vec::new(),
            new: old.as_deref().cloned().unwrap_or_default(),
            old,
            is_script,
            stage: Stage::Moves,
        }
    }
}

fn bug(path: &Path, what: &str) -> Problem {
    Problem::new(
        path,
        format!(
            "left unchanged, with the modules tied to it, because {what}; this is a fault in tfcodemod, so please report it"
        ),
    )
}
