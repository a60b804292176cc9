//! How a module's `required_version` settings fit a feature that needs some engine version.

use super::file::ConfigFile;
use super::index::Module;
use super::version::{VersionFile, VersionFit, fit_of};
use crate::base::source::Span;
use crate::syntax::Attribute;
use semver::Version;

impl Module {
    /// The constraint that fits a feature of version `needed` worst, with its text and place.
    pub fn version_fit(&self, needed: &Version) -> Option<(VersionFit, &str, Span)> {
        let for_terraform = self.required_versions(|file| !file.dialect.is_tofu);
        let for_tofu = self.required_versions(|file| !file.is_hidden_from_tofu);
        let fits = for_terraform.into_iter().chain(for_tofu).filter_map(|attribute| {
            let text = attribute.value().string()?;
            Some((fit_of(text, needed), text, attribute.span))
        });
        fits.max_by_key(|(fit, ..)| *fit)
    }

    /// Whether the file chooses an engine that is older than `needed`.
    pub fn is_held_below(&self, file: &VersionFile, needed: &Version) -> bool {
        match &file.constraint {
            Some(constraint) => fit_of(constraint, needed) == VersionFit::RulesOut,
            None => {
                file.version == "min-required"
                    && self.version_fit(needed).is_some_and(|(fit, ..)| fit != VersionFit::HighEnough)
            }
        }
    }

    /// The constraints in the files that one engine reads. Those in an override file replace all earlier ones.
    fn required_versions(&self, is_read: fn(&ConfigFile) -> bool) -> Vec<&Attribute> {
        let mut constraints = Vec::new();
        for file in self.files.iter().filter(|file| is_read(file)) {
            let settings = file.body.blocks_of("terraform");
            let in_file: Vec<&Attribute> =
                settings.filter_map(|block| block.body.attribute("required_version")).collect();
            if file.dialect.is_override && !in_file.is_empty() {
                constraints.clear();
            }
            constraints.extend(in_file);
        }
        constraints
    }
}
