//! The rules that users write.

use crate::support::{Project, Ran};

fn run(rules: &str, code: &str) -> (Ran, String) {
    let project = Project::new(&[("rules.hcl", rules), ("main.tf", code)]);
    (project.run(&["fix", "--rules", "rules.hcl", "--only", "user-rules"]), project.read("main.tf"))
}

#[track_caller]
fn assert_turns(rules: &str, old: &str, new: &str) -> Ran {
    let (ran, result) = run(rules, old);
    assert_eq!(result, new, "{}", ran.all());
    assert_eq!(run(rules, new).1, new, "a second run");
    ran.exits(0)
}

fn on_expressions(from: &str, to: &str) -> String {
    format!("rule \"mine\" {{\n  from = {from}\n  to = {to}\n}}\n")
}

fn on_arguments(from: &str, to: &str) -> String {
    format!("rule \"mine\" {{\nresource = \"box\"\nfrom {{\n{from}\n}}\nto {{\n{to}\n}}\n}}\n")
}

/// The lines are given without the first level of indentation.
fn resource(lines: &str) -> String {
    let indented: String =
        lines.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") }).collect();
    format!("resource \"box\" \"a\" {{\n{indented}}}\n")
}

#[test]
fn an_expression_rule_matches_by_structure() {
    let locals = |value: &str| format!("locals {{\n  a = {value}\n}}\n");
    for (from, to, old, new) in [
        (
            "f(A)",
            "g(A)",
            "[f(1), f(1, 2), f(x...), ff(1), \"f(1)\", (f((2)))]",
            "[g(1), f(1, 2), f(x...), ff(1), \"f(1)\", (g((2)))]",
        ),
        ("f(A, B)", "A * B", "-f(1 + 2, f(3, 4))", "-((1 + 2) * (3 * 4))"),
        ("f(A)", "A.id", "f(x.y[*].z)", "(x.y[*].z).id"),
        ("f(A)", "A", "f(f(x.y || x.z)) && x.w", "(x.y || x.z) && x.w"),
        ("f(A)", "A", "{ f(x.y) = 1 }", "{ (x.y) = 1 }"),
        ("f({ a = A, b = B })", "A - B", "f({ b = 1, \"a\" = 2 })", "2 - 1"),
        ("f({ (K) = V })", "g(K, V)", "f({ name = 1 })", "g(\"name\", 1)"),
        ("\"old\"", "\"new\"", "{ old = \"old\" }", "{ old = \"new\" }"),
        ("\"${A}-db\"", "db(A)", "[\"${var.a}-db\", \"${var.a}-web\"]", "[db(var.a), \"${var.a}-web\"]"),
        ("A[I]", "at(A, I)", "var.a.0", "at(var.a, 0)"),
        ("A.name", "name(A)", "[var.name, data.a.name, var.a.name]", "[var.name, data.a.name, name(var.a)]"),
        ("A ? B : C", "pick(A, B, C)", "\"%{if var.a}b%{else}c%{endif}\"", "\"%{if var.a}b%{else}c%{endif}\""),
        (
            "f([for x in L : V])",
            "{ for x in L : x => V }",
            "f([for n in var.l : n + 1])",
            "{ for n in var.l : n => n + 1 }",
        ),
        (
            "f(L, V)",
            "[for x in L : x + V]",
            "[for x in var.l : f(var.m, x)]",
            "[for x in var.l : [for x2 in var.m : x2 + x]]",
        ),
        ("f([for x in L : V])", "V", "f([for n in var.l : n])", "f([for n in var.l : n])"),
    ] {
        assert_turns(&on_expressions(from, to), &locals(old), &locals(new));
    }
}

