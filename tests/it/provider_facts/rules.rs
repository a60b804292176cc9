//! The rules in `examples/aws-v6`, held against the real AWS provider.

use super::moto::Moto;
use crate::support::{Project, in_repository};

/// As it was written for version 5 of the provider.
const OLD: &str = r#"provider "aws" {
  region     = "us-east-1"
  access_key = "test"
  secret_key = "test"
}

data "aws_region" "current" {}

data "aws_region" "backup" {
  name = "eu-west-1"
}

resource "aws_eip" "nat" {
  vpc = true
}

resource "aws_instance" "web" {
  ami                  = "ami-12345678"
  instance_type        = "c5.xlarge"
  cpu_core_count       = 2
  cpu_threads_per_core = 1
  monitoring           = false
}

resource "aws_batch_compute_environment" "jobs" {
  compute_environment_name = "jobs"
  type                     = "UNMANAGED"
}

output "all" {
  value = [
    data.aws_region.current.name,
    data.aws_region.backup.name,
    aws_eip.nat.domain,
    aws_instance.web.cpu_core_count,
    aws_instance.web.cpu_threads_per_core,
    aws_batch_compute_environment.jobs.compute_environment_name,
  ]
}
"#;

#[test]
#[ignore = "needs terraform or tofu, moto_server and the AWS provider"]
fn with_aws_the_example_rules_give_what_version_6_takes() {
    let (moto, project) = (Moto::start(), Project::new(&[("main.tf", OLD)]));
    let root = moto.root_at(&project);
    root.run_with_inputs(&["plan"]).exits(1).says("Unsupported argument");

    let rules = in_repository("examples/aws-v6/rules.hcl");
    project.run(&["fix", "--rules", rules.to_str().unwrap()]).exits(0).says("0 left alone");
    let planned = &root.plan().0["output_changes"]["all"]["after"];
    assert_eq!(*planned, serde_json::json!(["us-east-1", "eu-west-1", "vpc", 2, 1, "jobs"]));
    assert!(!root.call(&["validate", "-no-color"]).to_lowercase().contains("deprecated"));
}
