//! Functions that read files.

use super::args::{BAD_ARGUMENTS, Caller};
use super::{hash, template};
use crate::base::limits::STEPS_PER_BYTE;
use crate::base::source::WideEncoding;
use crate::eval::scope::{Files, LaidOver, Pick};
use crate::eval::value::{BYTES_IN_A_PART, Evaluated, Failure, Marks, Type, Value, convert};
use base64::prelude::{BASE64_STANDARD, Engine};
use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};

const LAID_OVER: Failure = Failure::Unsure("a file that a Terragrunt unit copies, generates or leaves out");
const MATCHES_MANIFEST: Failure =
    Failure::Unsure("a `fileset` pattern that matches the hidden files that Terragrunt adds");
const DEPENDS_ON_CHECKOUT: Failure = Failure::Unsure("a file that git ignores, or that is not there");

/// Terragrunt puts this into every folder that it copies.
const MANIFEST: &str = ".terragrunt-source-manifest";
const STEPS_FOR_A_FILE: usize = 200;
const STEPS_FOR_A_NAME: usize = 160;
/// Each `{a,b}` in a `fileset` pattern multiplies the number of globs.
const MOST_BRACE_GROUPS: usize = 4;

pub fn call(name: &str, args: &[Value], caller: &Caller<'_>) -> Evaluated {
    let [path, rest @ ..] = args else { return Err(BAD_ARGUMENTS) };
    if args.iter().any(|arg| !arg.is_wholly_known()) {
        return Ok(Value::unknown_from(args));
    }
    let target = Target::find(path, caller)?;
    let result = match (name, rest) {
        ("file", []) => target.text()?.into(),
        ("filebase64", []) => BASE64_STANDARD.encode(target.bytes()?).into(),
        ("fileexists", []) => target.exists()?.into(),
        ("fileset", [pattern]) => target.file_set(&pattern.to_text()?)?,
        ("templatefile", [variables]) => template::render(&target.text()?, variables, caller)?,
        (_, []) => hash::file_hasher(name).ok_or(BAD_ARGUMENTS)?(&target.bytes()?).into(),
        _ => return Err(BAD_ARGUMENTS),
    };
    let marks: Marks = args.iter().map(Value::deep_marks).collect();
    Ok(result.marked(marks - Marks::LOCATION))
}

/// The file or folder that a call names.
struct Target<'a> {
    caller: &'a Caller<'a>,
    files: &'a dyn Files,
    path: PathBuf,
    /// The folders in whose repositories it may lie.
    readers: [&'a Path; 2],
    laid_over: LaidOver<'a>,
}

impl<'a> Target<'a> {
    /// Fails if the engine may find something else at the path than we do.
    fn find(argument: &Value, caller: &'a Caller<'a>) -> Evaluated<Self> {
        let scope = caller.scope;
        let (files, module_dir) = scope.files().ok_or(Failure::Unsure("a file that is read from here"))?;
        let path = absolute(argument.to_text()?, scope.working_dir())?;
        caller.work.spend(STEPS_FOR_A_FILE)?;
        let readers = [module_dir, scope.working_dir().unwrap_or(module_dir)];
        let target = Self { caller, files, readers, laid_over: scope.laid_over(&path), path };

        let is_from_path_module = argument.marks.contains(Marks::LOCATION);
        if target.may_differ_in_a_copy() || (target.laid_over.is_outside_a_copy && is_from_path_module) {
            return Err(LAID_OVER);
        }
        if target.depends_on_checkout(&target.path) {
            return Err(DEPENDS_ON_CHECKOUT);
        }
        Ok(target)
    }

    fn may_differ_in_a_copy(&self) -> bool {
        let LaidOver { copied, generated, may_differ, .. } = &self.laid_over;
        let itself = Path::new("");
        copied.iter().any(|(other, unit)| self.files.is_file(other, &[unit]) == Ok(true))
            || generated.iter().any(|path| path == itself)
            || may_differ.iter().any(|may_differ| may_differ(itself))
    }

    /// A pipeline may put another file where git ignores one.
    fn depends_on_checkout(&self, path: &Path) -> bool {
        self.caller.scope.stands_for_every_checkout() && self.files.is_ignored(path)
    }

    fn exists(&self) -> Evaluated<bool> {
        let exists = self.files.is_file(&self.path, &self.readers)?;
        // A pipeline may put a file where there is none.
        if !exists && self.caller.scope.stands_for_every_checkout() { Err(DEPENDS_ON_CHECKOUT) } else { Ok(exists) }
    }

