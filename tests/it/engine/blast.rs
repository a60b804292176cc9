//! Compares the cost of removing an item, as `check` predicts it, with what a plan shows.

use crate::support::{Project, Root};

const TIERS: &str = r#"variable "tiers" {
  type    = list(string)
  default = ["web", "app", "db", "cache", "mgmt"]
}

resource "terraform_data" "named" {
  count            = length(var.tiers)
  triggers_replace = var.tiers[count.index]
}

resource "terraform_data" "numbered" {
  count = length(var.tiers)
  input = [var.tiers[count.index], cidrsubnet("10.0.0.0/16", 8, count.index)]
}

resource "terraform_data" "first_two" {
  count = length(var.tiers)
  input = count.index < 2
}

resource "terraform_data" "all_alike" {
  count = length(var.tiers)
}

resource "terraform_data" "with_fallback" {
  count = length(try(var.tiers, []))
  input = var.tiers[count.index]
}

resource "terraform_data" "follower" {
  count = length(terraform_data.named)
  input = terraform_data.named[count.index].id
}
"#;

#[test]
#[ignore = "needs terraform or tofu"]
fn predicts_how_many_other_instances_change() {
    for positions in ["keep", "pin"] {
        let project = Project::new(&[("main.tf", TIERS)]);
        let findings = project.findings(&["--positions", positions]);
        let shorter = Root::at(&project, ".", &[r#"-var=tiers=["web","db","cache","mgmt"]"#]);
        Root::at(&project, ".", &[]).apply();
        let today = shorter.plan().changes();
        project.run(&["fix", "--positions", positions]).exits(0);
        Root::at(&project, ".", &[]).apply();
        project.remove("moved_guard.tf");
        let after = shorter.plan().changes();

        assert_eq!(findings.len(), 6);
        for finding in findings {
            let block = format!(" {}[", finding["address"].as_str().unwrap());
            // Today the removed item's object is the one at its index, whichever object the plan destroys.
            let others = |changes: &[String], own: &str| {
                changes.iter().filter(|line| line.contains(&block) && !line.ends_with(own)).count()
            };
            let cost = &finding["blast_radius"];
            assert_eq!(cost["removed"], "\"app\"");
            assert_eq!(cost["changed_today"], others(&today, "[1]"), "{block} with {positions}");
            assert_eq!(cost["changed_after_fix"], others(&after, "[\"app\"]"), "{block} with {positions}");
        }
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn counts_the_objects_of_other_items_in_a_product_of_lengths() {
    let main = r#"variable "services" {
  type    = list(string)
  default = ["shop", "blog", "wiki", "docs"]
}

resource "terraform_data" "channel" {
  count = length(var.services) * 2
  input = [element(var.services, floor(count.index / 2)), count.index % 2]
}
"#;
    let project = Project::new(&[("main.tf", main)]);
    Root::at(&project, ".", &[]).apply();
    let changes = Root::at(&project, ".", &[r#"-var=services=["shop","wiki","docs"]"#]).plan().changes();
    let others = changes.iter().filter(|line| !line.ends_with("[2]") && !line.ends_with("[3]")).count();
    assert_eq!(others, 4);
    assert_eq!(project.findings(&[])[0]["blast_radius"]["changed_today"], others);
}
