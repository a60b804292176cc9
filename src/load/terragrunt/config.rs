//! One Terragrunt file, evaluated for a unit.

use super::constructs::doubtful_command;
use super::files::UnitFile;
use super::mounts::VALUES_FILE;
use super::reading::Reading;
use super::sketch;
use crate::base::paths::{normalize, relative, slashed};
use crate::base::source::Problem;
use crate::eval::value::{Cause, Entries, Evaluated, Failure, Value};
use crate::eval::{Files, Interpreter, Scope, constant, index};
use crate::files::repository_of;
use crate::load::folder::UNIT_FILE;
use crate::model::module::meta_reference;
use crate::syntax::{Block, Expr, ExprKind};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What `read_terragrunt_config` gives even for an empty file.
const ALWAYS_GIVEN: [&str; 14] = [
    "dependencies",
    "dependency",
    "download_dir",
    "feature",
    "generate",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "inputs",
    "locals",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
];
const NO_PARENT_HOLDS_IT: Failure = Failure::Unsure("a file that no parent folder holds");

pub struct Config<'a> {
    pub reading: &'a Reading<'a>,
    pub file: Arc<UnitFile>,
    pub path: PathBuf,
    pub dir: PathBuf,
    pub unit: &'a Path,
    pub includes: Vec<Include<'a>>,
    depth: usize,
    /// What a stack has given it. Only the unit's or the stack's own file sees them.
    values: Option<Value>,
    /// `None` while a local is being evaluated.
    locals: RefCell<HashMap<String, Option<Value>>>,
}

pub struct Include<'a> {
    pub label: String,
    /// Nothing if it cannot be found or parsed.
    pub config: Option<Config<'a>>,
    strategy: String,
    is_exposed: Evaluated<bool>,
}

impl Include<'_> {
    pub fn is_merged(&self) -> bool {
        self.strategy != "no_merge"
    }
}

fn unknown(what: &str) -> Value {
    Value::unknown(Cause::Unsupported(format!("Terragrunt's {what}").into()))
}

impl<'a> Config<'a> {
    /// The file of the unit or the stack in `dir`.
    pub fn read_top(reading: &'a Reading<'a>, path: &Path, dir: &'a Path) -> Result<Self, Problem> {
        Self::read(reading, path, dir, 0)
    }

    fn read(reading: &'a Reading<'a>, path: &Path, unit: &'a Path, depth: usize) -> Result<Self, Problem> {
        let mut config = Self {
            reading,
            file: reading.parse(path, depth)?,
            path: path.to_owned(),
            dir: path.parent().unwrap_or(unit).to_owned(),
            unit,
            depth,
            includes: Vec::new(),
            values: if depth == 0 { values_of(reading, unit) } else { None },
            locals: RefCell::default(),
        };
        config.includes = config.file.body.blocks_of("include").map(|block| config.include(block)).collect();
        // Those that the includes have used may have been unknown only for want of the includes.
        config.locals.get_mut().clear();
        config.note_commands();
        Ok(config)
    }

