//! What we take for granted about providers, since we do not read their schemas.

/// Attributes that providers give as strings, and never as null.
pub const TEXT_ATTRIBUTES: [&str; 2] = ["id", "arn"];

/// Attributes that identify an object. They are not secret unless the configuration sets them.
pub const IDENTITY_ATTRIBUTES: [&str; 3] = ["id", "arn", "self_link"];

/// Attributes that differ for every object, and that a provider makes up during apply.
pub const GENERATED_IDS: [&str; 4] = ["id", "arn", "self_link", "unique_id"];

/// Resources whose arguments keep whatever type they are given. All others convert them to a type of their own.
pub const UNTYPED_RESOURCES: [&str; 3] = ["terraform_data", "kubernetes_manifest", "azapi_resource"];

/// Words in the type of a block that stores secrets, such as `aws_ssm_parameter`.
const SECRET_STORES: [&str; 5] = ["secret", "password", "credential", "ssm_parameter", "private_key"];

/// The attributes in which such a block holds the secret itself.
const SECRET_ATTRIBUTES: [&str; 7] = ["value", "values", "data", "data_json", "result", "secret_string", "secret_data"];

/// Whether the provider marks this attribute as sensitive, judging by the names. `block` is an address.
pub fn holds_a_secret(block: &str, attribute: &str) -> bool {
    let resource_type = block.trim_start_matches("data.").split('.').next().unwrap_or_default();
    SECRET_STORES.iter().any(|word| resource_type.contains(word)) && SECRET_ATTRIBUTES.contains(&attribute)
}

/// How much of an attribute is known before its resource is applied.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    /// It is whatever the argument of that name is.
    AsConfigured,
    /// It is the argument of that name, if that is a string.
    TextAsConfigured,
    /// It is a set with one object for each domain of a certificate, of which `domain_name` is known.
    ValidationOptions,
}

/// The attribute of a certificate that says which records validate it.
pub const VALIDATION_OPTIONS: &str = "domain_validation_options";

/// The parts of a validation option that are known only after apply.
pub const VALIDATION_RECORD_PARTS: [&str; 3] =
    ["resource_record_name", "resource_record_type", "resource_record_value"];

/// A provider may change the spelling of any argument, so only these count. Each row is tested with the real provider.
const KNOWN_BEFORE_APPLY: [(&str, &str, Known); 17] = [
    ("terraform_data", "input", Known::AsConfigured),
    ("aws_acm_certificate", "domain_validation_options", Known::ValidationOptions),
    ("aws_cloudwatch_log_group", "name", Known::TextAsConfigured),
    ("aws_dynamodb_table", "name", Known::TextAsConfigured),
    ("aws_ecr_repository", "name", Known::TextAsConfigured),
    ("aws_iam_group", "name", Known::TextAsConfigured),
    ("aws_iam_policy", "name", Known::TextAsConfigured),
    ("aws_iam_role", "name", Known::TextAsConfigured),
    ("aws_iam_user", "name", Known::TextAsConfigured),
    ("aws_s3_bucket", "bucket", Known::TextAsConfigured),
    ("aws_security_group", "name", Known::TextAsConfigured),
    ("aws_sns_topic", "name", Known::TextAsConfigured),
    ("aws_sqs_queue", "name", Known::TextAsConfigured),
    ("aws_ssm_parameter", "name", Known::TextAsConfigured),
    ("aws_subnet", "availability_zone", Known::TextAsConfigured),
    ("aws_subnet", "cidr_block", Known::TextAsConfigured),
    ("aws_vpc", "cidr_block", Known::TextAsConfigured),
];

/// The attributes of this type of resource that a new environment knows when it plans.
pub fn known_before_apply(resource_type: &str) -> impl Iterator<Item = (&'static str, Known)> {
    let rows = KNOWN_BEFORE_APPLY.iter().filter(move |(own, ..)| *own == resource_type);
    rows.map(|(_, attribute, known)| (*attribute, *known))
}
