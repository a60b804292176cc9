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

        assert_eq!(findings.len(), 5);
        for finding in findings {
            let block = format!(" {}[", finding["address"].as_str().unwrap());
            let others = |changes: &[String]| {
                changes.iter().filter(|line| line.contains(&block) && !line.starts_with("delete ")).count()
            };
            let expected = serde_json::json!({
                "removed": "\"app\"",
                "changed_today": others(&today),
                "changed_after_fix": others(&after),
            });
            assert_eq!(finding["blast_radius"], expected, "{block} with {positions}");
        }
    }
}
