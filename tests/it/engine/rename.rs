//! A rename in a module with a past: earlier moves that one deployment has applied and another has not.

use crate::support::{Project, Root};

const BOX: &str = "resource \"terraform_data\" \"Box\" {}\n";
const COUNTED_BOX: &str = "resource \"terraform_data\" \"Box\" {\n  count = 1\n}\n";
const KEYED_BOX: &str = "resource \"terraform_data\" \"Box\" {\n  for_each = toset([\"a\"])\n}\n";
const FIRST: &str = "resource \"terraform_data\" \"first\" {}\n";
const CALL: &str = "module \"App\" {\n  source = \"./app\"\n}\n";
const COUNTED_CALL: &str = "module \"App\" {\n  source = \"./app\"\n  count  = 1\n}\n";

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

#[test]
#[ignore = "needs terraform or tofu"]
fn the_move_follows_earlier_ones_whether_or_not_they_were_applied() {
    let (a_box, a_call) = ("terraform_data.Box", "module.App");
    for (applied, pending, renamed) in [
        (FIRST, [BOX, &moved("terraform_data.first", a_box)], a_box),
        (BOX, [COUNTED_BOX, &moved(a_box, "terraform_data.Box[0]")], a_box),
        (COUNTED_BOX, [BOX, &moved("terraform_data.Box[0]", a_box)], a_box),
        (COUNTED_BOX, [KEYED_BOX, &moved("terraform_data.Box[0]", "terraform_data.Box[\"a\"]")], a_box),
        (CALL, [COUNTED_CALL, &moved(a_call, "module.App[0]")], a_call),
        (FIRST, [CALL, &moved("terraform_data.first", "module.App.terraform_data.Box")], a_call),
    ] {
        for is_behind in [true, false] {
            let project = Project::new(&[("main.tf", applied), ("app/main.tf", BOX)]);
            let root = Root::at(&project, ".", &[]);
            root.apply();
            project.write("main.tf", pending.concat());
            if !is_behind {
                root.apply();
            }
            project.run(&["rename", renamed, "web"]).exits(0);
            root.plan().assert_only_moves(1);
        }
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn an_object_that_is_to_be_forgotten_is_not_destroyed() {
    let project = Project::new(&[("main.tf", CALL), ("app/main.tf", FIRST)]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.write("app/main.tf", "locals {}\n");
    let removed = "removed {\n  from = module.App.terraform_data.first\n  lifecycle {\n    destroy = false\n  }\n}\n";
    project.write("removed.tf", removed);
    project.run(&["rename", "module.App", "web"]).exits(0);
    assert_eq!(root.plan().changes(), ["forget module.web.terraform_data.first"]);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_state_shows_the_pending_change_that_a_rename_would_spoil() {
    let with_another = [BOX, "resource \"terraform_data\" \"box\" {}\n"].concat();
    let fix = ["fix", "--only", "snake-case-names", "--state", "terraform.tfstate"];
    for (applied, pending) in [(BOX, COUNTED_BOX), (COUNTED_BOX, BOX), (&with_another, BOX)] {
        let project = Project::new(&[("main.tf", applied)]);
        let root = Root::at(&project, ".", &[]);
        root.apply();
        project.write("main.tf", pending);
        project.run(&fix).says("state-contradicts").exits(0);
        assert_eq!(project.read("main.tf"), pending);
        root.apply();
        project.run(&fix).exits(0);
        root.plan().assert_only_moves(1);
    }
}
