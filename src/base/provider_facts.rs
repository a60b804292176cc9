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
