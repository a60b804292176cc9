//! The table in `src/base/provider_facts.rs`, held against the real AWS provider.

mod doubts;
mod moto;
mod rules;

use crate::support::{Plan, Project, Root, in_repository};
use moto::Moto;
use std::collections::{BTreeMap, BTreeSet};

/// For each AWS row that is a text, the values that `deployed/attributes.tf` gives it.
const ATTRIBUTES: [(&str, &str, [&str; 2]); 15] = [
    ("aws_cloudwatch_log_group", "name", ["/Web/App#1", "db.log"]),
    ("aws_dynamodb_table", "name", ["Web.Table", "db-table"]),
    ("aws_ecr_repository", "name", ["web/app_1", "db.image"]),
    ("aws_iam_group", "name", ["web+Ops@example.com", "DB=Admins"]),
    ("aws_iam_policy", "name", ["web+Ops@example.com", "DB=Admins"]),
    ("aws_iam_role", "name", ["web+Ops@example.com", "DB=Admins"]),
    ("aws_iam_user", "name", ["web+Ops@example.com", "DB=Admins"]),
    ("aws_s3_bucket", "bucket", ["web.example.com", "Old_Style-Bucket"]),
    ("aws_security_group", "name", ["web (Public) #1", "DB/Private"]),
    ("aws_sns_topic", "name", ["web_Events", "DB-Events.fifo"]),
    ("aws_sqs_queue", "name", ["web_Jobs", "DB-Jobs.fifo"]),
    ("aws_ssm_parameter", "name", ["/web/App.Url", "DB_Host"]),
    ("aws_subnet", "availability_zone", ["us-east-1b", "us-east-1a"]),
    ("aws_subnet", "cidr_block", ["10.9.8.0/24", "10.9.10.16/28"]),
    ("aws_vpc", "cidr_block", ["10.9.0.0/16", "10.10.0.0/20"]),
];

/// The domains of `aws_acm_certificate.several`.
const SEVERAL: [&str; 6] =
    ["*.example.com", "api-2.example.com", "api.example.com", "example.com", "example.com.au", "www.example.com"];

/// The keys of each block, by its address.
type Keys = BTreeMap<String, BTreeSet<String>>;

fn expected_keys() -> Keys {
    let mut keys = Keys::new();
    let mut add = |block: &str, own: &[&str]| keys.insert(block.into(), own.iter().map(ToString::to_string).collect());
    for (kind, attribute, values) in ATTRIBUTES {
        add(&format!("terraform_data.{kind}_{attribute}"), &values);
    }
    for name in ["splat", "plus_one", "through_local", "looked_up", "numbered"] {
        add(&format!("terraform_data.{name}"), &SEVERAL);
    }
    add("terraform_data.filtered", &SEVERAL[1..]);
    add("terraform_data.single", &["single.example.com"]);
    add("terraform_data.switched", &["*.on.example.com", "also.example.com", "on.example.com"]);
    add("aws_route53_record.validation", &["cart.example.com", "shop.example.com"]);
    keys
}

/// The keys of the blocks that `fix` must convert. An index shows as a number, so it matches no expected key.
fn planned_keys(plan: &Plan) -> Keys {
    let mut keys = Keys::new();
    for resource in plan.0["resource_changes"].as_array().unwrap() {
        let [kind, name] = ["type", "name"].map(|part| resource[part].as_str().unwrap());
        if matches!(kind, "terraform_data" | "aws_route53_record") {
            let index = &resource["index"];
            let key = index.as_str().map_or_else(|| index.to_string(), str::to_owned);
            keys.entry(format!("{kind}.{name}")).or_default().insert(key);
        }
    }
    keys
}

fn deployed_configuration() -> Project {
    Project::copy_of(&in_repository("tests/it/provider_facts/deployed"))
}

#[test]
fn every_aws_row_has_a_test() {
    let source = std::fs::read_to_string(in_repository("src/base/provider_facts.rs")).unwrap();
    let row = regex::Regex::new(r#"\(\s*"(\w+)",\s*"(\w+)",\s*Known::"#).unwrap();
    let rows: BTreeSet<[&str; 2]> = row.captures_iter(&source).map(|found| found.extract().1).collect();
    assert!(source.contains(&format!("KNOWN_BEFORE_APPLY: [(&str, &str, Known); {}]", rows.len())), "a row was missed");

    let mut tested: BTreeSet<[&str; 2]> = ATTRIBUTES.iter().map(|(kind, attribute, _)| [*kind, *attribute]).collect();
    tested.insert(["aws_acm_certificate", "domain_validation_options"]);
    // It is built in, so the cases deploy it.
    tested.insert(["terraform_data", "input"]);
    assert_eq!(rows, tested, "each row needs a line in ATTRIBUTES, and blocks in deployed/attributes.tf");
}

#[test]
fn each_list_gets_the_keys_that_the_configuration_spells() {
    let mut keys = Keys::new();
    for finding in deployed_configuration().findings(&["--only", "count-to-for-each"]) {
        assert_eq!(finding["fixable"], true, "{finding:#}");
        let own = serde_json::from_value(finding["keys"].clone()).unwrap();
        keys.insert(finding["address"].as_str().unwrap().to_owned(), own);
    }
    assert_eq!(keys, expected_keys());
}

#[test]
fn a_record_is_named_by_its_domain_without_a_judgement() {
    let args = ["check", "--target", "aws_route53_record.validation"];
    deployed_configuration().run(&args).exits(1).says("`domain_name` names the item").never_says("a judgement");
}

#[test]
#[ignore = "needs terraform or tofu, moto_server and the AWS provider"]
fn with_aws_a_deployed_environment_plans_only_moves() {
    let (moto, project) = (Moto::start(), deployed_configuration());
    let root = moto.root_at(&project);
    // The old code cannot be planned until the certificates exist.
    let certificates = ["several", "single", "repeated", "switched"];
    let targets = certificates.map(|name| format!("-target=aws_acm_certificate.{name}"));
    Root { inputs: [&root.inputs[..], &targets].concat(), ..moto.root_at(&project) }.apply();
    root.apply();

    project.run(&["fix"]).exits(0);
    let plan = root.plan();
    assert_eq!(planned_keys(&plan), expected_keys());
    plan.assert_only_moves(expected_keys().values().map(BTreeSet::len).sum());
}

#[test]
#[ignore = "needs terraform or tofu, moto_server and the AWS provider"]
fn with_aws_a_new_environment_plans_without_a_target() {
    let (moto, project) = (Moto::start(), deployed_configuration());
    let root = moto.root_at(&project);
    root.run_with_inputs(&["plan"]).exits(1).says("Invalid count argument");

    project.run(&["fix"]).exits(0);
    assert_eq!(planned_keys(&root.plan()), expected_keys());
}

#[test]
#[ignore = "needs terraform or tofu, moto_server and the AWS provider"]
fn with_aws_a_certificate_that_has_kept_other_names_is_stopped() {
    let (moto, project) = (Moto::start(), deployed_configuration());
    let others = r#"subject_alternative_names = ["also.example.com"]"#;
    project.remove("attributes.tf");
    project.write("certificates.tf", doubts::certificate_and_records(others));
    let root = moto.root_at(&project);
    Root { inputs: vec!["-target=aws_acm_certificate.main".into()], ..moto.root_at(&project) }.apply();
    // The provider plans no change for this, so index 0 is still the option of the other name.
    project.replace("certificates.tf", others, "");
    root.apply();

    project.run(&["fix"]).exits(0);
    root.assert_stopped_by_guard();
}
