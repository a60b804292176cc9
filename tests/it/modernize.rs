//! The codemods that are off by default: how they are chosen, and the code that no new engine can load.

use crate::support::{Project, Root};

fn locals(value: &str) -> String {
    format!("locals {{\n  a = {value}\n}}\n")
}

#[track_caller]
fn fixed(codemod: &str, text: &str) -> String {
    let project = Project::new(&[("main.tf", text)]);
    project.run(&["fix", "--only", codemod]).exits(0);
    project.read("main.tf")
}

#[track_caller]
fn assert_rewrites(codemod: &str, pairs: &[(&str, &str)]) {
    for (old, new) in pairs {
        assert_eq!(fixed(codemod, &locals(old)), locals(new));
    }
}

const MIXED: &str =
    "locals {\n  Unused = \"${var.a.0}\"\n}\n\nresource \"terraform_data\" \"My-Box\" {\n  input = \"${var.a.0}\"\n}\n";

fn codemods_at_work(project: &Project, args: &[&str]) -> String {
    let mut names: Vec<String> =
        project.findings(args).iter().map(|own| own["codemod"].as_str().unwrap().into()).collect();
    names.sort();
    names.dedup();
    names.join(" ")
}

#[test]
fn they_run_only_when_they_or_their_group_are_named() {
    let project = Project::new(&[("main.tf", MIXED)]);
    for (args, expected) in [
        (&[][..], ""),
        (&["--enable", "legacy-index"], "legacy-index"),
        (&["--enable", "legacy-syntax"], "legacy-index unwrap-interpolation"),
        (&["--only", "legacy-syntax", "--skip", "legacy-index"], "unwrap-interpolation"),
        (&["--only", "all", "--skip", "legacy-syntax"], "snake-case-names unused-locals"),
        (&["--only", "unused-locals", "--enable", "snake-case-names"], "snake-case-names unused-locals"),
    ] {
        assert_eq!(codemods_at_work(&project, args), expected, "{args:?}");
    }
    project.run(&["check", "--enable", "legacy-sintax"]).exits(2).says("did you mean `legacy-syntax`?");
}

#[test]
fn a_group_can_stand_in_the_config_and_in_an_ignore_comment() {
    let project =
        Project::new(&[("main.tf", MIXED), (".tfcodemod.toml", "enable = [\"all\"]\nskip = [\"legacy-syntax\"]")]);
    assert_eq!(codemods_at_work(&project, &[]), "snake-case-names unused-locals");
    assert_eq!(
        codemods_at_work(&project, &["--enable", "legacy-index"]),
        "legacy-index snake-case-names unused-locals"
    );

    project.replace("main.tf", "resource", "# tfcodemod:ignore legacy-syntax\nresource");
    assert_eq!(codemods_at_work(&project, &["--only", "all"]), "snake-case-names unused-locals");
}

