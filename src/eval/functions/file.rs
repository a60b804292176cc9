//! Functions on files and their names.

use super::{BAD_ARGUMENTS, only};
use crate::base::limits::STEPS_PER_BYTE;
use crate::base::source::{WideEncoding, has_lone_return};
use crate::eval::value::{BYTES_IN_A_PART, Entries, Evaluated, Failure, Marks, Type, Value, convert};
use crate::eval::{Files, Interpreter, LaidOver, Pick, Scope, Work};
use crate::syntax::{self, Expr, ExprKind};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::path::{Path, PathBuf};

const LAID_OVER: Failure = Failure::Unsure("a file that a Terragrunt unit copies, generates or leaves out");
const BOOKKEEPING: Failure = Failure::Unsure("a `fileset` pattern that matches the hidden files that Terragrunt adds");
/// Terragrunt puts this into every folder that it copies.
const MANIFEST: &str = ".terragrunt-source-manifest";
const LOCAL: Failure = Failure::Unsure("a file that git ignores, or that is not there");
const STEPS_FOR_A_FILE: usize = 200;
const STEPS_FOR_A_NAME: usize = 160;

pub fn call(name: &str, args: &[Value], scope: &dyn Scope, work: &Work, is_catching: bool) -> Evaluated {
    let [path, rest @ ..] = args else { return Err(BAD_ARGUMENTS) };
    if args.iter().any(|arg| !arg.is_wholly_known()) {
        return Ok(Value::unknown_from(args));
    }
    let (files, home) = scope.files().ok_or(Failure::Unsure("a file that is read from here"))?;
    let readers = [home, scope.working_dir().unwrap_or(home)];
    let path = match (path.to_text()?, scope.working_dir()) {
        (path, _) if Path::new(&path).is_absolute() => path.into(),
        (path, Some(dir)) if !path.starts_with('~') => dir.join(path),
        _ => return Err(Failure::Unsure("a path that depends on where the engine runs")),
    };
    work.spend(STEPS_FOR_A_FILE)?;
    let laid_over = scope.laid_over(&path);
    let is_from_module = args.first().is_some_and(|path| path.marks.contains(Marks::LOCATION));
    let is_copied = laid_over.copied.iter().any(|(other, unit)| files.is_file(other, &[unit]) == Ok(true));
    let itself = Path::new("");
    if is_copied
        || laid_over.generated.iter().any(|own| own == itself)
        || laid_over.may_differ.iter().any(|may_differ| may_differ(itself))
        || (laid_over.is_outside_a_copy && is_from_module)
    {
        return Err(LAID_OVER);
    }
    // A pipeline may put another file there, or one where there is none.
    let is_local = |path: &Path| {
        scope.stands_for_every_checkout()
            && (files.is_ignored(path) || (name == "fileexists" && files.is_file(path, &readers) == Ok(false)))
    };
    if is_local(&path) {
        return Err(LOCAL);
    }
    let bytes = || {
        let bytes = files.read(&path, &readers)?;
        work.grant(bytes.len() * STEPS_PER_BYTE);
        work.spend(bytes.len() / BYTES_IN_A_PART).map(|()| bytes)
    };
    let text = || String::from_utf8(bytes()?).map_err(|error| not_utf8(error.as_bytes()));
    let result = match (name, rest) {
        ("file", []) => text()?.into(),
        ("filebase64", []) => BASE64_STANDARD.encode(bytes()?).into(),
        ("fileexists", []) => files.is_file(&path, &readers)?.into(),
        ("fileset", [pattern]) => {
            let list = |depth, pick: Pick<'_>| {
                ensure_nothing_is_added(&laid_over, files, depth, pick)?;
                let found = files.list(&path, depth, &readers, &|name| pick_in_copies(&laid_over, pick, name))?;
                let may_differ = (found.is_empty() && scope.stands_for_every_checkout())
                    || found.iter().any(|name| is_local(&path.join(name)));
                if may_differ { Err(LOCAL) } else { Ok(found) }
            };
            file_set(&pattern.to_text()?, work, list)?
        }
        ("templatefile", [variables]) => {
            let text = text()?;
            work.spend(text.len())?;
            let template = syntax::parse_template(&text).ok().filter(|_| !has_lone_return(&text));
            let template = template.ok_or(Failure::Unsure("a template that we cannot parse"))?;
            let scope = TemplateScope(variables.as_entries().ok_or(BAD_ARGUMENTS)?);
            let result = Interpreter::new(&scope, work).catching(is_catching).eval(&template)?;
            Some(result).filter(|result| !result.is_null()).ok_or(Failure::Unsure("a template that gives null"))?
        }
        _ => return Err(BAD_ARGUMENTS),
    };
    Ok(result.marked(args.iter().map(Value::deep_marks).collect::<Marks>() - Marks::LOCATION))
}

