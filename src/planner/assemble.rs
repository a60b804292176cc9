//! From changes to the new text of each file.

use super::failures::{cannot_splice, our_fault};
use super::file_change::{FileChange, Stage, Writes};
use super::guard_file::{GuardFile, GuardSummary};
use super::output_paths::{OwnFile, script_paths, usable_files};
use super::run::Planner;
use crate::base::address::Move;
use crate::base::source::{BYTE_ORDER_MARK, FileId, Problem, SourceFile};
use crate::change::{Change, NewFile};
use crate::edit::{Edit, EditSet, formatted};
use crate::model::workspace::{Deployment, DeploymentId, ModuleId};
use crate::moves::{
    Destination, ExistingMoves, GUARD_STEM, MovedGuard, SCRIPT_MARKER, moved_block, script_header, script_lines,
    with_lineage_check,
};
use crate::syntax::Block;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

type ChangedFiles = BTreeMap<PathBuf, FileChange>;
type ReadScript<'a> = &'a (dyn Fn(&Path) -> Option<String> + Sync);

/// Knows into which files moves go, and puts all new files together.
pub struct Output<'a> {
    planner: &'a Planner<'a>,
    scripts: HashMap<DeploymentId, PathBuf>,
    /// For each module.
    moved_files: Vec<OnceLock<OwnFile>>,
    read_script: ReadScript<'a>,
}

impl<'a> Output<'a> {
    /// `read_script` gives the text of a script that an earlier run may have written.
    pub fn new(planner: &'a Planner<'a>, script_dir: Option<&Path>, read_script: ReadScript<'a>) -> Self {
        Self {
            planner,
            scripts: script_dir.map(|dir| script_paths(planner, dir)).unwrap_or_default(),
            moved_files: planner.workspace.ids().map(|_| OnceLock::new()).collect(),
            read_script,
        }
    }

    pub fn path_of(&self, destination: Destination) -> PathBuf {
        match destination {
            Destination::MovedFile(module) => self.moved_file(module).path.clone(),
            Destination::Script(deployment) => self.scripts.get(&deployment).cloned().unwrap_or_default(),
        }
    }

    fn moved_file(&self, id: ModuleId) -> &OwnFile {
        self.moved_files[id.0].get_or_init(|| usable_files(self.planner, id, "moved").next().unwrap_or_default())
    }

    /// The files as they are after all these changes. Each is checked to parse.
    pub fn assemble(&self, changes: &[&Change]) -> Result<Writes, Problem> {
        let edits = EditSet::new(&self.planner.workspace.sources, changes.iter().flat_map(|change| &change.edits));
        let mut files = self.edited_files(changes, &edits)?;
        self.add_moves(&mut files, changes)?;
        let guards = self.add_guards(&mut files, changes, &edits)?;
        for file in changes.iter().flat_map(|change| &change.new_files) {
            self.add_new_file(&mut files, file);
        }

        let mut files: Vec<FileChange> =
            files.into_values().filter(|file| file.old_text() != Some(&file.new)).collect();
        for file in files.iter().filter(|file| !file.is_script) {
            file.ensure_readable(changes)?;
        }
        files.sort_by_key(|file| file.stage);
        Ok(Writes { barred: self.barred(changes, &files), files, guards })
    }

    /// The module's `moved.tf` with these moves added, and no other change.
    pub fn assemble_moves(&self, module: ModuleId, moves: &[Move]) -> Result<Writes, Problem> {
        let mut files = ChangedFiles::new();
        self.append_blocks(&mut files, module, moves);
        for file in files.values() {
            file.ensure_readable(&[])?;
        }
        Ok(Writes { files: files.into_values().collect(), ..Writes::default() })
    }

