//! Variable files that only show what a real one looks like.

use super::conventions::{EXAMPLE_DOMAINS, SAMPLE_WORDS, TEMPLATE_ENDINGS};
use crate::base::paths::is_within;
use std::path::Path;

/// Whether the file's name, or a folder between it and the root, marks it as a sample.
pub fn is_a_sample(file: &Path, root: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut own_steps = file.ancestors().take_while(|step| !is_within(root, step)).filter_map(Path::file_name);
    is_renamed_var_file(&name) || own_steps.any(|step| has_a_sample_word(&step.to_string_lossy()))
}

/// Whether this is a variable file with an ending that the engine does not read, such as `terraform.tfvars.example`.
pub fn is_renamed_var_file(name: &str) -> bool {
    let Some((_, ending)) = name.rsplit_once(".tfvars") else { return false };
    let ending: Vec<&str> = words(ending).filter(|word| *word != "json").collect();
    matches!(&ending[..], [word] if is_among(word, &SAMPLE_WORDS) || is_among(word, &TEMPLATE_ENDINGS))
}

/// `examples` is a folder of samples, but `email-templates.tfvars` and `example.com.tfvars` are not samples.
fn has_a_sample_word(name: &str) -> bool {
    let is_a_domain = || EXAMPLE_DOMAINS.iter().any(|domain| name.contains(domain));
    let is_the_plural = name.strip_suffix('s').is_some_and(|word| SAMPLE_WORDS.contains(&word));
    is_the_plural || (words(name).any(|word| is_among(word, &SAMPLE_WORDS)) && !is_a_domain())
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_among(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_told_by_its_name_or_by_its_way_from_the_root() {
        let is_one = |path: &str| is_a_sample(Path::new(path), Path::new("/examples/app"));
        for name in [
            "example.tfvars",
            "terraform.tfvars.example",
            "a.tfvars.json.tpl",
            "a.tfvars-SAMPLE",
            "sample-env/a.tfvars",
        ] {
            assert!(is_one(&format!("/examples/app/{name}")), "{name}");
        }
        for name in [
            "prod.tfvars",
            "env/sampler.tfvars",
            "email-templates.tfvars",
            "example.com.tfvars",
            "dist.tfvars",
            "a.tfvars.json",
        ] {
            assert!(!is_one(&format!("/examples/app/{name}")), "{name}");
        }
        assert!(is_one("/examples/samples/prod.tfvars") && !is_one("/examples/env/prod.tfvars"));
        assert!(!is_renamed_var_file("terraform.tfvars.bak"));
    }
}