    fn include(&self, block: &Block) -> Include<'a> {
        let value = |name: &str| block.body.value(name).map(|expr| self.value(expr));
        let path = value("path").unwrap_or_else(Value::null);
        let read = |path| Self::read(self.reading, &normalize(&self.dir.join(path)), self.unit, self.depth + 1).ok();
        Include {
            label: block.label().to_owned(),
            config: path.as_str().and_then(read),
            strategy: value("merge_strategy").map_or("shallow".to_owned(), |name| name.to_text().unwrap_or_default()),
            is_exposed: value("expose").map_or(Ok(false), |expose| expose.to_bool()),
        }
    }

    /// Terragrunt evaluates every local, so it runs the commands in each file that one of them reads.
    fn note_commands(&self) {
        for local in self.file.body.blocks_of("locals").flat_map(|block| &block.body.attributes) {
            if local.may_mention("read_terragrunt_config") {
                self.local(&local.name);
            }
        }
        if self.file.text.contains("run_cmd") {
            let doubt = doubtful_command(self);
            self.reading.doubts.borrow_mut().extend(doubt);
        }
    }

    /// Whether Terragrunt surely stops here, for want of `values` or of a file in a parent folder.
    pub fn fails(&self) -> bool {
        let is_missing = |node: &Expr| match node.argument_of("find_in_parent_folders") {
            Some(name) => self.find_in_parent_folders(&[self.value(name)]) == Err(NO_PARENT_HOLDS_IT),
            None => is_values(node) && self.depth == 0 && self.values.is_none(),
        };
        let mut fails = false;
        self.file.body.walk(&mut |_, attribute| {
            attribute.value().walk(&mut |_, node| {
                fails |= is_missing(node);
                match &node.kind {
                    ExprKind::Call { name, .. } => !matches!(name.as_str(), "try" | "can"),
                    ExprKind::Conditional { .. } | ExprKind::For(_) | ExprKind::Binary(..) => false,
                    _ => true,
                }
            });
        });
        fails || self.includes.iter().filter_map(|include| include.config.as_ref()).any(Self::fails)
    }

    /// The attributes of a block as an object. A nested block shows as an unknown one.
    pub fn settings(&self, block: &Block) -> Value {
        let attributes = block.body.attributes.iter().map(|attribute| {
            let mut value = self.value(attribute.value());
            if attribute.name == "contents" && value.as_unknown().is_some() {
                value = self.reading.keep_sketch(sketch::of_file(self, attribute.value()));
            }
            (attribute.name.clone(), value)
        });
        Value::object(attributes.chain(block.body.blocks.iter().map(|inner| (inner.kind.clone(), unknown("block")))))
    }

    pub fn template(&self, path: &Path) -> Option<String> {
        String::from_utf8(self.reading.files.read(path, &[self.unit, &self.dir]).ok()?).ok()
    }

    pub fn value(&self, expr: &Expr) -> Value {
        Interpreter::new(self, &self.reading.work).catching(self.reading.is_in_a_call.get()).value(expr)
    }

    /// This file and those that it merges, the one that wins first.
    pub fn merged(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(
            self.includes
                .iter()
                .rev()
                .filter(|include| include.is_merged())
                .filter_map(|include| include.config.as_ref()),
        )
    }

    /// Nothing if we cannot tell which variables they set.
    pub fn inputs(&self) -> Option<Entries> {
        let own = self.file.body.value("inputs").map_or(Value::null(), |expr| self.value(expr));
        let own = if own.is_null() { Entries::default() } else { own.as_entries()?.clone() };
        self.includes.iter().rev().filter(|include| include.is_merged()).try_fold(own, |inputs, include| {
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
        let body = &self.file.body;
        let is_written = |config: &Self| config.file.body.value(name).is_some() || config.blocks(name).next().is_some();
        let may_be_inherited = self.includes.iter().any(|include| include.config.as_ref().is_none_or(is_written));
        match (name, body.value(name), self.blocks(name).next()) {
            ("inputs", None, _) if !may_be_inherited => Value::null(),
            ("inputs", ..) => {
                self.inputs().map_or_else(|| unknown("`inputs`"), |inputs| Value::object(inputs.iter().cloned()))
            }
            ("locals", _, None) => Value::null(),
            ("locals", ..) => {
                let locals = self.blocks(name).flat_map(|block| &block.body.attributes);
                Value::object(locals.map(|local| (local.name.clone(), self.local(&local.name))))
            }
            ("generate" | "remote_state", Some(expr), None) if !may_be_inherited => self.value(expr),
            ("generate", None, _) if !may_be_inherited => {
                let all = self.blocks(name).map(|block| (block.label(), self.settings(block)));
                Value::object(all)
            }
            ("remote_state", None, Some(block)) if !may_be_inherited => self.settings(block),
            _ => unknown(&format!("`{name}`")),
        }
    }

    fn blocks<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s Block> {
        self.file.body.blocks_of(kind)
    }

    fn as_value(&self) -> Value {
        let written = self.merged().map(|config| &config.file.body).flat_map(|body| {
            let blocks = body.blocks.iter().map(|block| block.kind.as_str());
            blocks.chain(body.attributes.iter().map(|attribute| attribute.name.as_str()))
        });
        let names: BTreeSet<&str> = written.chain(ALWAYS_GIVEN).collect();
        Value::object(names.into_iter().map(|name| (name, self.part(name))))
    }

    fn find_in_parent_folders(&self, args: &[Value]) -> Evaluated {
        let name = args.first().map_or(Ok(UNIT_FILE.to_owned()), Value::to_text)?;
        let found = self.unit.ancestors().skip(1).map(|dir| dir.join(&name)).find(|path| self.reading.exists(path));
        found.map(|path| slashed(&path).into()).or(args.get(1).cloned()).ok_or(NO_PARENT_HOLDS_IT)
    }

    fn read_other(&self, args: &[Value]) -> Evaluated {
        let path = normalize(&self.unit.join(args.first().ok_or(Failure::Unsure("a call without a path"))?.to_text()?));
        let dir = path.parent().unwrap_or(self.unit);
        let outer = self.reading.is_in_a_call.replace(true);
        let read = Config::read(self.reading, &path, dir, self.depth + 1).map(|config| config.as_value());
        self.reading.is_in_a_call.set(outer);
        match (read, args.get(1)) {
            (Ok(value), _) => Ok(value),
            (Err(_), Some(fallback)) if !self.reading.exists(&path) => Ok(fallback.clone()),
            _ => Err(Failure::Unsure("a Terragrunt file that cannot be read")),
        }
    }

    /// The folder of the included file: this one's, or that of the include that `label` names, or of the only one.
    fn parent_dir(&self, label: Option<&Value>) -> Option<&Path> {
        let include = match &self.includes[..] {
            [] => return Some(&self.dir),
            [only] => only,
            several => several.iter().find(|include| label.and_then(Value::as_str) == Some(&include.label))?,
        };
        include.config.as_ref().map(|config| config.dir.as_path())
    }

    /// `include.name`, where a bare `include` block gives its parts directly.
    fn exposed(&self, name: &str) -> Evaluated {
        let include = self.includes.iter().find(|include| include.label == name || include.label.is_empty());
        match include {
            Some(Include { is_exposed: Ok(false), .. }) => Err(Failure::Error("an include that is not exposed")),
            Some(Include { is_exposed: Ok(true), label, config: Some(config), .. }) => {
                if label.is_empty() {
                    index(&config.as_value(), &name.into())
                } else {
                    Ok(config.as_value())
                }
            }
            _ => Ok(unknown("`include`")),
        }
    }

    fn values(&self) -> Evaluated {
        match &self.values {
            Some(values) => Ok(values.clone()),
            None if self.depth == 0 && self.reading.files.mounts.0.contains_key(self.unit) => {
                Err(Failure::Error("the stack gives no `values`"))
            }
            // A stack in another repository may give some.
            None => Ok(unknown("`values`")),
        }
    }
}

fn is_values(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Root(name) if name == "values")
}