    fn bytes(&self) -> Evaluated<Vec<u8>> {
        let bytes = self.files.read(&self.path, &self.readers)?;
        self.caller.work.grant(bytes.len() * STEPS_PER_BYTE);
        self.caller.work.spend(bytes.len() / BYTES_IN_A_PART)?;
        Ok(bytes)
    }

    fn text(&self) -> Evaluated<String> {
        String::from_utf8(self.bytes()?).map_err(|error| not_utf8(error.as_bytes()))
    }

    fn file_set(&self, pattern: &str) -> Evaluated {
        let pattern = pattern.trim_start_matches("./");
        let globs = globs_of(pattern).ok_or(Failure::Unsure("this `fileset` pattern"))?;
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_match = |path: &Path| {
            self.caller.work.spend(STEPS_FOR_A_NAME)?;
            Ok(globs.iter().any(|glob| glob.matches_with(&with_slashes(path), options)))
        };
        let depth = if pattern.contains("**") { None } else { Some(pattern.split('/').count()) };
        let found = self.list(depth, &is_match)?;
        convert(&Value::strings(found.iter().map(|path| with_slashes(path))), &Type::set(Type::String))
    }

    /// The files that `pick` takes, if they are the same in every copy and every checkout that matters.
    fn list(&self, depth: Option<usize>, pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        let adds_files = |(other, unit): &(PathBuf, &Path)| {
            self.files.list(other, depth, &[unit], pick).is_ok_and(|added| !added.is_empty())
        };
        if self.laid_over.copied.iter().any(adds_files)
            || self.laid_over.generated.iter().any(|path| pick(path) != Ok(false))
        {
            return Err(LAID_OVER);
        }
        let found = self.files.list(&self.path, depth, &self.readers, &|name| self.pick_in_copies(pick, name))?;
        let may_differ = (found.is_empty() && self.caller.scope.stands_for_every_checkout())
            || found.iter().any(|name| self.depends_on_checkout(&self.path.join(name)));
        if may_differ { Err(DEPENDS_ON_CHECKOUT) } else { Ok(found) }
    }

    /// Asks `pick`, but fails if one of Terragrunt's copies may give another list.
    fn pick_in_copies(&self, pick: Pick<'_>, name: &Path) -> Evaluated<bool> {
        let copies = &self.laid_over.may_differ;
        let is_picked = pick(name)?;
        if !copies.is_empty() && pick(&name.join(MANIFEST))? {
            return Err(MATCHES_MANIFEST);
        }
        if is_picked && copies.iter().any(|may_differ| may_differ(name)) {
            return Err(LAID_OVER);
        }
        Ok(is_picked)
    }
}

fn absolute(path: String, working_dir: Option<&Path>) -> Evaluated<PathBuf> {
    if Path::new(&path).is_absolute() {
        return Ok(path.into());
    }
    match working_dir {
        Some(dir) if !path.starts_with('~') => Ok(dir.join(path)),
        _ => Err(Failure::Unsure("a path that depends on where the engine runs")),
    }
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn not_utf8(bytes: &[u8]) -> Failure {
    Failure::Error(match WideEncoding::of(bytes) {
        Some(WideEncoding::Utf32) => "a file that it reads looks like UTF-32, and must be saved as UTF-8",
        Some(WideEncoding::Utf16) => "a file that it reads looks like UTF-16, and must be saved as UTF-8",
        None => "a file that it reads looks like Latin-1 (Windows-1252), and must be saved as UTF-8",
    })
}

/// Returns `None` if the engine may read the pattern differently than we do.
fn globs_of(pattern: &str) -> Option<Vec<Pattern>> {
    if pattern.contains(['\\', '^', '!']) || pattern.split('/').any(|step| matches!(step, "" | "." | "..")) {
        return None;
    }
    expand_braces(pattern)?.iter().map(|glob| Pattern::new(glob).ok()).collect()
}

/// Expands each `{a,b}`. Returns `None` if the braces nest, or if there are too many.
fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let Some((before, rest)) = pattern.split_once('{') else { return Some(vec![pattern.to_owned()]) };
    let (choices, after) = rest.split_once('}')?;
    if choices.contains('{') || pattern.matches('{').count() > MOST_BRACE_GROUPS {
        return None;
    }
    let endings = expand_braces(after)?;
    let mut expanded = Vec::new();
    for choice in choices.split(',') {
        expanded.extend(endings.iter().map(|ending| format!("{before}{choice}{ending}")));
    }
    Some(expanded)
}