#[test]
fn an_argument_rule_renames_removes_sets_and_nests() {
    for (from, to, old, new) in [
        ("a = X", "longer = X", "a = 1 # one\nb = 2", "longer = 1 # one\nb      = 2"),
        ("a = X", "b = X", "a = <<-EOT\n  text\nEOT\nc = 2", "b = <<-EOT\n  text\nEOT\nc = 2"),
        ("a = true", "b = \"on\"", "a = true\nb = \"on\"", "b = \"on\""),
        ("a = X", "", "a = 1\n\nb = 2", "b = 2"),
        ("a = X\nb = Y", "c = [X, Y]", "a = 1\nd = 3\nb = 2", "c = [1, 2]\nd = 3"),
        ("a = \"gp2\"", "a = \"gp3\"", "a = \"gp2\"", "a = \"gp3\""),
        ("", "c = 3", "a = 1 # one\n\nn {}", "a = 1 # one\nc = 3\n\nn {}"),
        ("a = X", "n {\nb = X\n}", "c = 2\na = 1", "c = 2\n\nn {\n  b = 1\n}"),
        ("a = X", "n {\nb = X\n}", "a = 1", "n {\n  b = 1\n}"),
        ("a = X", "n {\nb = X\n}", "a = 1\n\nn { c = 2 }", "n {\n  c = 2\n  b = 1\n}"),
        ("n {\nb = X\n}", "a = X", "c = 2\n\nn {\n  b = 1\n}", "c = 2\na = 1"),
        ("n {\nb = X\n}", "a = X", "n {\n  b = 1\n  c = 2\n}", "a = 1\n\nn {\n  c = 2\n}"),
        (
            "n {\na = X\n}",
            "n {\nb = X\n}",
            "n {\n  a = 1\n}\ndynamic \"n\" {\n  content {\n    a = 2\n  }\n}",
            "n {\n  b = 1\n}\ndynamic \"n\" {\n  content {\n    b = 2\n  }\n}",
        ),
    ] {
        assert_turns(&on_arguments(from, to), &resource(old), &resource(new)).says("0 left alone");
    }
    assert_turns(&on_arguments("", "a = 1"), "resource \"box\" \"a\" {}\n", &resource("a = 1"));
    assert_turns(&on_arguments("a = X", ""), "resource \"box\" \"a\" { a = 1 }\n", "resource \"box\" \"a\" {}\n");
    let others = "data \"box\" \"a\" { a = 1 }\nresource \"crate\" \"a\" { a = 1 }\n";
    assert_turns(&on_arguments("a = X", ""), others, others);
}

fn numbered(rules: impl IntoIterator<Item = String>) -> String {
    rules.into_iter().enumerate().map(|(number, rule)| rule.replace("mine", &format!("rule-{number}"))).collect()
}

#[test]
fn rules_that_add_the_same_block_share_it() {
    let names = || ('a'..='m').map(String::from);
    let rules = numbered(names().map(|name| on_arguments(&format!("{name} = X"), &format!("n {{\n{name} = X\n}}"))));
    let lines = |indentation: &str| names().map(|name| format!("{indentation}{name} = 1\n")).collect::<String>();
    let new = resource(&format!("z = 2\n\nn {{\n{}}}", lines("  ")));
    assert_turns(&rules, &resource(&format!("{}z = 2", lines(""))), &new);

    let rules = numbered([on_arguments("a = X", "c = X"), on_arguments("b = X", "c = X")]);
    assert_turns(&rules, &resource("a = 1\nb = 2"), &resource("c = 1\nb = 2")).says("`c` has another value already");
}

#[test]
fn comments_stay_with_their_values_and_a_new_block_comes_before_lifecycle() {
    let rule = on_arguments("a = X\nb = Y", "c = X\nd = Y");
    assert_turns(&rule, &resource("b = 2 # b\na = 1 # a"), &resource("d = 2 # b\nc = 1 # a"));
    let (nest, last) = (on_arguments("a = X", "n {\nb = X\n}"), "\n\nlifecycle {\n  prevent_destroy = true\n}");
    let old = resource(&format!("a = 1 # one\nz = 2{last}"));
    let new = resource(&format!("z = 2\n\nn {{\n  b = 1 # one\n}}{last}"));
    assert_turns(&nest, &old, &new);
    assert_turns(&on_arguments("a = X", "a = X\nb = X"), &resource("a=1 # one"), &resource("a=1 # one\nb = 1"));
    let list = resource("z = 2\n\nn {\n  b = [\n    1, # one\n  ]\n}");
    assert_turns(&nest, &resource("a = [\n  1, # one\n]\nz = 2"), &list);
    assert_turns(&on_arguments("n {\nb = X\n}", "a = X"), &resource("n {\n  b = 1 # one\n}"), &resource("a = 1 # one"));
    assert_turns(&nest, &old.replace("  ", "\t"), &new.replace("  ", "\t"));
}

#[test]
fn a_heredoc_can_be_the_result_in_any_place() {
    let heredoc = "<<EOT\n${X}!\nEOT";
    for rule in [on_expressions("f(X)", heredoc), on_arguments("a = f(X)", &format!("a = {heredoc}"))] {
        for old in ["a = f(1)", "a = f(1) # one", "a = f(1)\nb = [f(2), \"${f(3)}-x\"]"] {
            let (ran, new) = run(&rule, &resource(old));
            ran.exits(0);
            assert!(new.contains("<<EOT\n${1}!\nEOT\n"), "{new}");
        }
    }
}