/// Those that the stack gives, or else those of the file that an earlier stack has left.
fn values_of(reading: &Reading<'_>, dir: &Path) -> Option<Value> {
    let given = reading.files.mounts.0.get(dir).and_then(|mount| mount.values.clone());
    let path = dir.join(VALUES_FILE);
    if given.is_some() || !reading.exists(&path) {
        return given;
    }
    let Ok(file) = reading.parse(&path, 1) else { return Some(unknown("`values`")) };
    Some(Value::object(file.body.attributes.iter().map(|entry| (entry.name.clone(), constant(entry.value())))))
}

impl Scope for Config<'_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        if is_values(expr) {
            return Some(self.values());
        }
        Some(match meta_reference(expr)? {
            ("local", name) => Ok(self.local(name)),
            ("include", name) => self.exposed(name),
            ("values", _) => return None,
            // Terragrunt has these values before it starts the engine, but we do not.
            (root, _) => Ok(unknown(&format!("`{root}`"))),
        })
    }

    fn function(&self, name: &str, args: &[Value]) -> Option<Evaluated> {
        let path = |path: Option<String>| Some(path.map(Value::from).ok_or(Failure::Unsure("a Terragrunt path")));
        let parent = || self.parent_dir(args.first());
        match (name, args) {
            ("find_in_parent_folders", _) => Some(self.find_in_parent_folders(args)),
            ("read_terragrunt_config", _) => Some(self.read_other(args)),
            ("get_terragrunt_dir", []) => path(Some(slashed(self.unit))),
            ("get_parent_terragrunt_dir", [] | [_]) => path(parent().map(slashed)),
            ("path_relative_to_include", [] | [_]) => path(parent().map(|parent| relative(self.unit, parent))),
            ("path_relative_from_include", [] | [_]) => path(parent().map(|parent| relative(parent, self.unit))),
            ("get_repo_root", []) => path(repository_of(self.unit).map(slashed)),
            ("get_path_from_repo_root", []) => path(repository_of(self.unit).map(|root| relative(self.unit, root))),
            ("get_path_to_repo_root", []) => path(repository_of(self.unit).map(|root| relative(root, self.unit))),
            _ => None,
        }
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        Some((&self.reading.files, self.unit))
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