#[test]
fn list_and_map_keep_their_types() {
    assert_rewrites(
        "legacy-functions",
        &[
            ("list(var.a, 1)", "tolist([var.a, 1])"),
            ("list(var.a...)", "tolist(var.a)"),
            ("list()", "tolist([])"),
            ("map()", "tomap({})"),
            ("list(list(1))", "tolist([tolist([1])])"),
            (r#"map("Name", 1, "a b", 2, var.key, 3)"#, r#"tomap({ Name = 1, "a b" = 2, (var.key) = 3 })"#),
            (r#"map("for", 1, "a-${var.b}", 2)"#, r#"tomap({ "for" = 1, "a-${var.b}" = 2 })"#),
            ("map(\n    \"a\", 1, # one\n    \"bc\", 2,\n  )", "tomap({\n    a  = 1 # one\n    bc = 2\n  })"),
            ("map(\"a\", 1,\n  \"bc\", 2)", "tomap({\n    a  = 1\n    bc = 2\n  })"),
            ("convert(var.a, list(string))", "convert(var.a, list(string))"),
        ],
    );
}

#[test]
fn a_literal_is_enough_where_no_type_shows() {
    assert_rewrites(
        "legacy-functions",
        &[
            (r#"join("", list("a", "b-${var.c}"))"#, r#"join("", ["a", "b-${var.c}"])"#),
            (r#"jsonencode(list("a", 1))"#, r#"jsonencode(tolist(["a", 1]))"#),
            ("compact(concat(var.a, list(var.b)))", "compact(concat(var.a, [var.b]))"),
            ("concat(var.a, list(var.b))", "concat(var.a, tolist([var.b]))"),
        ],
    );
    let tags = |kind: &str, tags: &str| format!("resource \"{kind}\" \"a\" {{\n  tags = merge(var.tags, {tags})\n}}\n");
    let old = r#"map("Name", var.name)"#;
    assert_eq!(fixed("legacy-functions", &tags("aws_vpc", old)), tags("aws_vpc", "{ Name = var.name }"));
    let untyped = "kubernetes_manifest";
    assert_eq!(fixed("legacy-functions", &tags(untyped, old)), tags(untyped, "tomap({ Name = var.name })"));
}

#[test]
fn a_call_that_is_wrong_or_may_be_meant_to_fail_stays() {
    for (value, code) in [
        (r#"map("a")"#, "not-valid"),
        (r#"map("a", 1, "a", 2)"#, "not-valid"),
        ("map(var.pairs...)", "not-valid"),
        ("try(list(1), 2)", "value-would-change"),
        ("var.on ? list(\"a\") : [1]", "value-would-change"),
    ] {
        let project = Project::new(&[("main.tf", &locals(value))]);
        assert_eq!(project.codes(&["--only", "legacy-functions"]), [format!("{code} local.a")]);
    }
    let project = Project::new(&[("main.tf", &locals("try(list(1), 2)")), (".terraform-version", "0.13.7")]);
    assert_eq!(project.codes(&["--only", "legacy-functions"]), ["rewritten local.a"]);
}

const QUOTED: &str = r#"variable "name" {
  type    = "string"
  default = 1
}

variable "items" {
  type    = "list"
  default = [{ size = 1 }]
}

variable "sizes" {
  type    = "map"
  default = { a = 1 }
}
"#;

#[test]
fn types_lose_their_quotes() {
    let expected =
        QUOTED.replace("\"string\"", "string").replace("\"list\"", "list(any)").replace("\"map\"", "map(any)");
    assert_eq!(fixed("legacy-quotes", QUOTED), expected);
    let ignoring =
        |list: &str| format!("resource \"a\" \"b\" {{\n  lifecycle {{\n    ignore_changes = {list}\n  }}\n}}\n");
    assert_eq!(fixed("legacy-quotes", &ignoring("[\"*\"]")), ignoring("all"));
    assert_eq!(fixed("legacy-syntax", &ignoring(r#"["a.0.b", "tags.%"]"#)), ignoring(r#"[a[0].b, "tags.%"]"#));
}

#[test]
#[ignore = "needs Terraform 0.13 as terraform-0.13"]
fn with_an_old_engine_a_type_means_the_same_without_its_quotes() {
    let project = Project::new(&[("main.tf", QUOTED)]);
    let values = || Root::at(&project, ".", &[]).value_for_an_old_engine("[var.name, var.items, var.sizes]");
    let before = values();
    assert_eq!(before.to_string(), r#"["1",[{"size":1}],{"a":1}]"#);
    project.run(&["fix", "--only", "legacy-quotes"]).exits(0).says("3 expressions");
    assert_eq!(values(), before);
}

#[test]
fn old_syntax_stands_in_the_way_unless_the_same_run_replaces_it() {
    let project = Project::new(&[("main.tf", crate::support::USERS), ("old.tf", QUOTED)]);
    project.run(&["check"]).exits(1).says("[engine-too-old]").says("--only legacy-syntax");
    project.run(&["fix", "--enable", "legacy-syntax"]).exits(0).says("[converted]");
}

#[test]
fn nothing_is_rewritten_for_terraform_0_11() {
    let project = Project::new(&[("main.tf", &locals("\"${var.a.0}\""))]);
    let codes = project.codes(&["--only", "legacy-syntax", "--terraform-version", "0.11"]);
    assert_eq!(codes, ["engine-too-old local.a", "engine-too-old local.a"]);
}

#[test]
fn a_lookup_in_an_old_list_still_fails_in_a_branch() {
    let branch = |list: &str| locals(&format!(r#"var.a ? 1 : lookup({list}, 0)"#));
    let version = "terraform {\n  required_version = \"< 0.15\"\n}\n";
    let old = format!("{version}{}", branch("list(var.b)"));
    assert_eq!(fixed("legacy-syntax", &old), format!("{version}{}", branch("tolist([var.b])")));
}

#[test]
fn an_unwrapped_value_does_not_run_into_its_neighbours() {
    assert_rewrites(
        "legacy-syntax",
        &[
            (r#""${var.a}"-1"#, "(var.a)-1"),
            (r#"[for x in"${var.a}":"${x}"if x]"#, "[for x in(var.a):(x)if x]"),
            (r#"{ "${"a"}" = 1 }"#, r#"{ "a" = 1 }"#),
            (r#""${-1}".*"#, "(-1)[*]"),
            (r#""${var.a.*.b}"[0]"#, "(var.a[*].b)[0]"),
            (r#"lookup("${"${var.a ? var.b : var.c}"}", "k")"#, r#"(var.a ? var.b : var.c)["k"]"#),
        ],
    );
}

#[test]
fn a_local_stays_for_a_query_for_json_and_for_a_comment_to_tflint() {
    let excused = "locals {\n  # tflint-ignore: terraform_unused_declarations\n  b = 1\n}\n";
    assert_eq!(fixed("unused-locals", excused), excused);
    for reader in [
        ("a.tfquery.hcl", "list \"a\" \"b\" {\n  limit = local.a\n}\n"),
        ("a.tf.json", r#"{"output": {"b": {"value": "${local. \u0061}"}}}"#),
    ] {
        let project = Project::new(&[("main.tf", &locals("1")), reader]);
        project.run(&["check", "--only", "unused-locals"]).exits(0);
    }
}

#[test]
fn removing_locals_leaves_no_stray_lines() {
    let output = "output \"a\" {\n  value = local.a\n}\n";
    for (old, new) in [
        ("locals {\n  b = 1\n\n  a = 2\n}\n\n", "locals {\n  a = 2\n}\n\n"),
        ("locals {\n  a = 2\n\n  b = 1\n\n  c = 1\n}\n\n", "locals {\n  a = 2\n}\n\n"),
        ("locals {\n  a     = 2\n  wider = 1\n}\n\n", "locals {\n  a = 2\n}\n\n"),
        ("locals {\n  # B\n  b = 1\n  a = 2\n}\n", "locals {\n  # B\n\n  a = 2\n}\n"),
        ("locals {\n  b = 1 # B\n  a = 2\n}\n", "locals {\n  # B\n\n  a = 2\n}\n"),
        ("locals {\n  b = [\n    1, # B\n  ]\n  a = 2\n}\n", "locals {\n  # B\n\n  a = 2\n}\n"),
        ("locals {\n  /* B */ b = 1\n  c = 1\n  a = 2\n}\n", "locals {\n  /* B */\n\n  a = 2\n}\n"),
        ("locals { b = 1 }\n\nlocals { a = 2 }\n\n", "locals { a = 2 }\n\n"),
        (
            "\u{feff}locals {\r\n  b = 1\r\n}\r\n\r\nlocals {\r\n  a = 2\r\n}\r\n",
            "\u{feff}locals {\r\n  a = 2\r\n}\r\n",
        ),
    ] {
        assert_eq!(fixed("unused-locals", &format!("{old}{output}")), format!("{new}{output}"));
    }
}

#[cfg(unix)]
#[test]
fn a_linked_local_goes_only_if_no_folder_reads_it() {
    let shared = "locals {\n  a = local.b\n  b = 1\n  c = 2\n}\n";
    let project =
        Project::new(&[("dev/shared.tf", shared), ("prod/main.tf", "output \"a\" {\n  value = local.a\n}\n")]);
    project.link("prod/shared.tf", "../dev/shared.tf");
    project.run(&["fix", "--only", "unused-locals"]).exits(0).says("0 left alone");
    assert_eq!(project.read("dev/shared.tf"), "locals {\n  a = local.b\n  b = 1\n}\n");
}