#[test]
fn a_string_is_written_without_needless_syntax() {
    let rule = on_expressions("f(X)", "{ (X) = \"${X}-b\" }");
    assert_turns(&rule, &resource("a = f(\"a.b\")"), &resource("a = { \"a.b\" = \"a.b-b\" }"));
    assert_turns(&rule, &resource("a = f(\"$\")"), &resource("a = { (\"$\") = \"${\"$\"}-b\" }"));
}

#[test]
fn a_loop_variable_must_not_hide_a_name_in_the_result() {
    let old = resource("a = [for data in var.all : f(data)]");
    assert_turns(&on_expressions("f(X)", "g(X, data.a.b)"), &old, &old).says("hides the `data`");
}

#[test]
fn a_block_with_an_override_changes_only_where_the_merged_one_would_change_alike() {
    let fixed = |rule: &str, base: &str, overriding: &str| {
        let files = [("rules.hcl", rule), ("main.tf", &resource(base)), ("override.tf", &resource(overriding))];
        let project = Project::new(&files);
        let ran = project.run(&["fix", "--rules", "rules.hcl", "--only", "user-rules"]).exits(0);
        (ran, [project.read("main.tf"), project.read("override.tf")])
    };
    assert_eq!(fixed(&on_arguments("a = X", "b = X"), "a = 1", "a = 2").1, [resource("b = 1"), resource("b = 2")]);
    for (from, to, base, overriding) in [
        ("a = X", "n {\na = X\n}", "n {\n  b = 1\n}", "a = 4"),
        ("a = X", "n {\na = X\n}", "a = 4", "n {\n  b = 1\n}"),
        ("a = true", "b = 1", "a = true", "a = false"),
        ("a = X", "b = X", "b = 1", "a = 2"),
    ] {
        let (ran, files) = fixed(&on_arguments(from, to), base, overriding);
        ran.says("[overridden]");
        assert_eq!(files, [resource(base), resource(overriding)]);
    }
}

#[test]
fn a_read_that_cannot_follow_is_reported() {
    let rule = on_arguments("old = X", "new = X");
    for (name, text) in [
        ("a.tf.json", r#"{"output": {"a": {"value": "${box.a.old}"}}}"#),
        ("a.tftest.hcl", "run \"a\" {\n  assert {\n    condition = box.a.old == 1\n  }\n}\n"),
        ("a.tf", "locals {\n  a = coalesce(var.other, box.a).old\n}\n"),
        ("override.tf", &resource("lifecycle {\n  ignore_changes = [\"old.0.b\"]\n}")),
    ] {
        let project = Project::new(&[("rules.hcl", &rule), ("main.tf", &resource("")), (name, text)]);
        let ran = project.run(&["check", "--rules", "rules.hcl", "--only", "user-rules"]);
        ran.exits(1).says("this read of it cannot follow").says(name);
    }
    let ignoring = |line: &str| resource(&format!("{line}\nlifecycle {{\n  ignore_changes = [vpc]\n}}"));
    assert_turns(&on_arguments("vpc = true", "domain = 1"), &ignoring("vpc = true"), &ignoring("domain = 1"))
        .says("`vpc` is still read at main.tf:4");
}

#[test]
fn a_rule_reaches_the_data_source_of_a_check() {
    let check = "check \"a\" {\n  data \"box\" \"b\" {\n    old = 1\n  }\n\n  assert {\n    condition = data.box.b.old\n  }\n}\n";
    assert_turns(&on_arguments("old = X", "new = X").replace("resource", "data"), check, &check.replace("old", "new"));
}

#[test]
fn a_near_miss_is_reported_and_stays() {
    for (from, to, old) in [
        ("vpc = true", "domain = \"vpc\"", "vpc = var.x"),
        ("vpc = true", "domain = \"vpc\"", "vpc    = true\ndomain = \"standard\""),
        ("a = \"gp2\"", "a = \"gp3\"", "a = var.x"),
        ("a = X\nb = Y", "c = [X, Y]", "a = 1"),
        ("", "a = 1", "a = 2"),
        ("a = X", "n {\nb = X\n}", "a = 1\nn {}\nn {}"),
    ] {
        assert_turns(&on_arguments(from, to), &resource(old), &resource(old)).says("[near-miss]").says("`mine`");
    }
    let both =
        on_arguments("vpc = true", "domain = \"vpc\"") + &on_arguments("vpc = false", "").replace("mine", "other");
    assert_turns(&both, &resource("a   = 1\nvpc = false"), &resource("a = 1")).says("0 left alone");
    assert_turns(&on_arguments("a = \"gp2\"", "a = \"gp3\""), &resource("a = \"io1\""), &resource("a = \"io1\""))
        .says("Nothing to do");
}

/// `@` marks each place that must follow.
const READERS: &str = r#"resource "box" "a" {
  for_each = var.names

  lifecycle {
    ignore_changes = [@, other.old]

    postcondition {
      condition = self.@ != ""
    }
  }
}

