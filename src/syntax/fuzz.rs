//! Damaged copies of real files, for the scanner and the readers. `FUZZ_ROUNDS=1000000` tries more than the quick slice.

use super::*;
use crate::eval::constant;
use crate::model::state::State;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::process::Command;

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
    let (files, expressions) = (samples("cases/**/*.tf"), samples("evaluator/expressions.txt").concat());
    let blocks = files.iter().flat_map(|file| file.split_inclusive("\n}\n")).map(str::to_owned);
    blocks.chain(expressions.lines().map(|line| format!("a = {}\n", line.replace('⏎', "\n")))).collect()
}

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

fn spans(expr: &Expr) -> Vec<Span> {
    let mut spans = Vec::new();
    expr.walk(&mut |_, node| {
        spans.push(node.span);
        true
    });
    spans
}

#[test]
fn the_parser_reads_all_that_passes_the_check_and_agrees_on_the_common_forms() {
    let test = |text: String| {
        let document = Document::new(FileId(0), text.clone().into());
        let (body, bare) = (outline(&document), outline_only(&document, |_| false));
        prop_assert_eq!(body.as_ref().err(), bare.as_ref().err());
        let mut attributes = Vec::new();
        body.iter().for_each(|body| body.walk(&mut |nested, attribute| attributes.push((nested.to_vec(), attribute))));
        for (nested, attribute) in attributes {
            let (value, span) = (attribute.value(), attribute.value().span);
            prop_assert_eq!((document.fault(), attribute.text()), (None, text.get(span.range())));
            prop_assert!(attribute.may_refer() || !value.any(&|node| matches!(node.kind, ExprKind::Attr(..))));
            let pairs: Option<Vec<_>> = crate::model::references::dotted_words(&text[span.range()]).collect();
            let is_missed = |node: &Expr| {
                crate::model::module::meta_reference(node)
                    .is_some_and(|pair| pairs.as_ref().is_some_and(|all| !all.contains(&pair)))
            };
            prop_assert!(!value.any(&is_missed));
            if nested.iter().all(|block| block.kind != "dynamic") {
                let whole = lex::with_tokens(&text, span.range(), |tokens| {
                    Lowering::new(&text, span, Vec::new()).parse(tokens, span)
                })
                .unwrap();
                prop_assert_eq!((value, spans(value)), (&whole, spans(&whole)));
                prop_assert_eq!(constant(value), constant(&whole));
            }
        }
        Ok(())
    };
    runner().run(&damaged(configurations()), test).unwrap();
}

#[test]
fn a_damaged_document_gives_a_value_or_an_error() {
    let state = r#"{"version": 4, "resources": [{"module": "module.a[\"k\"]", "mode": "data", "type": "t", "name": "n", "instances": [{"index_key": 0, "attributes": {"a": {"value": [1], "type": ["list", "number"]}}, "sensitive_attributes": [[{"value": "a"}]]}]}]}"#;
    let documents = ["**/*.json", "**/*.y*ml", "**/*.csv", "**/*.t*pl"].map(samples).concat();
    let test = |text: String| {
        let offsets =
            [parse_json_config(FileId(0), &text).err(), parse_json_variables(&text).err(), parse_template(&text).err()];
        prop_assert!(offsets.iter().flatten().all(|error| text.is_char_boundary(error.offset)));
        prop_assert!(offsets.iter().flatten().all(|error| !error.message.contains("the parser cannot")));
        prop_assert!(State::parse(text.as_bytes()).err().is_none_or(|error| error.contains("show -json")));
        for reader in ["jsondecode", "yamldecode", "csvdecode"] {
            let read = parse_expr(&format!("{reader}({})", crate::base::address::quote(&text))).unwrap();
            prop_assert_eq!(constant(&read), constant(&read));
        }
        Ok(())
    };
    runner().run(&damaged([documents, vec![state.to_owned(); 5]].concat()), test).unwrap();
}

#[test]
#[ignore = "needs terraform or tofu"]
fn every_file_that_the_engine_reads_is_read() {
    let (mut runner, texts, folder) = (runner(), damaged(configurations()), tempfile::tempdir().unwrap());
    let texts = (0..runner.config().cases).map(|_| texts.new_tree(&mut runner).unwrap().current());
    let refused: Vec<String> = texts.filter(|text| parse_body(FileId(0), text).is_err()).collect();
    assert!(!refused.is_empty());
    let mut valid = Vec::new();
    for batch in refused.chunks(500) {
        let names: Vec<String> = (0..batch.len()).map(|number| format!("file-{number}.tf")).collect();
        names.iter().zip(batch).for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let mut engine = Command::new(std::env::var("TERRAFORM").unwrap_or("terraform".into()));
        let output = engine
            .args(["fmt", "-check", "-no-color"])
            .args(&names)
            .current_dir(&folder)
            .env("CHECKPOINT_DISABLE", "1");
        let complaints = String::from_utf8_lossy(&output.output().unwrap().stderr).into_owned();
        valid.extend(names.iter().zip(batch).filter(|(name, _)| !complaints.contains(*name)).map(|(_, text)| text));
    }
    valid.sort_by_key(|text| text.len());
    assert!(valid.is_empty(), "{} of {} are valid: {:#?}", valid.len(), refused.len(), &valid[..valid.len().min(30)]);
}
