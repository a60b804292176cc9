//! Terragrunt units: which module each deploys, and with what inputs.

use super::disk::Disk;
use super::folder::{JSON_UNIT_FILE, UNIT_FILE};
use super::sources::local_source;
use super::unit_files::{SharedFiles, UnitFile};
use crate::eval::{Files, Interpreter, Scope, Work, index};
use crate::files::{normalize, relative, repository_of, slashed};
use crate::limits::{STEPS_PER_BYTE, STEPS_PER_DEPLOYMENT};
use crate::module::meta_reference;
use crate::source::{BYTE_ORDER_MARK, Problem};
use crate::syntax::{Block, Expr, ExprKind, Part};
use crate::value::{Cause, Entries, Evaluated, Failure, Value};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Files that read each other more deeply than this are taken to do so in a circle.
const MAX_DEPTH: usize = 8;
/// Each file may read several others, so the depth alone bounds too little.
const MAX_FILES_READ: usize = 500;

pub enum UnitSource {
    Local(PathBuf),
    /// Remote, or computed from something unknown: all that we have is how it ends.
    Elsewhere(String),
}

pub struct Unit {
    pub dir: PathBuf,
    pub source: UnitSource,
    /// Nothing if we cannot tell which variables it sets.
    pub inputs: Option<Entries>,
    pub problem: Option<Problem>,
    /// Its file could not be opened, so it may deploy any module.
    pub is_closed: bool,
    /// The files that it includes, which are no units themselves.
    pub included: Vec<PathBuf>,
    /// The source text of its `generate` blocks.
    pub generated: String,
    /// The files that they write, relative to the module.
    pub generated_paths: Vec<PathBuf>,
}

/// What the files of one unit share.
struct Reading<'a> {
    disk: &'a Disk,
    shared: &'a SharedFiles,
    files_read: Cell<usize>,
    /// Within `read_terragrunt_config`, which may stand within `try`.
    is_in_a_call: Cell<bool>,
    work: Work,
}

/// One file, evaluated for a unit.
struct Config<'a> {
    reading: &'a Reading<'a>,
    file: Arc<UnitFile>,
    path: PathBuf,
    dir: PathBuf,
    unit: &'a Path,
    depth: usize,
    includes: Vec<Include<'a>>,
    /// `None` while a local is being evaluated.
    locals: RefCell<HashMap<String, Option<Value>>>,
}

struct Include<'a> {
    label: String,
    strategy: String,
    /// Nothing if it cannot be found or parsed.
    config: Option<Config<'a>>,
}

impl Unit {
    pub fn read(disk: &Disk, shared: &SharedFiles, dir: &Path) -> Self {
        let reading = Reading {
            disk,
            shared,
            files_read: Cell::new(0),
            is_in_a_call: Cell::new(false),
            work: Work::new(STEPS_PER_DEPLOYMENT),
        };
        let path = dir.join(UNIT_FILE);
        let opaque = |source: Option<&str>, problem| {
            let source = source.map_or(UnitSource::Local(dir.to_owned()), |source| classify(dir, source));
            Self {
                dir: dir.to_owned(),
                source,
                inputs: None,
                problem,
                is_closed: false,
                included: Vec::new(),
                generated: String::new(),
                generated_paths: Vec::new(),
            }
        };
        if !path.exists() {
            let json: serde_json::Value = serde_json::from_str(
                disk.text(&dir.join(JSON_UNIT_FILE)).unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK),
            )
            .unwrap_or_default();
            return opaque(json["terraform"]["source"].as_str(), None);
        }
        let config = match Config::read(&reading, &path, dir, 0) {
            Ok(config) => config,
            Err(problem) => {
                let Some(text) = disk.text(&path).map_or_else(|unreadable| unreadable.rough_text, Some) else {
                    return Self { is_closed: true, ..opaque(None, Some(problem)) };
                };
                let written = text
                    .lines()
                    .find(|line| line.trim_start().starts_with("source"))
                    .and_then(|line| line.split('"').nth(1));
                return opaque(written, Some(problem));
            }
        };
        let source = config.merged().find_map(Config::source).unwrap_or_else(|| {
            match config.includes.iter().all(|include| include.config.is_some()) {
                true => UnitSource::Local(dir.to_owned()),
                false => UnitSource::Elsewhere(String::new()),
            }
        });
        let inputs = config
            .inputs()
            .filter(|_| !config.merged().any(Config::passes_variables_otherwise) && !reading.work.is_exhausted());
        let included =
            config.includes.iter().filter_map(|include| Some(include.config.as_ref()?.path.clone())).collect();
        Self {
            dir: dir.to_owned(),
            source,
            inputs,
            problem: None,
            is_closed: false,
            included,
            generated: config.merged().map(|config| config.file.generated.as_str()).collect(),
            generated_paths: config
                .merged()
                .flat_map(Config::generated_paths)
                .filter_map(|path| Some(path.as_str()?.trim_start_matches("./").into()))
                .collect(),
        }
    }
}

