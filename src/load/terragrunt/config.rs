//! One Terragrunt file, evaluated for a unit.

use super::commands::doubtful_command;
use super::files::UnitFile;
use super::reading::Reading;
use super::sketch::{EvaluatedFile, file_with_holes};
use super::values::{merge_deeply, unknown};
use crate::base::paths::{normalize, relative, slashed};
use crate::base::source::Problem;
use crate::eval::value::{Entries, Evaluated, Failure, Value};
use crate::eval::{Files, Interpreter, Scope, Work, constant, index};
use crate::files::repository_of;
use crate::load::conventions::{UNIT_FILE, VALUES_FILE};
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
    /// The folder of this file.
    pub dir: PathBuf,
    /// The folder of the unit for which it is evaluated.
    pub unit: &'a Path,
    pub includes: Vec<Include<'a>>,
    /// How many files lead from the unit to this one.
    depth: usize,
    /// What a stack has given it. Only the unit's or the stack's own file sees them.
    values: Option<Value>,
    locals: RefCell<HashMap<String, Local>>,
}

enum Local {
    BeingEvaluated,
    Evaluated(Value),
}

pub struct Include<'a> {
    pub label: String,
    /// `None` if it cannot be found or parsed.
    pub config: Option<Config<'a>>,
    strategy: String,
    is_exposed: Evaluated<bool>,
}

