//! One test for each fault of hcl-edit that we work around.

use crate::base::source::FileId;
use crate::eval::constant;
use crate::eval::value::Value;
use crate::syntax::tests::body;
use crate::syntax::{Expr, ExprKind, parse_body, parse_expr};

fn value(text: &str) -> Value {
    constant(body(text).value("a").unwrap())
}

fn numbers(items: &[usize]) -> Value {
    Value::tuple(items.iter().map(|item| Value::from(*item)))
}

#[test]
fn the_collection_of_a_for_directive_is_visited() {
    assert!(body("a = \"%{ for x in r.a[0].ids }${x}%{ endfor }\"\n").value("a").unwrap().mentions("r"));
}

#[test]
fn an_empty_heredoc_hides_nothing() {
    assert_eq!(body("a = <<E\nE\nb = r.x[0].id\nc = <<E\nhi\nE\n").attributes.len(), 3);
}

#[test]
fn a_heredoc_line_may_start_with_the_delimiter() {
    assert_eq!(value("a = <<E\nx\nE.\nE)\nE\n"), "x\nE.\nE)\n".into());
}

#[test]
fn an_indented_heredoc_keeps_its_text() {
    assert_eq!(value("a = <<-E\nabc ${1}\n  y\nE\n"), "abc 1\n  y\n".into());
    assert_eq!(value("a = <<-E\n    x\n \n    y\nE\n"), "x\n \ny\n".into());
}

#[test]
fn escapes_count_inside_a_directive() {
    assert_eq!(value("a = \"%{ if true }a\\nb%{ endif }\"\n"), "a\nb".into());
}

#[test]
fn a_long_number_is_not_rounded() {
    assert!(value("a = 12345678901234567890123\n").as_unknown().is_some());
}

#[test]
fn an_object_key_may_repeat() {
    assert_eq!(value("a = { k = 1, k = 2 }.k\n"), 2.into());
}

#[test]
fn newlines_mean_nothing_in_a_for_or_after_a_unary_operator() {
    assert_eq!(value("a = {for v in [true] : \"k\" => v\n ? 1 : 2}.k\n"), 1.into());
    assert_eq!(value("a = [for x in true\n ? [1] : [2] : x]\n"), numbers(&[1]));
    assert_eq!(value("a = \"%{ if true &&\n true }x%{ endif }\"\n"), "x".into());
    assert_eq!(value("a = (!\n false)\n"), true.into());
    assert_eq!(value("a = [for\r\n x in [1] : x]\r\n"), numbers(&[1]));
}

#[test]
fn a_newline_ends_an_object_item_after_a_call() {
    assert_eq!(value("a = keys({\n k = length([]) > 0\n (\"j\") = 2\n})\n"), Value::tuple(["j".into(), "k".into()]));
}

#[test]
fn spans_count_a_byte_order_mark() {
    let text = "\u{feff}a = b.c\n";
    assert_eq!(&text[body(text).value("a").unwrap().span.range()], "b.c");
}

#[test]
fn rare_forms_parse() {
    assert_eq!(value("a = [5, 6].01 # a lone \r return\n"), 6.into());
    assert_eq!(value("a = 1 .*\n"), numbers(&[1]));
    assert_eq!(value("a = [5, 6]./* 7 */1e0\n"), 6.into());
    assert!(value("a = 1e400\n").as_unknown().is_some());
    assert_eq!(body("é { b = provider::x::f(1, [2]...) }").blocks.len(), 1);
}

#[test]
fn what_the_engine_refuses_is_refused() {
    for text in [
        "a = \"x\ny\"\n",
        "a = f(x) ?\n y : z\n",
        "a = x.\ny\n",
        "a = f(<<E\nx\nE)",
        "a = <<E\nx\nE",
        "a = { k }\n",
        "a = { k = 1 j = 2 }\n",
        "a = \"\\q\"\n",
    ] {
        assert!(parse_body(FileId(0), text).is_err(), "{text:?}");
    }
}

#[test]
fn nonsense_that_would_take_the_parser_hours_is_refused() {
    let opening = "x + x + (".repeat(60);
    for inside in ["", "x +", "x y", "x ? y", "[x y]", "f(,)", "x.", "[for x y]"] {
        for closing in [String::new(), ")".repeat(60)] {
            assert!(parse_body(FileId(0), &format!("a = {opening}{inside}{closing}\n")).is_err());
        }
    }
}

#[test]
fn whatever_is_within_the_limits_is_parsed_and_one_more_is_refused() {
    use crate::base::limits::{MAX_CHAINED_OPERATORS, MAX_NESTING, MAX_TRAVERSAL_STEPS};
    for (before, after, limit) in [
        ("(", ")", MAX_NESTING),
        ("[1 + ", "]", MAX_NESTING),
        ("!{ k = ", " }", MAX_NESTING / 2),
        ("x + x + (", ")", MAX_NESTING),
        ("c ? 1 : ", "", MAX_NESTING),
        ("f(x)[", "]", MAX_NESTING),
        ("\"${", "}\"", MAX_NESTING),
        ("\"%{ if c }${", "}%{ endif }\"", MAX_NESTING / 2),
        ("[for x in y : ", "]", MAX_NESTING),
        ("x || ", "", MAX_CHAINED_OPERATORS),
        ("", ".0", MAX_TRAVERSAL_STEPS),
    ] {
        let parse = move |times: usize| {
            let text = format!("a = {}x{}\n", before.repeat(times), after.repeat(times));
            let with_room = std::thread::Builder::new().stack_size(64 << 20);
            with_room.spawn(move || parse_body(FileId(0), &text).map(drop)).unwrap().join().unwrap()
        };
        assert_eq!(parse(limit), Ok(()), "{before}");
        assert!(parse(limit + 1).is_err_and(|error| error.is_past_limit), "{before}");
    }
}

#[test]
fn tokens_do_not_merge_where_the_copy_leaves_out_the_space() {
    assert_eq!(value("a = [for n in [3] : n - 1 if true]\n"), numbers(&[2]));
    assert_eq!(value("a = [for n in [3] : 4 if 1 < n]\n"), numbers(&[4]));
    assert!(matches!(parse_expr("1. 0").unwrap().kind, ExprKind::Index(..)));
}

#[test]
fn long_lists_calls_and_objects_keep_every_item_in_its_place() {
    const COUNT: usize = 3000;
    // `for` and `batch0` are ordinary variables here, and each inner list refers to the loop's variable.
    let item = |number: usize| [format!("[v, {number}]"), "for - 1".into(), "batch0".into()][number % 3].clone();
    let items: Vec<String> = (0..COUNT).map(item).collect();
    let list = items.join(", ");
    let entries: String = items.iter().map(|item| format!("k = {item}\n")).collect();
    let text = format!("[for v in y : [[{list},], f({list}...), {{\n{entries}}}]]");

    let ExprKind::For(outer) = parse_expr(&text).unwrap().kind else { panic!() };
    let ExprKind::Tuple(collections) = &outer.value.kind else { panic!() };
    assert_eq!(collections.len(), 3);
    for collection in collections {
        let values: Vec<&Expr> = match &collection.kind {
            ExprKind::Tuple(values) | ExprKind::Call { args: values, expand: true, .. } => values.iter().collect(),
            ExprKind::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
            other => panic!("{other:?}"),
        };
        let texts: Vec<&str> = values.iter().map(|value| &text[value.span.range()]).collect();
        assert_eq!(texts, items);
        assert!(!collection.any(&|node| node.kind == ExprKind::Root("v".into())));
    }
}
