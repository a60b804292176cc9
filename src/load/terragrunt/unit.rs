//! One unit, read from its files.

use super::config::Config;
use super::constructs::{effects_of, is_harmless};
use super::doubt::{Doubt, Reach};
use super::effects::Effects;
use super::files::SharedFiles;
use super::mounts::Mounts;
use super::reading::Reading;
use super::source::UnitSource;
use crate::base::source::{BYTE_ORDER_MARK, Problem};
use crate::eval::value::Entries;
use crate::load::conventions::{AUTOMATIC_INCLUDE_FILE, INCLUDE_FOLDERS, JSON_UNIT_FILE, UNIT_FILE};
use std::path::{Path, PathBuf};

pub struct Unit {
    /// Where Terragrunt runs it. A stack may have yet to make this folder.
    pub dir: PathBuf,
    /// The folders that hold its files: its own, and the one that a stack copies there.
    pub folders: Vec<PathBuf>,
    pub source: UnitSource,
    /// These can be trusted only as far as the doubts in `effects` allow.
    pub inputs: Entries,
    pub effects: Effects,
    pub problem: Option<Problem>,
    /// Its file could not be opened, so it may deploy any module.
    pub is_closed: bool,
    /// The files that it includes and that are not units themselves.
    pub parents: Vec<PathBuf>,
}

impl Unit {
    /// A unit of which we know only the source.
    pub(super) fn opaque(dir: &Path, source: UnitSource, doubt: Doubt) -> Self {
        Self {
            dir: dir.to_owned(),
            folders: vec![dir.to_owned()],
            source,
            inputs: Entries::default(),
            effects: Effects { doubts: vec![doubt], ..Effects::default() },
            problem: None,
            is_closed: false,
            parents: Vec::new(),
        }
    }

    pub(super) fn read(shared: &SharedFiles<'_>, mounts: &Mounts, dir: &Path) -> Self {
        let reading = Reading::new(shared, mounts);
        // Terragrunt prefers the JSON file where there are both.
        let unit = if reading.exists(&dir.join(JSON_UNIT_FILE)) {
            Self::from_json(&reading, dir)
        } else {
            match Config::read_top(&reading, &dir.join(UNIT_FILE), dir) {
                Ok(config) => Self::from_config(&config),
                Err(problem) => Self::from_broken_file(&reading, dir, problem),
            }
        };
        Self { folders: reading.files.folders_of(dir), ..unit }
    }

    fn from_config(config: &Config<'_>) -> Self {
        let (reading, dir) = (config.reading, config.unit);
        let source = UnitSource::of(config);
        let inputs = config.inputs();
        let mut effects = effects_of(config);
        if inputs.is_none() {
            effects.doubt("the inputs", Reach::Inputs);
        }
        if reading.exists(&dir.join(AUTOMATIC_INCLUDE_FILE)) {
            effects.doubt(AUTOMATIC_INCLUDE_FILE, Reach::Files);
        }
        if reading.work.is_exhausted() {
            effects.doubt("the very long computation", Reach::Files);
        }
        // A unit may also include its neighbour, which is deployed all the same.
        let is_a_parent = |file: &&Config<'_>| dir.starts_with(&file.dir) || is_for_sharing(&file.dir);
        let included = config.includes.iter().filter_map(|include| include.config.as_ref());
        Self {
            dir: dir.to_owned(),
            folders: Vec::new(),
            source,
            inputs: inputs.unwrap_or_default(),
            effects,
            problem: None,
            is_closed: false,
            parents: included.filter(is_a_parent).map(|config| config.path.clone()).collect(),
        }
    }

    /// Strings in JSON are templates, which we do not evaluate.
    fn from_json(reading: &Reading<'_>, dir: &Path) -> Self {
        let text = reading.text(&dir.join(JSON_UNIT_FILE)).unwrap_or_default();
        let json: serde_json::Value =
            serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).unwrap_or_default();
        let is_plain_entry = |(name, value): (&String, &serde_json::Value)| match name.as_str() {
            "terraform" => value.as_object().is_some_and(|settings| settings.keys().all(|key| key == "source")),
            name => is_harmless(name),
        };
        let is_plain = json.as_object().is_some_and(|all| all.iter().all(is_plain_entry)) && !text.contains("run_cmd");
        let source = match json["terraform"]["source"].as_str() {
            Some(written) => UnitSource::written(&reading.files, dir, written),
            // An included file may name one.
            None if !json["include"].is_null() => UnitSource::UNKNOWN,
            None => UnitSource::own(&reading.files, dir),
        };
        Self::opaque(dir, source, Doubt::new("the JSON file", if is_plain { Reach::Inputs } else { Reach::Files }))
    }

    /// Only the source is made out, from the first line that seems to set it.
    fn from_broken_file(reading: &Reading<'_>, dir: &Path, problem: Problem) -> Self {
        let text = reading.text(&dir.join(UNIT_FILE));
        let line = text.iter().flat_map(|text| text.lines()).find(|line| line.trim_start().starts_with("source"));
        let source = match line.and_then(|line| line.split('"').nth(1)) {
            Some(written) => UnitSource::written(&reading.files, dir, written),
            None => UnitSource::own(&reading.files, dir),
        };
        let doubt = Doubt::new("the unreadable file", Reach::Files);
        Self { problem: Some(problem), is_closed: text.is_none(), ..Self::opaque(dir, source, doubt) }
    }

    pub(super) fn deploys_itself(&self) -> bool {
        matches!(&self.source, UnitSource::Local { module, .. } if *module == self.dir)
    }

    /// Returns `false` only if it surely leaves the variable alone.
    pub fn may_set(&self, variable: &str) -> bool {
        self.inputs.get(variable).is_some() || self.doubt_about(variable).is_some()
    }

    /// A construct that may write any file in Terragrunt's copy.
    pub fn doubt_about_files(&self) -> Option<&Doubt> {
        self.effects.doubts.iter().find(|doubt| doubt.reach == Reach::Files)
    }

    /// A construct that may change this variable.
    pub fn doubt_about(&self, variable: &str) -> Option<&Doubt> {
        self.effects.doubts.iter().find(|doubt| match &doubt.reach {
            Reach::Variable(name) => name == variable,
            Reach::Inputs | Reach::Files => true,
        })
    }
}

/// Whether the folder is named like one that holds files to include, such as `_envcommon`.
fn is_for_sharing(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('_') || INCLUDE_FOLDERS.contains(&name.as_ref())
}
