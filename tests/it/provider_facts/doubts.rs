//! Where the table's facts do not hold, or may not. These tests need no provider.

use crate::support::Project;

const OTHER_NAMES: &str = r#"subject_alternative_names = ["www.example.com"]"#;

/// `more` is added to the certificate's arguments.
pub fn certificate_and_records(more: &str) -> String {
    format!(
        r#"resource "aws_acm_certificate" "main" {{
  domain_name       = "example.com"
  validation_method = "DNS"
  {more}
}}

resource "terraform_data" "record" {{
  count = length(aws_acm_certificate.main.domain_validation_options)
  input = tolist(aws_acm_certificate.main.domain_validation_options)[count.index].resource_record_name
}}
"#
    )
}

const USERS_AND_GRANTS: &str = r#"resource "aws_iam_user" "user" {
  for_each = { a = "alice", b = "bob" }
  name     = each.value
}

locals {
  names = [for key in ["a", "b"] : aws_iam_user.user[key].name]
}

resource "terraform_data" "grant" {
  count = length(local.names)
  input = local.names[count.index]
}
"#;

/// Requires that `text` is converted, and that it no longer is after any one of the edits.
#[track_caller]
fn assert_each_edit_refuses(text: &str, block: &str, edits: &[(&str, &str)]) {
    assert_eq!(Project::new(&[("main.tf", text)]).codes(&[]), [format!("converted {block}")]);
    for (old, new) in edits {
        let project = Project::new(&[("main.tf", text)]);
        project.replace("main.tf", old, new);
        let before = project.tree();
        let ran = project.run(&["fix"]).exits(0);
        assert_eq!(project.tree(), before, "with {new}");
        ran.says(&format!("left alone[unknown-until-apply]: {block}"));
    }
}

#[track_caller]
fn assert_records_are_left_alone(edits: &[(&str, &str)]) {
    assert_each_edit_refuses(&certificate_and_records(OTHER_NAMES), "terraform_data.record", edits);
}

#[test]
fn a_domain_that_the_service_would_spell_otherwise() {
    assert_records_are_left_alone(&[
        ("\"example.com\"", "\"Example.com\""),
        ("www.example.com", "WWW.example.com"),
        ("www.example.com", "www.example.com."),
        ("www.example.com", "bücher.example.com"),
    ]);
}

#[test]
fn a_certificate_that_ignores_changes_to_its_names() {
    let edits = ["[subject_alternative_names]", "[domain_name]", "all"]
        .map(|ignored| format!("\"DNS\"\n  lifecycle {{\n    ignore_changes = {ignored}\n  }}"));
    assert_records_are_left_alone(&edits.each_ref().map(|new| ("\"DNS\"", new.as_str())));
}

#[test]
fn a_certificate_that_is_not_validated_by_dns() {
    assert_records_are_left_alone(&[
        ("\"DNS\"", "\"EMAIL\""),
        ("validation_method = \"DNS\"", "certificate_authority_arn = \"arn\""),
    ]);
}

#[test]
fn a_provider_from_before_the_options_were_a_set() {
    let required = "terraform {\n  required_providers {\n    aws = { version = \"< 3.0\" }\n  }\n}\n\nresource";
    assert_records_are_left_alone(&[
        ("resource", required),
        ("resource", "provider \"aws\" {\n  version = \"~> 2.70\"\n}\n\nresource"),
        // Only such a provider lets the options be indexed as they are.
        (
            "tolist(aws_acm_certificate.main.domain_validation_options)",
            "aws_acm_certificate.main.domain_validation_options",
        ),
    ]);
}

#[test]
fn a_name_that_the_configuration_does_not_decide() {
    assert_each_edit_refuses(
        USERS_AND_GRANTS,
        "terraform_data.grant",
        &[
            ("each.value", "each.value\n  lifecycle {\n    ignore_changes = [name]\n  }"),
            ("\"alice\"", "null"),
            ("\"alice\"", "\"\""),
            ("[key].name", "[key].path"),
        ],
    );
}

#[test]
fn only_a_certificate_that_lists_its_other_names_needs_no_guard() {
    let has_a_guard = |more: &str| {
        let project = Project::new(&[("main.tf", &certificate_and_records(more))]);
        project.run(&["fix"]).exits(0).says("fixed[converted]: terraform_data.record");
        project.has("moved_guard.tf")
    };
    assert!(!has_a_guard(OTHER_NAMES));
    assert!(!has_a_guard("subject_alternative_names = []"));
    assert!(has_a_guard("subject_alternative_names = null"));
    assert!(has_a_guard(""));
}