resource "box" "b" {
  count = 2
}

resource "crate" "c" {
  for_each = box.a
  old      = [each.value.@, box.a["x"].@, box.b[*].@, box.b[0].tags.old, crate.d.old]

  dynamic "part" {
    for_each = box.b
    content {
      size = [part.value.@, [for box in values(box.a) : box.@]]
    }
  }
}
"#;

#[test]
fn references_follow_a_value_that_passes_through_also_where_it_is_unset() {
    let old = READERS.replace('@', "old");
    assert_turns(&on_arguments("old = X", "new = X"), &old, &READERS.replace('@', "new"));
    let nested = READERS.replace('@', "n[0].new");
    assert_turns(&on_arguments("old = X", "n {\nnew = X\n}"), &old, &nested);
    assert_turns(&on_arguments("n {\nnew = X\n}", "old = X"), &nested, &old);
    assert_turns(&on_arguments("n {\nnew = X\n}", "n {\nnewer = X\n}"), &nested, &READERS.replace('@', "n[0].newer"));
    assert_turns(&on_arguments("old = X", "new = lower(X)"), &old, &old);
}

#[test]
fn a_bad_rule_file_is_an_error_with_its_line() {
    for (rules, says) in [
        ("rule \"a\" {\n  from = f(\n}\n".to_owned(), "rules.hcl:3"),
        ("\nrul \"a\" {}\n".to_owned(), "rules.hcl:2:1: unknown block `rul`; did you mean `rule`?"),
        ("".to_owned(), "holds no `rule` block"),
        ("rule {}\n".to_owned(), "a rule has one name"),
        ("rule \"a\" {\n  from = f(X)\n}\n".to_owned(), "rules.hcl:1:1: rule `a`: it needs both"),
        ("rule \"a\" {\n  from {}\n  to {}\n}\n".to_owned(), "rules.hcl:2:3: rule `a`: a rule on arguments needs"),
        (on_expressions("f(X)", "g(Y)"), "rules.hcl:3:10: rule `mine`: `Y` does not stand in `from`"),
        (on_expressions("f(K)", "{ K = 1 }"), "rules.hcl:3:10: rule `mine`: write `(K)`"),
        (on_expressions("X", "g(X)"), "would match every expression"),
        (on_expressions("f(X)", "X").repeat(2), "rules.hcl:5:1: there is a rule `mine` already"),
        (on_arguments("", ""), "it names no argument"),
        (on_arguments("count = X", "for_each = X"), "rules.hcl:4:1: rule `mine`: a rule cannot change `count`"),
    ] {
        let (ran, result) = run(&rules, &resource("a = f(1)"));
        ran.exits(2).says(says);
        assert_eq!(result, resource("a = f(1)"));
    }
    Project::new(&[("main.tf", "")]).run(&["check", "--rules", "absent.hcl"]).exits(2).says("absent.hcl");
}

#[test]
fn a_rule_that_never_settles_is_named_and_changes_nothing() {
    let nested = format!("a = {}1{}", "f(".repeat(40), ")".repeat(40));
    let swapping = on_expressions("f(X)", "g(X)") + &on_expressions("g(X)", "f(X)").replace("mine", "mine-too");
    for (rules, code) in [
        (on_expressions("f(X)", "f(g(X))"), "a = f(1)"),
        (on_arguments("a = X", "a = lower(X)"), "a = 1"),
        (on_expressions("f(X)", "f([X, X])"), &nested),
    ] {
        let (ran, result) = run(&rules, &resource(code));
        ran.exits(2).says("the rule `mine");
        assert_eq!(result, resource(code));
    }
    run(&swapping, &resource("a = f(1)")).0.exits(2).says("the rule `mine`").says("the rule `mine-too`");
}

#[test]
fn the_config_names_rules_relative_to_itself() {
    let rules = format!("\u{feff}{}", on_expressions("f(X)", "g(\n  X\n)").replace('\n', "\r\n"));
    let files = [
        ("app/main.tf", &*resource("a = f(1)")),
        ("ci/rules.hcl", &rules),
        (".tfcodemod.toml", "rules = [\"ci/rules.hcl\"]"),
    ];
    let project = Project::new(&files);
    assert_eq!(project.findings(&["app"])[0]["rule"], "mine");
    assert!(project.findings(&["--skip", "user-rules"]).is_empty());
    project.run(&["fix"]).exits(0).says("cannot prove").says("`tfcodemod migrate`");
    assert_eq!(project.read("app/main.tf"), resource("a = g(\n  1\n)"));
}