fn ensure_nothing_is_added(
    laid_over: &LaidOver<'_>,
    files: &dyn Files,
    depth: Option<usize>,
    pick: Pick<'_>,
) -> Evaluated<()> {
    let adds =
        |(other, unit): &(PathBuf, &Path)| files.list(other, depth, &[unit], pick).is_ok_and(|all| !all.is_empty());
    if laid_over.copied.iter().any(adds) || laid_over.generated.iter().any(|own| pick(own) != Ok(false)) {
        return Err(LAID_OVER);
    }
    Ok(())
}

/// As `pick`, but fails where one of Terragrunt's copies may give another list.
fn pick_in_copies(laid_over: &LaidOver<'_>, pick: Pick<'_>, name: &Path) -> Evaluated<bool> {
    let is_picked = pick(name)?;
    if !laid_over.may_differ.is_empty() && pick(&name.join(MANIFEST))? {
        return Err(BOOKKEEPING);
    }
    if is_picked && laid_over.may_differ.iter().any(|may_differ| may_differ(name)) {
        return Err(LAID_OVER);
    }
    Ok(is_picked)
}

fn not_utf8(bytes: &[u8]) -> Failure {
    Failure::Error(match WideEncoding::of(bytes) {
        Some(WideEncoding::Utf32) => "a file that it reads looks like UTF-32, and must be saved as UTF-8",
        Some(WideEncoding::Utf16) => "a file that it reads looks like UTF-16, and must be saved as UTF-8",
        None => "a file that it reads looks like Latin-1 (Windows-1252), and must be saved as UTF-8",
    })
}

struct TemplateScope<'a>(&'a Entries);

impl Scope for TemplateScope<'_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        let ExprKind::Root(name) = &expr.kind else { return None };
        self.0.get(name).cloned().map(Ok)
    }
}

fn file_set(
    pattern: &str,
    work: &Work,
    list: impl Fn(Option<usize>, Pick<'_>) -> Evaluated<Vec<PathBuf>>,
) -> Evaluated {
    const UNSURE: Failure = Failure::Unsure("this `fileset` pattern");
    let pattern = pattern.trim_start_matches("./");
    if pattern.contains(['\\', '^', '!']) || pattern.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(UNSURE);
    }
    let globs = alternatives(pattern).ok_or(UNSURE)?;
    let globs = globs.iter().map(|glob| glob::Pattern::new(glob)).collect::<Result<Vec<_>, _>>().map_err(|_| UNSURE)?;
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let spelled = |path: &Path| path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let pick = |path: &Path| {
        work.spend(STEPS_FOR_A_NAME).map(|()| globs.iter().any(|glob| glob.matches_with(&spelled(path), options)))
    };
    let matching = list(depth, &pick)?.into_iter().map(|path| spelled(&path));
    convert(&Value::strings(matching), &Type::set(Type::String))
}

/// Expands `{a,b}`, where the braces do not nest.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let Some((before, rest)) = pattern.split_once('{') else { return Some(vec![pattern.to_owned()]) };
    let (choices, after) =
        rest.split_once('}').filter(|(choices, _)| !choices.contains('{') && pattern.matches('{').count() <= 4)?;
    let endings = alternatives(after)?;
    Some(
        choices
            .split(',')
            .flat_map(|choice| endings.iter().map(move |ending| format!("{before}{choice}{ending}")))
            .collect(),
    )
}

/// The parts of a path that is already clean, since the engine would clean any other.
fn split_path(args: &[Value]) -> Evaluated<(String, String)> {
    let path = only(args)?.to_text()?;
    let relative = path.strip_prefix("./").unwrap_or(&path);
    if relative.contains('\\')
        || relative.strip_prefix('/').unwrap_or(relative).split('/').any(|part| matches!(part, "" | "." | ".."))
    {
        return Err(Failure::Unsure("a path that is not plain"));
    }
    let (folder, name) = relative.rsplit_once('/').unwrap_or((".", relative));
    Ok((if folder.is_empty() { "/" } else { folder }.to_owned(), name.to_owned()))
}

pub fn base_name(args: &[Value]) -> Evaluated {
    Ok(split_path(args)?.1.into())
}

pub fn dir_name(args: &[Value]) -> Evaluated {
    Ok(split_path(args)?.0.into())
}
