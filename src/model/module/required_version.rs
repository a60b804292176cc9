//! How a module's version constraints fit a feature that needs some version of the engine or of a provider.

use super::file::ConfigFile;
use super::index::Module;
use super::version::{VersionFile, VersionFit, fit_of};
use crate::base::source::Span;
use crate::syntax::{Attribute, ExprKind};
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

    /// Whether `required_providers` or a `provider` block allows only versions of the provider before `needed`.
    pub fn holds_provider_below(&self, provider: &str, needed: &Version) -> bool {
        let blocks = || self.files.iter().flat_map(|file| &file.body.blocks);
        let settings = blocks().filter(|block| block.kind == "terraform");
        let required = settings.flat_map(|block| block.body.blocks_of("required_providers"));
        let configured = blocks().filter(|block| block.kind == "provider" && block.label() == provider);
        let mut constraints = required
            .filter_map(|block| block.body.value(provider))
            .chain(configured.filter_map(|block| block.body.value("version")));
        constraints.any(|constraint| {
            let text = match &constraint.kind {
                ExprKind::Object(entries) => entries
                    .iter()
                    .find(|(key, _)| key.string() == Some("version"))
                    .and_then(|(_, value)| value.string()),
                _ => constraint.string(),
            };
            text.is_some_and(|text| fit_of(text, needed) == VersionFit::RulesOut)
        })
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
