//! Damaged copies of real files, for the scanner and the readers. `FUZZ_ROUNDS=1000000` tries more than the quick slice.

use super::{Attribute, Document, Expr, ExprKind, outline_only};
use super::{parse_body, parse_expr, parse_json_config, parse_json_variables, parse_template};
use crate::base::address::quote;
use crate::base::source::{BYTE_ORDER_MARK, FileId};
use crate::eval::constant;
use crate::model::module::meta_reference;
use crate::model::references::dotted_words;
use crate::model::state::State;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use std::process::Command;

/// What the damage inserts.
const PIECES: &[&str] = &[
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "\"",
    "${",
    "%{",
    "~",
    "$${",
    "<<E\n",
    "<<-E\n",
    "\nE\n",
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "for ",
    " in ",
    "if ",
    "%{ if x }",
    "%{ else }",
    "%{ endif }",
    "%{ for x in y }",
    "%{ endfor }",
    "x",
    "é",
    "\u{a0}",
    "\u{feff}",
    "1",
    "1e3",
    "0.5",
    ".",
    ".*",
    "[*]",
    "*",
    ",",
    ":",
    "::",
    "?",
    "=",
    "==",
    "!",
    "-",
    "&&",
    "=>",
    "...",
    "\\",
    "\\u00",
    "#",
    "//",
    "/*",
    "*/",
    "/**/",
    "null",
    "dynamic \"d\" {",
    "&a ",
    "*a",
    "- ",
    "<<: ",
];

fn runner() -> TestRunner {
    let cases = std::env::var("FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    TestRunner::new(Config { cases, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })
}

fn samples(pattern: &str) -> Vec<String> {
    let tests = glob::Pattern::escape(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"));
    let texts =
        glob::glob(&format!("{tests}/{pattern}")).unwrap().map(|path| std::fs::read_to_string(path.unwrap()).unwrap());
    texts.filter(|text| !text.is_empty()).collect()
}

/// Single blocks of the cases, and each of the evaluator's expressions as an argument.
fn configurations() -> Vec<String> {
    let files = samples("cases/**/*.tf");
    let expressions = samples("evaluator/expressions.txt").concat();
    let blocks = files.iter().flat_map(|file| file.split_inclusive("\n}\n")).map(str::to_owned);
    blocks.chain(expressions.lines().map(|line| format!("a = {}\n", line.replace('⏎', "\n")))).collect()
}

/// One of the samples with up to three edits. Each drops up to two characters, and may insert a piece.
fn damaged(samples: Vec<String>) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..3usize, prop::option::weighted(0.8, select(PIECES))), 1..4);
    (any::<Index>(), edits).prop_map(move |(sample, edits)| {
        let mut letters: Vec<char> = sample.get(&samples).chars().collect();
        for (at, dropped, piece) in edits {
            let start = at.index(letters.len() + 1);
            letters.splice(start..(start + dropped).min(letters.len()), piece.unwrap_or_default().chars());
        }
        letters.into_iter().collect()
    })
}

#[test]
fn whatever_passes_the_check_is_built_with_true_spans() {
    let test = |text: String| {
        let document = Document::new(FileId(0), text.clone().into());
        let outline = outline_only(&document, |_| true);
        let only_checked = outline_only(&document, |_| false);
        prop_assert_eq!(outline.as_ref().err(), only_checked.as_ref().err());
        let Ok(body) = outline else { return Ok(()) };

        let mut attributes = Vec::new();
        body.walk(&mut |blocks, attribute| {
            let is_in_dynamic = blocks.iter().any(|block| block.kind == "dynamic");
            attributes.push((attribute, is_in_dynamic));
        });
        for (attribute, is_in_dynamic) in attributes {
            let value = attribute.value();
            prop_assert_eq!(document.fault(), None);
            prop_assert_eq!(attribute.text(), text.get(value.span.range()));
            searches_of_the_text_miss_no_reference(attribute)?;
            // Parsed alone, a value would lose the iterators of the blocks around it.
            if !is_in_dynamic {
                each_span_parses_to_its_node(value, &text)?;
            }
        }
        Ok(())
    };
    runner().run(&damaged(configurations()), test).unwrap();
}

fn searches_of_the_text_miss_no_reference(attribute: &Attribute) -> TestCaseResult {
    let value = attribute.value();
    if value.any(&|node| matches!(node.kind, ExprKind::Attr(..))) {
        prop_assert!(attribute.may_refer());
    }
    let found: Option<Vec<_>> = dotted_words(attribute.text().unwrap()).collect();
    if let Some(found) = found {
        let is_missed = |node: &Expr| meta_reference(node).is_some_and(|pair| !found.contains(&pair));
        prop_assert!(!value.any(&is_missed));
    }
    Ok(())
}

