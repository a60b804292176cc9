//! Input that is broken gets a clear answer, and never a crash.

use crate::support::{Project, USERS, in_repository, read_tree};

#[test]
fn a_syntax_error_names_its_cause() {
    Project::new(&[("main.tf", "a = 1\rb = 2")]).run(&["check"]).exits(2).says("main.tf:1:6").says("LF or CRLF");
    let project = Project::new(&[("main.tf", USERS), ("terraform.tfvars.json", "{\n  \"a\": \"s3cret\",\n}")]);
    project.run(&["check"]).exits(2).says("json:3:1: syntax error: invalid JSON: trailing comma").never_says("s3cret");
}

#[test]
fn no_case_with_a_line_cut_or_dropped_causes_a_fault() {
    let project = Project::new(&[]);
    let sources = read_tree(&in_repository("tests/cases")).into_iter().filter(|(name, _)| name.ends_with("/main.tf"));
    for (number, (_, bytes)) in sources.enumerate() {
        let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        // Every third line is damaged, and the files take turns in which of the three.
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| (index + number) % 3 == 0) {
            let kept = if index % 2 == 0 { &[] } else { &line[line.len() / 2..] };
            project.write(
                &format!("m{number}-{index}/main.tf"),
                [&lines[..index], &[kept], &lines[index + 1..]].concat().concat(),
            );
        }
    }
    project.run(&["diff", "--unsafe", "--positions", "pin"]).exits(2).says("Would convert");
}