fn classify(unit: &Path, source: &str) -> UnitSource {
    let without_query = source.split('?').next().unwrap_or_default();
    let beside = Some(normalize(&unit.join(without_query))).filter(|dir| dir.is_dir());
    local_source(unit, without_query)
        .or(beside)
        .map_or_else(|| UnitSource::Elsewhere(without_query.to_owned()), UnitSource::Local)
}

fn unknown(what: &str) -> Value {
    Value::unknown(Cause::Unsupported(format!("Terragrunt's {what}").into()))
}

impl<'a> Config<'a> {
    fn read(reading: &'a Reading<'a>, path: &Path, unit: &'a Path, depth: usize) -> Result<Self, Problem> {
        if depth > MAX_DEPTH || reading.files_read.replace(reading.files_read.get() + 1) > MAX_FILES_READ {
            return Err(Problem::new(path, "too many files lead here"));
        }
        let file =
            if depth == 0 { UnitFile::read(reading.disk, path) } else { reading.shared.get(reading.disk, path) }?;
        reading.work.grant(file.bytes * STEPS_PER_BYTE);
        let dir = path.parent().unwrap_or(unit).to_owned();
        let mut config = Self {
            reading,
            file,
            path: path.to_owned(),
            dir,
            unit,
            depth,
            includes: Vec::new(),
            locals: RefCell::default(),
        };
        let include = |block: &Block| {
            let text = |name: &str| block.body.value(name).map(|expr| config.value(expr).to_text());
            let included = text("path")
                .and_then(|path| Self::read(reading, &normalize(&config.dir.join(path.ok()?)), unit, depth + 1).ok());
            Include {
                label: block.label().to_owned(),
                strategy: text("merge_strategy").unwrap_or(Ok("shallow".to_owned())).unwrap_or_default(),
                config: included,
            }
        };
        config.includes = config.file.body.blocks_of("include").map(include).collect();
        Ok(config)
    }

    fn value(&self, expr: &Expr) -> Value {
        Interpreter::new(self, &self.reading.work).catching(self.reading.is_in_a_call.get()).value(expr)
    }

    /// This file and those that it merges, the one that wins first.
    fn merged(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(
            self.includes
                .iter()
                .rev()
                .filter(|include| include.strategy != "no_merge")
                .filter_map(|include| include.config.as_ref()),
        )
    }

