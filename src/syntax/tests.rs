//! Labels, JSON and quoting. The workarounds for hcl-edit have tests of their own.

use super::{Block, Body, parse_body, parse_expr, parse_json_config};
use crate::base::source::FileId;
use proptest::prelude::*;

pub(super) fn body(text: &str) -> Body {
    parse_body(FileId(0), text).unwrap_or_else(|error| panic!("{error:?} in {text:?}"))
}

#[test]
fn a_label_span_leaves_out_the_quotes() {
    let text =
        "\u{feff}resource \"é\" /* \"x\" { */ bare {\n  dynamic \"a\\\"b\" {}\n}\ncheck \"\" { a = 1 }\nlocals {}\n";
    let labels = |block: &Block| -> Vec<&str> {
        (0..3).filter_map(|position| block.label_span(position)).map(|span| &text[span.range()]).collect()
    };
    let file = body(text);
    assert_eq!(labels(&file.blocks[0]), ["é", "bare"]);
    assert_eq!(labels(&file.blocks[0].body.blocks[0]), ["a\\\"b"]);
    assert_eq!(labels(&file.blocks[1]), [""]);
    assert!(labels(&file.blocks[2]).is_empty());

    let json = parse_json_config(FileId(0), r#"{"module": {"a": {}}}"#).unwrap();
    assert_eq!(json.blocks[0].label_span(0), None);
}

#[test]
fn json_gives_the_same_tree() {
    let json = r#"{"resource": {"a": {"b": {"//": "note", "count": "${length(var.x)}", "depends_on": ["c.d[0]"], "n": [1, "$${x}"]}}}}"#;
    let native =
        "resource \"a\" \"b\" {\n count = \"${length(var.x)}\"\n depends_on = [c.d[0]]\n n = [1, \"$${x}\"]\n}\n";
    assert_eq!(parse_json_config(FileId(0), json).unwrap(), body(native));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_quoted_key_reads_back_as_it_was(key in r#"[a$%{}"\\\n\r\t\x00\u{a0}\u{200b}日😀]{0,12}"#) {
        let parsed = parse_expr(&crate::base::address::quote(&key)).unwrap();
        prop_assert_eq!(parsed.string(), Some(key.as_str()));
    }
}
