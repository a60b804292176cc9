//! The choices of `--format`.

use super::summary::Report;
use super::{github, json, markdown, sarif, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For scripts: versioned, and described in docs/output.md
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in a GitHub Actions workflow
    Github,
    /// The description of a pull request
    Markdown,
}

impl Format {
    /// GitHub finds a file by its path from the repository's root, wherever the command ran.
    pub fn has_paths_from_the_repository(self) -> bool {
        matches!(self, Self::Sarif | Self::Github)
    }
}

impl Report<'_> {
    /// Text has colour codes, for the stream to keep or strip. The errors are not part of it.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            Format::Markdown => markdown::render(self),
        }
    }
}