    fn edited_files(&self, changes: &[&Change], edits: &EditSet<'_>) -> Result<ChangedFiles, Problem> {
        let workspace = self.planner.workspace;
        let with_moved_blocks: HashSet<FileId> =
            changes.iter().flat_map(|change| &change.moves).map(|block| block.declared_in).collect();
        let holders: BTreeSet<ModuleId> =
            edits.files().filter_map(|source| workspace.holders(source.id).first().copied()).collect();
        let parsed = holders.into_iter().flat_map(|id| &workspace.module(id).files);
        let blocks: HashMap<FileId, &[Block]> = parsed.map(|file| (file.source.id, &file.body.blocks[..])).collect();
        let mut files = ChangedFiles::new();
        for source in edits.files() {
            let block_ends = blocks.get(&source.id).copied().unwrap_or_default().iter().map(|block| block.span.end);
            let change = FileChange {
                path: source.path.clone(),
                hard_links: source.hard_links.clone(),
                old: Some(Arc::clone(&source.text)),
                new: edits.apply(source, block_ends).map_err(|_| cannot_splice(&source.path, changes))?,
                is_script: false,
                stage: if with_moved_blocks.contains(&source.id) { Stage::Blocks } else { Stage::References },
            };
            files.insert(source.path.clone(), change);
        }
        Ok(files)
    }

    /// A change within one file lands at once, after its moves. One that spans files could be seen in part.
    fn barred(&self, changes: &[&Change], files: &[FileChange]) -> Vec<PathBuf> {
        if files.len() <= 1 {
            return Vec::new();
        }
        let workspace = self.planner.workspace;
        let early: HashSet<&Path> =
            files.iter().filter(|file| file.stage == Stage::Moves).map(|file| file.path.as_path()).collect();
        let lands_early =
            |edit: &Edit| workspace.sources.get(edit.span.file).is_some_and(|file| early.contains(&*file.path));
        let mut modules: BTreeSet<ModuleId> = BTreeSet::new();
        for change in changes {
            let spans_files = change.edits.windows(2).any(|pair| pair[0].span.file != pair[1].span.file)
                || !change.new_files.is_empty();
            if spans_files || change.edits.iter().any(lands_early) {
                modules.extend(change.edits.iter().flat_map(|edit| workspace.holders(edit.span.file)));
                modules.extend(change.new_files.iter().map(|file| file.module));
            }
        }
        modules.into_iter().map(|id| workspace.module(id).dir.clone()).collect()
    }

