//! The ways out that `explain moved-guard` gives to someone whose plan has stopped.

use crate::support::{Project, Ran, Root, USERS_FROM_INPUT};

const SEEN: &str = r#"users=["kim","ada"]"#;

/// A deployment with this list, which the guard stops because `fix` was shown another list.
fn stopped(list: &str) -> (Project, Root) {
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT)]);
    let root = Root::at(&project, ".", &[&format!("-var=users={list}")]);
    root.apply();
    project.run(&["fix", "--var", SEEN]).exits(0);
    root.assert_stopped_by_guard();
    (project, root)
}

fn run_moves(project: &Project, list: &str, more: &[&str]) -> Ran {
    project.run(&[&["moves", "--state", "terraform.tfstate", "--var", &format!("users={list}")], more].concat())
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_longer_list_gets_its_moves_and_passes_the_guard() {
    let list = r#"["kim","ada","bo"]"#;
    let (project, root) = stopped(list);
    run_moves(&project, list, &[]).exits(0).says("Wrote 1 move");
    root.plan().assert_only_moves(3);
    run_moves(&project, list, &[]).exits(0).says("No moves are needed");
    Root::at(&project, ".", &[r#"-var=users=["kim","ada","bo","cy"]"#]).assert_stopped_by_guard();
}

#[test]
#[ignore = "needs terraform or tofu"]
fn another_order_gets_a_script_and_passes_the_guard() {
    let list = r#"["ada","cy","kim"]"#;
    let (project, root) = stopped(list);
    let before = project.tree();
    run_moves(&project, list, &[]).exits(0).says("move-conflict").says("--moves-script");
    assert!(project.tree() == before);
    run_moves(&project, list, &["--moves-script", "migrate"]).exits(0);
    let once = project.tree();
    run_moves(&project, list, &["--moves-script", "migrate"]).exits(0);
    assert!(project.tree() == once);
    Ran::of(root.command("sh").arg("migrate/default.sh"), b"").exits(0);
    root.plan().assert_only_moves(0);
    // The list that `fix` was shown still passes, and any other is still stopped.
    Root::at(&project, ".", &[&format!("-var={SEEN}")]).plan();
    Root::at(&project, ".", &[r#"-var=users=["bo"]"#]).assert_stopped_by_guard();
}

#[test]
#[ignore = "needs terraform or tofu"]
fn fixing_again_with_more_inputs_replaces_the_guard() {
    let list = r#"["kim","ada","bo"]"#;
    let (project, root) = stopped(list);
    project.write("main.tf", USERS_FROM_INPUT);
    project.run(&["fix", "--var", &format!("users={list}")]).exits(0);
    assert_eq!(project.read("moved_guard.tf").matches("output ").count(), 1);
    root.plan().assert_only_moves(3);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn moves_guards_what_it_pairs_from_one_state() {
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT)]);
    let root = Root::at(&project, ".", &[&format!("-var={SEEN}")]);
    root.apply();
    project.replace(
        "main.tf",
        "count = length(var.users)",
        "for_each = { for user in var.users : upper(user) => user }",
    );
    project.replace("main.tf", "var.users[count.index]", "each.value");
    run_moves(&project, r#"["kim","ada"]"#, &[]).exits(0).says("A guard stops the plan");
    root.plan().assert_only_moves(2);
    Root::at(&project, ".", &[r#"-var=users=["ada","kim"]"#]).assert_stopped_by_guard();
}

const FLEET: &str = r#"variable "users" {
  type = list(string)
}

variable "on" {
  default = true
}

module "fleet" {
  source = "./fleet"
  count  = var.on ? 1 : 0
  users  = var.users
}

module "always" {
  source = "./fleet"
  users  = var.users
}
"#;

/// The module is converted by hand, and its variable gets the type `ty`. `moves` sees only the deployment that sets
/// `switch`, and not the one in `other.tfstate`.
fn after_moves(ty: &str, switch: &str) -> Project {
    let project = Project::new(&[("main.tf", FLEET), ("fleet/main.tf", USERS_FROM_INPUT)]);
    Root::at(&project, ".", &[&format!("-var={SEEN}"), "-state=other.tfstate"]).apply();
    Root::at(&project, ".", &[&format!("-var={SEEN}"), &format!("-var={switch}")]).apply();
    project.replace("fleet/main.tf", "list(string)", ty);
    project.replace("fleet/main.tf", "count = length(var.users)", "for_each = toset(var.users)");
    project.replace("fleet/main.tf", "var.users[count.index]", "each.value");
    run_moves(&project, r#"["kim","ada"]"#, &["--var", switch]).exits(0);
    project
}

#[test]
#[ignore = "needs terraform or tofu"]
fn moves_serves_a_call_that_is_off_in_the_state_that_it_sees() {
    let project = after_moves("list(string)", "on=false");
    Root::at(&project, ".", &[&format!("-var={SEEN}"), "-state=other.tfstate"]).plan().assert_only_moves(4);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn moves_guards_the_order_of_a_list_that_the_module_makes_a_set() {
    let project = after_moves("set(string)", "on=true");
    Root::at(&project, ".", &[&format!("-var={SEEN}")]).plan().assert_only_moves(4);
    Root::at(&project, ".", &[r#"-var=users=["ada","kim"]"#]).assert_stopped_by_guard();
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_shared_guard_is_widened_though_one_of_its_blocks_has_nothing_to_move() {
    let empty = "module \"empty\" {\n  source = \"./empty\"\n  count  = length(var.users)\n}\n";
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT), ("empty.tf", empty), ("empty/main.tf", "")]);
    let list = r#"["kim","ada","bo"]"#;
    let root = Root::at(&project, ".", &[&format!("-var=users={list}")]);
    root.apply();
    project.run(&["fix", "--var", SEEN]).exits(0);
    run_moves(&project, list, &[]).exits(0);
    root.plan().assert_only_moves(3);
}