impl Include<'_> {
    pub fn is_merged(&self) -> bool {
        self.strategy != "no_merge"
    }

    /// The value of an input that this include sets. `own` is what the including file sets it to.
    fn merge(&self, inherited: &Value, own: Option<&Value>) -> Value {
        let Some(own) = own else { return inherited.clone() };
        match self.strategy.as_str() {
            "shallow" => own.clone(),
            "deep" => merge_deeply(inherited, own),
            _ => unknown("`merge_strategy`"),
        }
    }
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
        // A local that an `include` block has used may have been unknown only because the includes were not read yet.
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

    /// Whether Terragrunt surely stops here, because `values` or a file in a parent folder is missing.
    pub fn fails(&self) -> bool {
        let is_missing = |node: &Expr| match node.argument_of("find_in_parent_folders") {
            Some(name) => self.find_in_parent_folders(&[self.value(name)]) == Err(NO_PARENT_HOLDS_IT),
            None => is_values(node) && self.depth == 0 && self.values.is_none(),
        };
        let mut fails = false;
        self.file.body.walk(&mut |_, attribute| {
            attribute.value().walk(&mut |_, node| {
                fails |= is_missing(node);
                // Go on only into the parts that are always evaluated, and whose errors are not caught.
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
                value = self.reading.keep_sketch(file_with_holes(self, attribute.value()));
            }
            (attribute.name.clone(), value)
        });
        Value::object(attributes.chain(block.body.blocks.iter().map(|inner| (inner.kind.clone(), unknown("block")))))
    }

    /// This file and those that it merges. The one that wins comes first.
    pub fn merged(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.merged_includes().filter_map(|include| include.config.as_ref()))
    }

    /// The one that wins comes first.
    fn merged_includes(&self) -> impl Iterator<Item = &Include<'a>> {
        self.includes.iter().rev().filter(|include| include.is_merged())
    }

    /// The inputs, merged with those of its includes. Returns `None` if we cannot tell which variables they set.
    pub fn inputs(&self) -> Option<Entries> {
        let own = self.file.body.value("inputs").map_or(Value::null(), |expr| self.value(expr));
        let mut inputs = if own.is_null() { Entries::default() } else { own.as_entries()?.clone() };
        for include in self.merged_includes() {
            let inherited = include.config.as_ref()?.inputs()?;
            let merged = inherited.iter().map(|(name, value)| (name.clone(), include.merge(value, inputs.get(name))));
            inputs = inputs.iter().cloned().chain(merged).collect();
        }
        Some(inputs)
    }

    fn local(&self, name: &str) -> Value {
        match self.locals.borrow().get(name) {
            Some(Local::Evaluated(value)) => return value.clone(),
            Some(Local::BeingEvaluated) => return unknown("locals that depend on each other"),
            None => {}
        }
        self.locals.borrow_mut().insert(name.to_owned(), Local::BeingEvaluated);
        let value = self.file.local(name).map_or_else(|| unknown("undeclared local"), |expr| self.value(expr));
        self.locals.borrow_mut().insert(name.to_owned(), Local::Evaluated(value.clone()));
        value
    }

    /// One attribute of [`Self::as_value`].
    fn attribute(&self, name: &str) -> Value {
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

    /// What `read_terragrunt_config` or an exposed `include` gives for this file.
    fn as_value(&self) -> Value {
        let written = self.merged().map(|config| &config.file.body).flat_map(|body| {
            let blocks = body.blocks.iter().map(|block| block.kind.as_str());
            blocks.chain(body.attributes.iter().map(|attribute| attribute.name.as_str()))
        });
        let names: BTreeSet<&str> = written.chain(ALWAYS_GIVEN).collect();
        Value::object(names.into_iter().map(|name| (name, self.attribute(name))))
    }

    fn find_in_parent_folders(&self, args: &[Value]) -> Evaluated {
        let name = args.first().map_or(Ok(UNIT_FILE.to_owned()), Value::to_text)?;
        let found = self.unit.ancestors().skip(1).map(|dir| dir.join(&name)).find(|path| self.reading.exists(path));
        match (found, args.get(1)) {
            (Some(path), _) => Ok(slashed(&path).into()),
            (None, Some(fallback)) => Ok(fallback.clone()),
            (None, None) => Err(NO_PARENT_HOLDS_IT),
        }
    }

    fn read_terragrunt_config(&self, args: &[Value]) -> Evaluated {
        let given = args.first().ok_or(Failure::Unsure("a call without a path"))?.to_text()?;
        let path = normalize(&self.unit.join(given));
        let dir = path.parent().unwrap_or(self.unit);
        let was_in_a_call = self.reading.is_in_a_call.replace(true);
        let read = Config::read(self.reading, &path, dir, self.depth + 1).map(|config| config.as_value());
        self.reading.is_in_a_call.set(was_in_a_call);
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

    /// The value of `include.name`. For an `include` block without a label, `name` is one of its attributes.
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
            None if self.depth == 0 && self.reading.files.mounts.contains_key(self.unit) => {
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

/// The values that the stack gives, or else those in the file that an earlier stack has left.
fn values_of(reading: &Reading<'_>, dir: &Path) -> Option<Value> {
    let given = reading.files.mounts.get(dir).and_then(|mount| mount.values.clone());
    let path = dir.join(VALUES_FILE);
    if given.is_some() || !reading.exists(&path) {
        return given;
    }
    let Ok(file) = reading.parse(&path, 1) else { return Some(unknown("`values`")) };
    Some(Value::object(file.body.attributes.iter().map(|entry| (entry.name.clone(), constant(entry.value())))))
}

impl EvaluatedFile for Config<'_> {
    fn file(&self) -> &UnitFile {
        &self.file
    }

    fn work(&self) -> &Work {
        &self.reading.work
    }

    fn value(&self, expr: &Expr) -> Value {
        Interpreter::new(self, &self.reading.work).within_try(self.reading.is_in_a_call.get()).value(expr)
    }

    fn template(&self, path: &str) -> Option<String> {
        let bytes = self.reading.files.read(&self.dir.join(path), &[self.unit, &self.dir]).ok()?;
        String::from_utf8(bytes).ok()
    }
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
        let repository = || repository_of(self.reading.files.real.fs, self.unit);
        let parent = || self.parent_dir(args.first());
        match (name, args) {
            ("find_in_parent_folders", _) => Some(self.find_in_parent_folders(args)),
            ("read_terragrunt_config", _) => Some(self.read_terragrunt_config(args)),
            ("get_terragrunt_dir", []) => path(Some(slashed(self.unit))),
            ("get_parent_terragrunt_dir", [] | [_]) => path(parent().map(slashed)),
            ("path_relative_to_include", [] | [_]) => path(parent().map(|parent| relative(self.unit, parent))),
            ("path_relative_from_include", [] | [_]) => path(parent().map(|parent| relative(parent, self.unit))),
            ("get_repo_root", []) => path(repository().map(slashed)),
            ("get_path_from_repo_root", []) => path(repository().map(|root| relative(self.unit, root))),
            ("get_path_to_repo_root", []) => path(repository().map(|root| relative(root, self.unit))),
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