    fn source(&self) -> Option<UnitSource> {
        let expr = self.file.body.blocks_of("terraform").find_map(|block| block.body.value("source"))?;
        Some(match (self.value(expr).as_str(), &expr.kind) {
            (Some(source), _) => classify(self.unit, source),
            (None, ExprKind::Template(parts)) => {
                let text = parts
                    .iter()
                    .filter_map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None });
                UnitSource::Elsewhere(text.collect::<String>().split('?').next().unwrap_or_default().to_owned())
            }
            _ => UnitSource::Elsewhere(String::new()),
        })
    }

    fn generated_paths(&self) -> impl Iterator<Item = Value> {
        self.file.body.blocks_of("generate").filter_map(|block| block.body.value("path")).map(|path| self.value(path))
    }

    /// Extra arguments and generated files can override any input.
    fn passes_variables_otherwise(&self) -> bool {
        let mentions_variables = |expr: &Expr| {
            expr.any(&|node| match &node.kind {
                ExprKind::String(text) => text.contains("-var") || text.contains("TF_VAR_"),
                ExprKind::Template(parts) => {
                    parts.iter().any(|part| matches!(part, Part::Text(text) if text.contains("-var")))
                }
                _ => false,
            })
        };
        let mut extras = self
            .file
            .body
            .blocks_of("terraform")
            .flat_map(|block| block.body.blocks_of("extra_arguments"))
            .flat_map(|block| &block.body.attributes);
        extras.any(|attribute| attribute.name.ends_with("_var_files") || mentions_variables(attribute.value()))
            || self.generated_paths().any(|path| {
                path.as_str().is_none_or(|path| {
                    path.contains(".tfvars")
                        || (path.contains("override") && !path.contains("provider") && !path.contains("version"))
                })
            })
    }

    fn inputs(&self) -> Option<Entries> {
        let own = self
            .file
            .body
            .value("inputs")
            .map_or(Some(Entries::default()), |expr| self.value(expr).as_entries().cloned())?;
        self.includes.iter().rev().filter(|include| include.strategy != "no_merge").try_fold(own, |inputs, include| {
            let inherited = include.config.as_ref()?.inputs()?;
            let merged =
                inherited.iter().map(|(name, inherited)| match (inputs.get(name), include.strategy.as_str()) {
                    (None, _) => (name.clone(), inherited.clone()),
                    (Some(own), "shallow") => (name.clone(), own.clone()),
                    (Some(own), "deep") => (name.clone(), merge_deeply(inherited, own)),
                    (Some(_), _) => (name.clone(), unknown("`merge_strategy`")),
                });
            Some(inputs.iter().cloned().chain(merged).collect())
        })
    }

    fn local(&self, name: &str) -> Value {
        if let Some(known) = self.locals.borrow().get(name) {
            return known.clone().unwrap_or_else(|| unknown("locals that depend on each other"));
        }
        self.locals.borrow_mut().insert(name.to_owned(), None);
        let value = self.file.local(name).map_or_else(|| unknown("undeclared local"), |expr| self.value(expr));
        self.locals.borrow_mut().insert(name.to_owned(), Some(value.clone()));
        value
    }

    /// The part of what `read_terragrunt_config` or an exposed `include` gives.
    fn part(&self, name: &str) -> Value {
        match name {
            "inputs" => {
                self.inputs().map_or_else(|| unknown("`inputs`"), |inputs| Value::object(inputs.iter().cloned()))
            }
            "locals" => Value::object(
                self.file
                    .body
                    .blocks_of("locals")
                    .flat_map(|block| &block.body.attributes)
                    .map(|local| (local.name.clone(), self.local(&local.name))),
            ),
            _ => unknown(&format!("`{name}`")),
        }
    }

    fn as_value(&self) -> Value {
        let written = self
            .file
            .body
            .blocks
            .iter()
            .map(|block| block.kind.as_str())
            .chain(self.file.body.attributes.iter().map(|attribute| attribute.name.as_str()));
        Value::object(written.chain(["inputs", "locals"]).map(|name| (name.to_owned(), self.part(name))))
    }

    fn find_in_parent_folders(&self, args: &[Value]) -> Evaluated {
        let name = args.first().map_or(Ok(UNIT_FILE.to_owned()), Value::to_text)?;
        let found = self.unit.ancestors().skip(1).map(|dir| dir.join(&name)).find(|path| path.exists());
        found
            .map(|path| slashed(&path).into())
            .or(args.get(1).cloned())
            .ok_or(Failure::Unsure("a file that no parent folder holds"))
    }

    fn read_other(&self, args: &[Value]) -> Evaluated {
        let path = normalize(&self.unit.join(args.first().ok_or(Failure::Unsure("a call without a path"))?.to_text()?));
        let dir = path.parent().unwrap_or(self.unit);
        let outer = self.reading.is_in_a_call.replace(true);
        let read = Config::read(self.reading, &path, dir, self.depth + 1).map(|config| config.as_value());
        self.reading.is_in_a_call.set(outer);
        match (read, args.get(1)) {
            (Ok(value), _) => Ok(value),
            (Err(_), Some(fallback)) if !path.exists() => Ok(fallback.clone()),
            _ => Err(Failure::Unsure("a Terragrunt file that cannot be read")),
        }
    }

    /// The folder of the included file: this one's, or that of the unit's only include.
    fn parent_dir(&self) -> Option<&Path> {
        match &self.includes[..] {
            [] => Some(&self.dir),
            [only] => only.config.as_ref().map(|config| config.dir.as_path()),
            _ => None,
        }
    }
}

