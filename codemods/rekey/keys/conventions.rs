//! What the name of an attribute suggests about its use as a key.

/// Attributes that read as an identity, best first. Each also counts as the last word of a name.
const IDENTITIES: [&str; 24] = [
    "key",
    "name",
    "id",
    "label",
    "slug",
    "username",
    "user",
    "email",
    "hostname",
    "host",
    "fqdn",
    "domain",
    "alias",
    "identifier",
    "arn",
    "path",
    "cidr",
    "cidr_block",
    "address",
    "ip",
    "rule_number",
    "rule_no",
    "bucket",
    "title",
];

/// Words that make an attribute a poor key however unique it is, unless its name ends as an identity does.
const PAYLOADS: [&str; 7] = ["description", "comment", "value", "content", "data", "policy", "private"];

/// Words that mark an attribute as a secret, unless it is the name of one.
const SECRETS: [&str; 7] = ["password", "secret", "token", "privatekey", "publickey", "sshkey", "accesskey"];

/// How well the attribute reads as an identity. Lower is better, and `None` means not at all.
pub fn identity_rank(name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    if let Some(rank) = IDENTITIES.iter().position(|word| *word == name) {
        return Some(rank);
    }
    let is_last_word = |word: &&str| name.ends_with(&format!("_{word}")) || (*word == "name" && name.ends_with(word));
    Some(IDENTITIES.len() + IDENTITIES.iter().position(is_last_word)?)
}

pub fn is_a_poor_key(name: &str) -> bool {
    let is_payload = words_of(name).iter().any(|word| PAYLOADS.contains(&word.trim_end_matches('s')));
    (is_payload && identity_rank(name).is_none()) || names_a_secret(name)
}

pub fn names_a_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['_', '-'], "");
    SECRETS.iter().any(|word| letters.contains(word)) && !name.ends_with("name")
}

/// Whether an attribute or a list is named as if it held ids that a cloud hands out.
pub fn names_ids(name: &str) -> bool {
    matches!(name.rsplit('_').next(), Some("id" | "ids" | "arn" | "arns"))
}

/// In lower case, from `user_data` and `userData` alike.
fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let humps = letters.chunk_by(|before, after| !(before.is_lowercase() && after.is_uppercase()));
    let words = humps.flat_map(|hump| hump.split(|letter| matches!(letter, '_' | '-')));
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}