fn each_span_parses_to_its_node(value: &Expr, text: &str) -> TestCaseResult {
    let mut nodes = Vec::new();
    value.walk(&mut |ancestors, node| {
        nodes.push((node, loop_variables(ancestors, node)));
        true
    });
    for (node, variables) in nodes {
        let written = &text[node.span.range()];
        if !can_stand_alone(node, written) {
            continue;
        }
        // A loop around the text binds each variable again. A heredoc needs the line end.
        let mut wrapped = format!("{written}\n");
        for variable in &variables {
            wrapped = format!("[for {variable} in [] : {wrapped}]");
        }
        let mut again = parse_expr(&wrapped).unwrap();
        for _ in &variables {
            let ExprKind::For(wrapper) = again.kind else { panic!("{wrapped}") };
            again = wrapper.value;
        }
        prop_assert_eq!(&again, node);
    }
    Ok(())
}

/// The names that the `for` loops around `node` bind there.
fn loop_variables<'a>(ancestors: &[&'a Expr], node: &Expr) -> Vec<&'a str> {
    let mut variables = Vec::new();
    for ancestor in ancestors {
        if let ExprKind::For(body) = &ancestor.kind
            && !body.collection.span.contains(node.span)
        {
            variables.extend(body.key_var.as_deref());
            variables.push(&body.value_var);
        }
    }
    variables
}

fn can_stand_alone(node: &Expr, written: &str) -> bool {
    let follows_splat = node.origin().kind == ExprKind::Element;
    let is_bare_key = matches!(node.kind, ExprKind::String(_)) && !written.starts_with(['"', '<']);
    let is_dotted_index = written.starts_with('.');
    let is_directive = written.starts_with("%{");
    !(follows_splat || is_bare_key || is_dotted_index || is_directive)
}

#[test]
fn a_damaged_document_gives_a_value_or_an_error() {
    let state = r#"{"version": 4, "resources": [{"module": "module.a[\"k\"]", "mode": "data", "type": "t", "name": "n", "instances": [{"index_key": 0, "attributes": {"a": {"value": [1], "type": ["list", "number"]}}, "sensitive_attributes": [[{"value": "a"}]]}]}]}"#;
    let documents = ["**/*.json", "**/*.y*ml", "**/*.csv", "**/*.t*pl"].map(samples).concat();
    let test = |text: String| {
        let errors =
            [parse_json_config(FileId(0), &text).err(), parse_json_variables(&text).err(), parse_template(&text).err()];
        for error in errors.iter().flatten() {
            prop_assert!(text.is_char_boundary(error.offset));
            prop_assert!(!error.message.contains("the parser cannot"));
        }
        prop_assert!(State::parse(text.as_bytes()).err().is_none_or(|error| error.contains("show -json")));
        decoders_give_sound_values(&text)
    };
    runner().run(&damaged([documents, vec![state.to_owned(); 5]].concat()), test).unwrap();
}

/// Only valid JSON has a value, and whatever a decoder gives survives a trip through JSON.
fn decoders_give_sound_values(text: &str) -> TestCaseResult {
    let known = |expr: String| Some(constant(&parse_expr(&expr).unwrap())).filter(|value| value.as_unknown().is_none());
    let quoted = quote(text);
    if known(format!("jsondecode({quoted})")).is_some() {
        let json = text.trim_start_matches(BYTE_ORDER_MARK);
        prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok());
    }
    for decoder in ["jsondecode", "yamldecode", "csvdecode"] {
        let encoded = format!("jsonencode({decoder}({quoted}))");
        if let Some(once) = known(encoded.clone()) {
            prop_assert_eq!(known(format!("jsonencode(jsondecode({encoded}))")), Some(once));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs terraform or tofu"]
fn every_file_that_the_engine_reads_is_read() {
    let mut runner = runner();
    let texts = damaged(configurations());
    let folder = tempfile::tempdir().unwrap();
    let texts = (0..runner.config().cases).map(|_| texts.new_tree(&mut runner).unwrap().current());
    let refused: Vec<String> = texts.filter(|text| parse_body(FileId(0), text).is_err()).collect();
    assert!(!refused.is_empty());
    let mut valid = Vec::new();
    for batch in refused.chunks(500) {
        let names: Vec<String> = (0..batch.len()).map(|number| format!("file-{number}.tf")).collect();
        for (name, text) in names.iter().zip(batch) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut engine = Command::new(std::env::var("TERRAFORM").unwrap_or("terraform".into()));
        let output = engine
            .args(["fmt", "-check", "-no-color"])
            .args(&names)
            .current_dir(&folder)
            .env("CHECKPOINT_DISABLE", "1");
        let complaints = String::from_utf8_lossy(&output.output().unwrap().stderr).into_owned();
        for (name, text) in names.iter().zip(batch) {
            if !complaints.contains(name) {
                valid.push(text);
            }
        }
    }
    valid.sort_by_key(|text| text.len());
    assert!(valid.is_empty(), "{} of {} are valid: {:#?}", valid.len(), refused.len(), &valid[..valid.len().min(30)]);
}
