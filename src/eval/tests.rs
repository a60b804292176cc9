//! The evaluator against the engine. `expressions.txt` holds one expression per line.

use super::functions::ONLY_IN_OPENTOFU;
use super::{Files, Interpreter, Scope, Work};
use crate::eval::value::{Evaluated, Marks};
use crate::files::RealDisk;
use crate::load::TrackedFiles;
use crate::syntax::{Expr, parse_expr};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

struct Fixtures(PathBuf, TrackedFiles<'static>);

impl Scope for Fixtures {
    fn named(&self, _: &Expr) -> Option<Evaluated> {
        None
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        Some((&self.1, &self.0))
    }

    fn working_dir(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/evaluator")
}

fn expressions() -> Vec<String> {
    let text = std::fs::read_to_string(fixtures().join("expressions.txt")).unwrap();
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect()
}

/// Our result: the value as JSON and whether it is sensitive as a whole, or `error`. Returns `None` if it is unknown.
fn ours(expression: &str) -> Option<String> {
    let (scope, work) = (Fixtures(fixtures(), TrackedFiles::over(&RealDisk, &fixtures())), Work::new(usize::MAX));
    let evaluate = |text: &str| Interpreter::new(&scope, &work).eval(&parse_expr(&text.replace('⏎', "\n")).unwrap());
    let Ok(value) = evaluate(expression) else { return Some("error".to_owned()) };
    let json = evaluate(&format!("jsonencode({expression})")).unwrap();
    Some(format!("{}{}", json.as_str()?, if value.marks.contains(Marks::SENSITIVE) { " (sensitive)" } else { "" }))
}

#[test]
fn gives_the_values_that_the_engine_confirmed() {
    let rows = expressions()
        .into_iter()
        .map(|expression| format!("{expression}\n    {}\n", ours(&expression).unwrap_or("unknown".into())));
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("evaluator", rows.collect::<String>());
    });
}

#[test]
#[ignore = "needs terraform or tofu"]
fn agrees_with_the_engine_on_every_expression() {
    let known: Vec<(String, String)> =
        expressions().into_iter().filter_map(|text| Some((text.clone(), ours(&text)?))).collect();
    let locals = known.iter().enumerate().map(|(index, (expression, _))| {
        let e = expression.replace('⏎', "\n");
        format!("e{index} = try(\"${{nonsensitive(sensitive(jsonencode({e})))}}${{issensitive({e}) ? \" (sensitive)\" : \"\"}}\", \"error\")\n")
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.tf"), format!("locals {{\n{}}}\n", locals.collect::<String>())).unwrap();
    for name in
        TrackedFiles::over(&RealDisk, &fixtures()).list(&fixtures(), None, &[&fixtures()], &|_| Ok(true)).unwrap()
    {
        std::fs::create_dir_all(folder.path().join(&name).parent().unwrap()).unwrap();
        std::fs::copy(fixtures().join(&name), folder.path().join(&name)).unwrap();
    }
    let engine = std::env::var("TERRAFORM").unwrap_or("terraform".into());
    let version = Command::new(&engine).arg("version").env("CHECKPOINT_DISABLE", "1").output().unwrap().stdout;
    let is_opentofu = String::from_utf8(version).unwrap().contains("OpenTofu");
    let mut console = Command::new(engine)
        .arg("console")
        .current_dir(&folder)
        .env("CHECKPOINT_DISABLE", "1")
        .env_remove("TF_CLI_CONFIG_FILE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let names: Vec<String> = (0..known.len()).map(|index| format!("local.e{index}")).collect();
    writeln!(
        console.stdin.take().unwrap(),
        "nonsensitive(sensitive(base64encode(jsonencode([{}]))))",
        names.join(", ")
    )
    .unwrap();
    let printed = String::from_utf8(console.wait_with_output().unwrap().stdout).unwrap();
    let json = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, printed.trim().trim_matches('"')).unwrap();
    let theirs: Vec<String> = serde_json::from_slice(&json).unwrap();
    assert_eq!(theirs.len(), known.len());
    let lacks_a_function =
        |expression: &str| !is_opentofu && ONLY_IN_OPENTOFU.iter().any(|name| expression.starts_with(name));
    // Engines differ in how far a mark spreads, and we take the widest.
    let differences: Vec<String> = known
        .iter()
        .zip(&theirs)
        .filter(|((expression, _), theirs)| !(lacks_a_function(expression) && *theirs == "error"))
        .filter(|((_, ours), theirs)| ours != *theirs && ours.strip_suffix(" (sensitive)") != Some(theirs))
        .map(|((expression, ours), theirs)| format!("{expression}\n    ours:   {ours}\n    engine: {theirs}"))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
