//! Input that is broken or extreme gets a clear answer, and never a crash.

use crate::project::{Project, USERS, in_repository, read_tree};

#[test]
fn a_file_that_is_not_utf8_is_named_and_its_module_left_whole() {
    let project = Project::new(&[("main.tf", USERS)]);
    project.write("notes.tf", b"\n# caf\xe9\n");
    project.run(&["fix"]).exits(2).says("notes.tf:2:6: this is not UTF-8");
    assert_eq!(project.read("main.tf"), USERS);
}

#[test]
fn a_syntax_error_names_its_cause() {
    Project::new(&[("main.tf", "a = 1\rb = 2")]).run(&["check"]).exits(2).says("main.tf:1:6").says("LF or CRLF");
    let project = Project::new(&[("main.tf", USERS), ("terraform.tfvars.json", "{\n  \"a\": \"s3cret\",\n}")]);
    project.run(&["check"]).exits(2).says("json:3:1: syntax error: invalid JSON: trailing comma").never_says("s3cret");
}

#[test]
fn cycles_and_extremes_are_refused() {
    let chain: String = (0..5000).map(|index| format!("l{index} = concat(local.l{}, [])\n", index + 1)).collect();
    let doubling: String =
        (0..60).map(|index| format!("l{index} = [local.l{next}, local.l{next}]\n", next = index + 1)).collect();
    for locals in [
        "l0 = local.l1\nl1 = local.l0\n".to_owned(),
        "l0 = terraform_data.user[*].id\n".to_owned(),
        chain + "l5000 = [\"a\"]\n",
        doubling + "l60 = \"a\"\n",
        "l0 = setproduct(range(1000), range(1000), range(1000))\n".to_owned(),
        "l0 = flatten([for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]])\n".to_owned(),
    ] {
        let text = format!(
            "locals {{\n{locals}}}\n\nresource \"terraform_data\" \"user\" {{\n  count = length(local.l0)\n}}\n"
        );
        let project = Project::new(&[("main.tf", &text)]);
        project.run(&["fix", "--unsafe"]).exits(0);
        assert_eq!(project.read("main.tf"), text);
    }
}

#[test]
fn modules_that_call_each_other_are_refused() {
    let project = Project::new(&[("main.tf", USERS), ("call.tf", "module \"again\" {\n  source = \"./\"\n}\n")]);
    project.run(&["fix"]).exits(0).says("in a circle");
}

#[test]
fn no_case_with_a_line_cut_or_dropped_causes_a_fault() {
    let project = Project::new(&[]);
    let sources = read_tree(&in_repository("tests/cases")).into_iter().filter(|(name, _)| name.ends_with("/main.tf"));
    for (number, (_, bytes)) in sources.enumerate() {
        let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| (index + number) % 3 == 0) {
            let kept = if index % 2 == 0 { &line[..0] } else { &line[line.len() / 2..] };
            project.write(
                &format!("m{number}-{index}/main.tf"),
                [&lines[..index], &[kept], &lines[index + 1..]].concat().concat(),
            );
        }
    }
    project
        .run(&["diff", "--unsafe", "--positions", "pin"])
        .exits(2)
        .says("Would convert")
        .never_says("panicked")
        .never_says("fault in tfcodemod");
}
