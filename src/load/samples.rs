//! Variable files that only show what a real one looks like.

use std::path::Path;

const SAMPLE_WORDS: [&str; 3] = ["example", "sample", "template"];

/// These make a sample only after `.tfvars`, as in `terraform.tfvars.tpl`.
const TEMPLATE_ENDINGS: [&str; 10] = ["tpl", "tmpl", "tftpl", "dist", "default", "in", "j2", "jinja", "jinja2", "erb"];

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// `examples` is a folder of samples, but `email-templates.tfvars` and `example.com.tfvars` are none.
fn has_a_sample_word(name: &str) -> bool {
    let is_a_domain = [".com", ".org", ".net"].iter().any(|ending| name.contains(&format!("example{ending}")));
    let is_the_plural = name.strip_suffix('s').is_some_and(|word| SAMPLE_WORDS.contains(&word));
    is_the_plural || (!is_a_domain && words(name).any(|word| SAMPLE_WORDS.contains(&word.as_str())))
}

/// Whether this is a variable file under an ending that the engine does not read, such as `terraform.tfvars.example`.
pub fn is_renamed_var_file(name: &str) -> bool {
    let Some((_, ending)) = name.rsplit_once(".tfvars") else { return false };
    let ending: Vec<String> = words(ending).filter(|word| word != "json").collect();
    matches!(&ending[..], [word] if SAMPLE_WORDS.contains(&word.as_str()) || TEMPLATE_ENDINGS.contains(&word.as_str()))
}

/// By its name, or by a folder on the way to it from the root. The engine reads an automatic file whatever it is called.
pub fn is_a_sample(file: &Path, root: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut own_steps = file.ancestors().take_while(|step| !root.starts_with(step)).filter_map(Path::file_name);
    is_renamed_var_file(&name) || own_steps.any(|step| has_a_sample_word(&step.to_string_lossy()))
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
