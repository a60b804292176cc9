use super::*;
use crate::base::source::{FileId, SourceFile, Sources, Span};
use std::sync::Arc;

/// Applies the edits that `plan` makes from the spans of some snippets.
fn edited(text: &str, plan: impl Fn(&dyn Fn(&str) -> Span) -> Vec<Edit>) -> Result<String, OverlapError> {
    let file = Arc::new(SourceFile::new(FileId(0), "main.tf".into(), Vec::new(), text.to_owned().into()));
    let mut sources = Sources::default();
    sources.insert(&file);
    let edits =
        plan(&|snippet| text.find(snippet).map(|start| Span::new(file.id, start..start + snippet.len())).unwrap());
    EditSet::new(&sources, &edits).apply(&file, text.match_indices("\n}").map(|(at, _)| at + 2))
}

#[test]
fn a_copy_carries_the_edits_inside_it() {
    let result = edited("a = f(x[i])\nb = y\n", |at| {
        vec![
            Edit::new(at("f(x[i])"), Text::from("g(").then(at("x[i]")).then(")")),
            Edit::new(at("i"), "k"),
            Edit::new(at("y"), at("x[i]")),
        ]
    });
    assert_eq!(result.unwrap(), "a = g(x[k])\nb = x[k]\n");
}

#[test]
fn edits_that_overlap_or_copy_each_other_are_refused() {
    assert_eq!(
        edited("a = x + y + z\n", |at| vec![Edit::new(at("x + y"), "1"), Edit::new(at("y + z"), "2")]),
        Err(OverlapError)
    );
    assert_eq!(
        edited("a = [x, y]\n", |at| vec![Edit::new(at("x"), at("y")), Edit::new(at("y"), at("x"))]),
        Err(OverlapError)
    );
}

#[test]
fn an_aligned_group_is_aligned_again_with_its_comments() {
    let result = edited("b {\n  count = 1  # one\n  input = 22 # two\n\n  far   = 3\n}\n", |at| {
        vec![Edit::new(at("count = 1"), "for_each = toset(x)")]
    });
    assert_eq!(result.unwrap(), "b {\n  for_each = toset(x) # one\n  input    = 22       # two\n\n  far   = 3\n}\n");
}

#[test]
fn a_group_that_was_not_aligned_is_left_as_it_was() {
    assert_eq!(
        edited("b {\n  count = 1\n  a = 2\n}\n", |at| vec![Edit::new(at("count"), "for_each")]).unwrap(),
        "b {\n  for_each = 1\n  a = 2\n}\n"
    );
}

#[test]
fn groups_that_an_edit_joins_are_aligned_as_one() {
    let result = edited("a = 1\nbb = f(\n  x\n)\nccc = 3\n", |at| vec![Edit::new(at("f(\n  x\n)"), at("x"))]);
    assert_eq!(result.unwrap(), "a   = 1\nbb  = x\nccc = 3\n");
}

#[test]
fn comments_in_replaced_text_are_kept_with_the_line_ends_of_the_file() {
    let result = edited("b {\r\n  a = f( # why\r\n    /* how */ x\r\n  )\r\n}\r\n", |at| {
        vec![Edit::new(at("f( # why\r\n    /* how */ x\r\n  )"), at("x"))]
    });
    assert_eq!(result.unwrap(), "b {\r\n  # why\r\n  a = /* how */ x\r\n}\r\n");
}

#[test]
fn a_copy_repeats_no_comment() {
    let list = "[ /* a */ x, # b\n  # c\n  y /* d */, not/* e */z, \"# f\" // g\n]";
    let bare = "[x,\n  y, not z, \"# f\"\n]";
    let result = edited(&format!("a  =  -{list}\n\nb  =  w\n"), |at| {
        vec![
            Edit::new(at(&format!("-{list}")), Text::from("f(").then(at(list)).then(", ").then(at(list)).then(")")),
            Edit::new(at("w"), at(list)),
        ]
    });
    assert_eq!(result.unwrap(), format!("a  =  f({list}, {bare})\n\nb  =  {bare}\n"));
}

#[test]
fn a_long_index_gets_no_comma_whatever_stands_before_it() {
    let index = format!("[{}]", "k".repeat(120));
    for (before, expected) in [
        ("a = x /* why */ [0]\n", format!("a = x /* why */ {index}\n")),
        ("a = (x\n  [0])\n", format!("a = (x\n  [\n    {}\n  ])\n", "k".repeat(120))),
    ] {
        assert_eq!(edited(before, |at| vec![Edit::new(at("[0]"), index.as_str())]).unwrap(), expected);
    }
}
