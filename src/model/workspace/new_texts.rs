//! A workspace as it would be after some of its files are edited, without writing them.

use super::graph::Workspace;
use super::ids::ModuleId;
use crate::base::source::{FileId, Problem, SourceFile};
use crate::model::module::{ConfigFile, Dialect, Extent, Module};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Workspace {
    /// Reads `modules` again, taking each configuration file's text from `texts` if its [`SourceFile::path`] is there.
    /// Any other configuration file that `texts` has in one of their folders is added as a new file.
    ///
    /// All ids, calls, deployments, test files, version files and installed modules stay as they are. Modules that are not listed are
    /// left empty, so list whole [`groups`](Self::groups). Fails if a text does not parse.
    pub fn with_new_texts(&self, modules: &[ModuleId], texts: &BTreeMap<PathBuf, String>) -> Result<Self, Problem> {
        let emptied = self.modules.iter().map(|module| Module::empty(module.dir.clone()));
        let mut edited = Self { modules: emptied.collect(), graph: Arc::clone(&self.graph), ..Self::default() };
        for source in self.graph.installed.iter().flat_map(|installed| installed.module.sources()) {
            edited.sources.insert(source);
        }
        let mut unused_ids = (self.sources.first_unused_id().0..).map(FileId);
        for &id in modules {
            let old = self.module(id);
            let mut files = Vec::new();
            for file in &old.files {
                // A linked file may have been made for another module already.
                let source = match edited.sources.get(file.source.id) {
                    Some(shared) => Arc::clone(shared),
                    None => with_text_from(texts, &file.source),
                };
                edited.sources.insert(&source);
                let is_unchanged = Arc::ptr_eq(&source, &file.source);
                files.push(if is_unchanged { file.clone() } else { parse(&file.path, file.dialect, source)? });
            }
            for ((path, dialect, text), file_id) in new_files(old, texts).zip(&mut unused_ids) {
                let source = SourceFile::new(file_id, path.clone(), Vec::new(), Arc::new(text.clone()));
                files.push(parse(path, dialect, Arc::new(source))?);
            }

            let mut module = Module::new(old.dir.clone(), files);
            module.tests = old.tests.clone();
            module.version_files = old.version_files.clone();
            module.problems = old.problems.clone();
            for source in module.sources() {
                edited.sources.insert(source);
                edited.holders.insert(source.id, self.holders.get(&source.id).cloned().unwrap_or_else(|| vec![id]));
            }
            edited.modules[id.0] = module;
        }
        Ok(edited)
    }
}

fn with_text_from(texts: &BTreeMap<PathBuf, String>, old: &Arc<SourceFile>) -> Arc<SourceFile> {
    match texts.get(&old.path) {
        Some(text) => {
            Arc::new(SourceFile::new(old.id, old.path.clone(), old.hard_links.clone(), Arc::new(text.clone())))
        }
        None => Arc::clone(old),
    }
}

/// The configuration files in `texts` that lie in the module's folder, and that it does not have yet.
fn new_files<'a>(
    module: &'a Module,
    texts: &'a BTreeMap<PathBuf, String>,
) -> impl Iterator<Item = (&'a PathBuf, Dialect, &'a String)> {
    let below_folder = texts.range(module.dir.clone()..).take_while(|(path, _)| path.starts_with(&module.dir));
    below_folder
        .filter(|(path, _)| path.parent() == Some(&module.dir))
        .filter(|(path, _)| module.files.iter().all(|file| file.path != **path))
        .filter_map(|(path, text)| Some((path, Dialect::of(path)?, text)))
}

fn parse(path: &Path, dialect: Dialect, source: Arc<SourceFile>) -> Result<ConfigFile, Problem> {
    let text = Arc::clone(&source.text);
    ConfigFile::parse(path.to_owned(), dialect, source, Extent::Whole).map_err(|error| error.in_file(path, &text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::address::BlockAddr;
    use crate::model::workspace::{Call, Deployment, DeploymentKind};

    const ROOT: ModuleId = ModuleId(0);
    const CHILD: ModuleId = ModuleId(1);

    fn source(id: u32, path: &str, text: &str) -> Arc<SourceFile> {
        Arc::new(SourceFile::new(FileId(id), path.into(), Vec::new(), Arc::new(text.to_owned())))
    }

    /// A root that calls a child. The child's `shared.tf` is a link to the root's.
    fn workspace() -> Workspace {
        let shared = source(2, "/root/shared.tf", "variable \"shared\" {}\n");
        let mains = [
            ("/root", source(0, "/root/main.tf", "module \"child\" {}\n")),
            ("/root/child", source(1, "/root/child/main.tf", "variable \"old\" {}\n")),
        ];
        let mut workspace = Workspace::default();
        for (dir, main) in mains {
            let files = [("main.tf", main), ("shared.tf", Arc::clone(&shared))]
                .map(|(name, source)| parse(&Path::new(dir).join(name), Dialect::default(), source).unwrap());
            workspace.add_module(Module::new(dir.into(), files.into()));
        }
        workspace.add_call(Call { caller: ROOT, block: BlockAddr::Module("child".into()) }, CHILD);
        workspace.add_deployment(Deployment::new(ROOT, "default", DeploymentKind::Real));
        workspace.trace_routes();
        workspace
    }

    fn texts(files: &[(&str, &str)]) -> BTreeMap<PathBuf, String> {
        files.iter().map(|(path, text)| (path.into(), (*text).to_owned())).collect()
    }

    fn variables(workspace: &Workspace, id: ModuleId) -> Vec<&str> {
        workspace.module(id).variables().map(|(name, _)| name).collect()
    }

    #[test]
    fn replaces_and_adds_files_and_keeps_the_graph() {
        let texts = texts(&[
            ("/root/child/main.tf", "variable \"new\" {}\n"),
            ("/root/child/moved.tf", "variable \"added\" {}\n"),
            ("/root/moves.sh", "#!/bin/sh\nexit"),
            ("/root/shared.tf", "variable \"linked\" {}\n"),
        ]);
        let edited = workspace().with_new_texts(&[ROOT, CHILD], &texts).unwrap();

        assert_eq!(variables(&edited, ROOT), ["linked"]);
        assert_eq!(variables(&edited, CHILD), ["added", "linked", "new"]);
        let ids: Vec<u32> = edited.module(CHILD).files.iter().map(|file| file.source.id.0).collect();
        assert_eq!(ids, [1, 3, 2]);
        assert_eq!(*edited.sources.get(FileId(1)).unwrap().text, "variable \"new\" {}\n");
        assert_eq!(edited.holders(FileId(2)), [ROOT, CHILD]);
        assert_eq!(edited.holders(FileId(3)), [CHILD]);
        assert_eq!(edited.callee(ROOT, &BlockAddr::Module("child".into())), Some(CHILD));
        assert_eq!(edited.routes(CHILD).len(), 1);
    }

    #[test]
    fn leaves_other_modules_empty() {
        let edited = workspace().with_new_texts(&[CHILD], &BTreeMap::new()).unwrap();
        assert_eq!(variables(&edited, CHILD), ["old", "shared"]);
        assert!(edited.module(ROOT).files.is_empty());
        assert_eq!(edited.module(ROOT).dir, Path::new("/root"));
    }

    #[test]
    fn names_the_file_that_does_not_parse() {
        let problem = workspace().with_new_texts(&[ROOT], &texts(&[("/root/main.tf", "module {")])).unwrap_err();
        assert_eq!(problem.path, Path::new("/root/main.tf"));
    }
}
