//! The inputs that the command line gives: `--var`, `--var-file`, `--workspace` and `--state`.

use crate::base::limits::MAX_STATE_BYTES;
use crate::base::paths::normalize;
use crate::base::source::Problem;
use crate::files::{FileSystem, read_at_most};
use crate::load::request::{STDIN_PATH, VariableArgument};
use crate::load::tracked_files::TrackedFiles;
use crate::load::var_file::VarFile;
use crate::model::module::Module;
use crate::model::state::{EXPORT_COMMAND, State};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct Overrides<'a> {
    /// In the order of the command line.
    pub given: &'a [Given],
    pub workspace: Option<&'a str>,
    pub state: Option<&'a StateFile>,
}

impl<'a> Overrides<'a> {
    /// The files of `--var-file`, in order.
    pub fn files(&self) -> impl Iterator<Item = &'a VarFile> + use<'a> {
        self.given.iter().filter_map(|given| match given {
            Given::File(file) => Some(file),
            Given::Variable(..) => None,
        })
    }

    /// Whether a `--var` or a `--var-file` sets this variable.
    pub fn sets(&self, variable: &str) -> bool {
        self.sets_with_var(variable) || self.files().any(|file| file.names.contains(variable))
    }

    pub fn sets_with_var(&self, variable: &str) -> bool {
        self.given.iter().any(|given| matches!(given, Given::Variable(name, _) if name == variable))
    }

    pub fn sets_a_variable_of(&self, module: &Module) -> bool {
        !self.given.is_empty() && module.variables().any(|(name, _)| self.sets(name))
    }
}

/// A `--var`, or a `--var-file` that has been read.
pub enum Given {
    Variable(String, String),
    File(VarFile),
}

impl Given {
    pub fn read(files: &TrackedFiles<'_>, argument: &VariableArgument) -> Result<Self, Problem> {
        match argument {
            VariableArgument::Value(name, text) => Ok(Self::Variable(name.clone(), text.clone())),
            VariableArgument::File(path) => {
                let path = normalize(&files.cwd.join(path));
                let file = VarFile::parse(&path, files.text_of_argument(&path));
                Ok(Self::File(file.require_valid()?))
            }
        }
    }
}

pub struct StateFile {
    /// Absolute, or [`STDIN_PATH`].
    pub path: PathBuf,
    pub state: Arc<State>,
}

impl StateFile {
    pub fn read(fs: &dyn FileSystem, cwd: &Path, given: &Path) -> Result<Self, Problem> {
        let path = cwd.join(given);
        let state = parse_state(given, fs.read(&path, MAX_STATE_BYTES).map(|content| content.bytes))?;
        Ok(Self { path: normalize(&path), state })
    }

    pub fn from_stdin(stdin: &mut dyn Read) -> Result<Self, Problem> {
        let path = PathBuf::from(STDIN_PATH);
        Ok(Self { state: parse_state(&path, read_at_most(stdin, 0, MAX_STATE_BYTES))?, path })
    }

    pub fn is_from_stdin(&self) -> bool {
        self.path == Path::new(STDIN_PATH)
    }
}

fn parse_state(path: &Path, read: io::Result<Vec<u8>>) -> Result<Arc<State>, Problem> {
    let bytes =
        read.map_err(|error| Problem::new(path, format!("cannot be read: {error}; make it with `{EXPORT_COMMAND}`")))?;
    State::parse(&bytes).map(Arc::new).map_err(|message| Problem::new(path, message))
}
