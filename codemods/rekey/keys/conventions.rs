//! What the name of an attribute suggests about its use as a key.

/// Attributes that name any item, best first.
const NAMES: [&str; 10] =
    ["key", "name", "id", "slug", "identifier", "rule_number", "rule_no", "sid", "label", "title"];

/// Attributes that name one kind of thing, best first, each with that kind.
const NAMES_OF_A_KIND: [(&str, &str); 9] = [
    ("username", "user"),
    ("user_name", "user"),
    ("email", "user"),
    ("hostname", "host"),
    ("fqdn", "host"),
    ("domain_name", "domain"),
    ("resource_record_name", "domain"),
    ("display_name", "item"),
    ("alias", "item"),
];

/// The last words of an attribute that names something, best first.
const NAME_ENDINGS: [&str; 4] = ["key", "name", "id", "arn"];

/// Attributes that tell apart items of one name.
const QUALIFIERS: [&str; 10] =
    ["type", "kind", "namespace", "zone", "region", "location", "project", "env", "environment", "set_identifier"];

/// Words for the parts of a rule or a grant. Many items share each, however unique it is in one list.
const RULE_PARTS: [&str; 17] = [
    "protocol",
    "port",
    "from",
    "to",
    "source",
    "destination",
    "permission",
    "role",
    "action",
    "effect",
    "access",
    "direction",
    "type",
    "kind",
    "cidr",
    "range",
    "prefix",
];

/// Words for settings, which describe an item and do not tell it from another.
const SETTINGS: [&str; 8] = ["size", "tier", "version", "class", "sku", "retention", "ttl", "timeout"];

/// Things that many items share, so that even an `ami_id` is a setting.
const SHARED_THINGS: [&str; 3] = ["ami", "image", "kms"];

/// Words for address ranges. Unlike the other parts of a rule, two items of one list do not share one.
const RANGES: [&str; 3] = ["cidr", "range", "prefix"];

/// Words for remarks, which nobody expects to replace an object when they change.
const REMARKS: [&str; 8] = ["description", "desc", "comment", "note", "remark", "tag", "annotation", "reason"];

/// The last words of contents, which may be secret and must not stand in an address.
const PAYLOADS: [&str; 4] = ["value", "content", "data", "body"];

/// Words that mark an attribute as a secret, unless it is the name of one.
const SECRETS: [&str; 11] = [
    "password",
    "passphrase",
    "secret",
    "token",
    "credential",
    "privatekey",
    "publickey",
    "sshkey",
    "accesskey",
    "apikey",
    "sharedkey",
];

/// The same, but too short to be looked for within other words.
const SHORT_SECRETS: [&str; 4] = ["pass", "passwd", "pwd", "psk"];

/// How well the attribute names any item. Lower is better, and `None` means not at all.
pub fn name_rank(attribute: &str) -> Option<usize> {
    let attribute = words_of(attribute).join("_");
    NAMES.iter().position(|name| *name == attribute)
}

/// What an attribute such as `bucket_name` or `email` names.
pub struct Named {
    /// `bucket` or `user`
    pub kind: String,
    /// Lower is better.
    pub rank: usize,
    /// It is a name even in a list that is not called after its kind.
    pub is_sure: bool,
}

/// `nouns` are the words by which the list and its blocks are called, so that `bucket` names an item of `buckets`.
pub fn named_by(attribute: &str, nouns: &[String]) -> Option<Named> {
    let words = words_of(attribute);
    if let Some(rank) = NAMES_OF_A_KIND.iter().position(|(name, _)| *name == words.join("_")) {
        return Some(Named { kind: NAMES_OF_A_KIND[rank].1.to_owned(), rank, is_sure: true });
    }
    let (kind, ending) = match &words[..] {
        [.., kind, last] => (kind, NAME_ENDINGS.iter().position(|ending| ending == last)?),
        [only] if nouns.contains(only) && !describes(attribute) => (only, NAME_ENDINGS.len()),
        _ => return None,
    };
    let is_sure = nouns.contains(kind);
    if !is_sure && has_one_of(attribute, &SHARED_THINGS) {
        return None;
    }
    Some(Named { kind: kind.clone(), rank: NAMES_OF_A_KIND.len() + ending, is_sure })
}

pub fn qualifies_a_name(attribute: &str) -> bool {
    QUALIFIERS.contains(&words_of(attribute).join("_").as_str())
}

pub fn is_part_of_a_rule(attribute: &str) -> bool {
    has_one_of(attribute, &RULE_PARTS) && !ends_as_a_name(attribute) && !attribute.ends_with("instance_type")
}

pub fn describes(attribute: &str) -> bool {
    let is_a_setting = has_one_of(attribute, &RULE_PARTS) || has_one_of(attribute, &SETTINGS);
    (is_a_setting && !ends_as_a_name(attribute)) || has_one_of(attribute, &SHARED_THINGS)
}

/// Whether, by its name, the list's items could stand for those of another list. Sizes or passwords could not.
pub fn may_name_other_items(list_name: &str) -> bool {
    let holds_settings = describes(list_name) && !has_one_of(list_name, &RANGES);
    !holds_settings && !is_a_remark(list_name) && !is_a_payload(list_name)
}

/// Whether the list is called as if its items were the secrets themselves. `secrets` often holds only their names.
pub fn lists_secrets(list_name: &str) -> bool {
    let last = words_of(list_name).pop().unwrap_or_default();
    matches!(last.trim_end_matches('s'), "password" | "passphrase" | "token" | "psk")
}

pub fn is_a_remark(attribute: &str) -> bool {
    attribute == "labels" || (has_one_of(attribute, &REMARKS) && !ends_as_a_name(attribute))
}

pub fn is_a_payload(attribute: &str) -> bool {
    words_of(attribute).last().is_some_and(|last| has_one_of(last, &PAYLOADS)) || names_a_secret(attribute)
}

pub fn names_a_position(attribute: &str) -> bool {
    words_of(attribute)
        .last()
        .is_some_and(|last| matches!(last.as_str(), "i" | "idx" | "index" | "position" | "ordinal"))
}

pub fn names_a_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['_', '-'], "");
    (SECRETS.iter().any(|word| letters.contains(word)) || has_one_of(name, &SHORT_SECRETS)) && !name.ends_with("name")
}

/// Whether an attribute or a list is named as if it held ids that a cloud hands out.
pub fn names_ids(name: &str) -> bool {
    matches!(name.rsplit('_').next(), Some("id" | "ids" | "arn" | "arns"))
}

/// DNS lets one name have records of several types.
pub fn holds_dns_records(resource_type: &str) -> bool {
    words_of(resource_type).iter().any(|word| word == "record" || word == "recordset")
}

fn has_one_of(attribute: &str, wanted: &[&str]) -> bool {
    words_of(attribute)
        .iter()
        .any(|word| wanted.contains(&word.as_str()) || wanted.contains(&word.trim_end_matches('s')))
}

fn ends_as_a_name(attribute: &str) -> bool {
    words_of(attribute).last().is_some_and(|last| NAME_ENDINGS.contains(&last.as_str()))
}

/// In lower case, from `user_data` and `userData` alike.
pub fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let humps = letters.chunk_by(|before, after| !(before.is_lowercase() && after.is_uppercase()));
    let words = humps.flat_map(|hump| hump.split(|letter| matches!(letter, '_' | '-')));
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}