    /// A file that is written before the converted blocks are, with the line end that suits it.
    fn early_file<'f>(
        &self,
        files: &'f mut ChangedFiles,
        module: ModuleId,
        own: &OwnFile,
    ) -> (&'f mut FileChange, &'static str) {
        let neighbours = self.planner.workspace.module(module).files.iter().map(|file| file.source.as_ref());
        let newline =
            own.existing.as_deref().into_iter().chain(neighbours).find_map(SourceFile::line_end).unwrap_or("\n");
        let unchanged =
            || FileChange::unchanged(own.path.clone(), own.existing.as_ref().map(|file| Arc::clone(&file.text)));
        let file = files.entry(own.path.clone()).or_insert_with(unchanged);
        file.stage = Stage::Moves;
        (file, newline)
    }

    fn add_new_file(&self, files: &mut ChangedFiles, new: &NewFile) {
        let is_free = |own: &OwnFile| own.existing.is_none() && !files.contains_key(&own.path);
        let own = usable_files(self.planner, new.module, &new.stem).find(is_free).unwrap_or_default();
        let (file, newline) = self.early_file(files, new.module, &own);
        file.new = formatted(&new.text).replace('\n', newline);
    }

    fn add_guards(
        &self,
        files: &mut ChangedFiles,
        changes: &[&Change],
        edits: &EditSet<'_>,
    ) -> Result<Vec<GuardSummary>, Problem> {
        let mut by_holder: BTreeMap<ModuleId, Vec<&MovedGuard>> = BTreeMap::new();
        for guard in changes.iter().flat_map(|change| &change.moves).flat_map(|block| &block.guards) {
            by_holder.entry(guard.holder).or_default().push(guard);
        }
        let mut summaries = Vec::new();
        for (holder, guards) in by_holder {
            let own = usable_files(self.planner, holder, GUARD_STEM).next().unwrap_or_default();
            let (file, newline) = self.early_file(files, holder, &own);
            let module = self.planner.workspace.module(holder);
            let added = GuardFile { module, path: &own.path, newline, job: self.planner.job }.add(
                &mut file.new,
                &guards,
                edits,
            );
            summaries.extend(added.map_err(|_| our_fault(&own.path, "its edits overlap"))?);
        }
        Ok(summaries)
    }

    fn add_moves(&self, files: &mut ChangedFiles, changes: &[&Change]) -> Result<(), Problem> {
        let mut existing = ExistingMoves::default();
        for block in changes.iter().flat_map(|change| &change.moves) {
            for batch in block.moves.chunk_by(|a, b| a.0 == b.0) {
                let moves: Vec<Move> = batch.iter().map(|(_, statement)| statement.clone()).collect();
                match batch[0].0 {
                    Destination::MovedFile(module) => self.append_blocks(files, module, &moves),
                    Destination::Script(deployment) => self.append_script(files, &mut existing, deployment, &moves)?,
                }
            }
        }
        Ok(())
    }

    fn append_blocks(&self, files: &mut ChangedFiles, module: ModuleId, moves: &[Move]) {
        let (file, newline) = self.early_file(files, module, self.moved_file(module));
        for statement in moves {
            // One blank line stands between two blocks.
            let content = file.new.trim_start_matches(BYTE_ORDER_MARK);
            if !content.is_empty() {
                let line_ends = content[content.trim_end().len()..].matches('\n').count();
                file.new += &newline.repeat(2usize.saturating_sub(line_ends));
            }
            file.new += &moved_block(statement).replace('\n', newline);
        }
    }

    /// An earlier script may not have been run yet, so it is added to and never replaced.
    fn append_script(
        &self,
        files: &mut ChangedFiles,
        existing: &mut ExistingMoves,
        id: DeploymentId,
        moves: &[Move],
    ) -> Result<(), Problem> {
        let (workspace, path) = (self.planner.workspace, self.path_of(Destination::Script(id)));
        let file = match files.entry(path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => {
                let mut script = self.open_script(path, id)?;
                add_lineage_check(&mut script, workspace.deployment(id))?;
                free.insert(script)
            }
        };
        let root = workspace.deployment(id).root;
        let origins: Vec<_> = moves.iter().flat_map(|own| existing.origins(workspace, root, &own.from)).collect();
        let lines = script_lines(moves, &origins);
        if !file.old_text().is_some_and(|old| old.contains(&lines)) {
            file.new += &format!("\n{lines}");
        }
        Ok(())
    }

    fn open_script(&self, path: PathBuf, id: DeploymentId) -> Result<FileChange, Problem> {
        let deployment = self.planner.workspace.deployment(id);
        let header =
            script_header(deployment, &(self.planner.show)(&self.planner.workspace.module(deployment.root).dir));
        let Some(existing) = (self.read_script)(&path) else {
            return Ok(FileChange { new: header, is_script: true, ..FileChange::unchanged(path, None) });
        };
        let title = |script: &str| script.lines().find(|line| line.starts_with(SCRIPT_MARKER)).map(str::to_owned);
        if title(&existing) != title(&header) {
            let why =
                "this file exists and is not the script of that deployment; choose another folder for `--moves-script`";
            return Err(Problem::new(path, why));
        }
        Ok(FileChange { is_script: true, ..FileChange::unchanged(path, Some(Arc::new(existing))) })
    }
}

/// Makes the script refuse any state but the deployment's, if we know its lineage.
fn add_lineage_check(script: &mut FileChange, deployment: &Deployment) -> Result<(), Problem> {
    let Some(lineage) = deployment.state.as_ref().and_then(|state| state.lineage.as_deref()) else { return Ok(()) };
    let Some(checked) = with_lineage_check(&script.new, lineage) else {
        let why = "this script is for a state of another lineage; choose another folder for `--moves-script`";
        return Err(Problem::new(&script.path, why));
    };
    script.new = checked;
    Ok(())
}