impl Scope for Config<'_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        Some(match meta_reference(expr)? {
            ("local", name) => Ok(self.local(name)),
            ("include", name) => {
                match self.includes.iter().find(|include| include.label == name || include.label.is_empty()) {
                    Some(Include { label, config: Some(config), .. }) if label.is_empty() => {
                        index(&config.as_value(), &name.into())
                    }
                    Some(Include { config: Some(config), .. }) => Ok(config.as_value()),
                    _ => Ok(unknown("`include`")),
                }
            }
            // Terragrunt has these values before it starts the engine, but we do not.
            (root, _) => Ok(unknown(&format!("`{root}`"))),
        })
    }

    fn function(&self, name: &str, args: &[Value]) -> Option<Evaluated> {
        let path = |path: Option<String>| Some(path.map(Value::from).ok_or(Failure::Unsure("a Terragrunt path")));
        match (name, args) {
            ("find_in_parent_folders", _) => Some(self.find_in_parent_folders(args)),
            ("read_terragrunt_config", _) => Some(self.read_other(args)),
            ("get_terragrunt_dir", []) => path(Some(slashed(self.unit))),
            ("get_parent_terragrunt_dir", []) => path(self.parent_dir().map(slashed)),
            ("path_relative_to_include", []) => path(self.parent_dir().map(|parent| relative(self.unit, parent))),
            ("path_relative_from_include", []) => path(self.parent_dir().map(|parent| relative(parent, self.unit))),
            ("get_repo_root", []) => path(repository_of(self.unit).map(slashed)),
            ("get_path_to_repo_root", []) => path(repository_of(self.unit).map(|root| relative(root, self.unit))),
            _ => None,
        }
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        Some((self.reading.disk, self.unit))
    }

    fn working_dir(&self) -> Option<&Path> {
        Some(&self.dir)
    }
}

/// Lists are joined, with the inherited items first, and maps are merged key by key.
fn merge_deeply(inherited: &Value, own: &Value) -> Value {
    match (inherited.as_entries().zip(own.as_entries()), inherited.as_items().zip(own.as_items())) {
        (Some((inherited, own)), _) => {
            let merged = own.iter().map(|(key, value)| {
                (key.clone(), inherited.get(key).map_or(value.clone(), |other| merge_deeply(other, value)))
            });
            Value::object(inherited.iter().cloned().chain(merged))
        }
        (_, Some((inherited, own))) => Value::tuple([inherited, own].concat()),
        _ if own.as_str().is_some_and(|text| !text.is_empty()) => own.clone(),
        _ => Value::unknown_from([inherited, own, &unknown("deep merge")]),
    }
}
