//! Choosing the key of a list's items.

use super::doubt::refusal_for;
use crate::base::address::{BlockAddr, is_identifier, position_in, quote};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::edit::{Text, text};
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Type, Value};
use crate::instance::Instance;
use std::collections::{BTreeSet, HashSet};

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
/// Words that make an attribute a poor key however unique it is, unless it ends as an identity does.
const PAYLOADS: [&str; 7] = ["description", "comment", "value", "content", "data", "policy", "private"];
/// These do so anywhere in any attribute but a name.
const SECRETS: [&str; 7] = ["password", "secret", "token", "privatekey", "publickey", "sshkey", "accesskey"];
const MAX_CANDIDATES: usize = 10;

/// A path of attribute names, or of positions in a tuple.
pub type Field = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Keying {
    /// Strings are their own keys, in a set.
    Item,
    /// Numbers are too, but in a map, so that `each.value` keeps its type. A map also refuses an item that repeats.
    ItemAsText,
    /// These fields, joined with dots.
    Fields(Vec<Field>),
    MapKey,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Required,
    /// Not a real deployment: its keys may stay unknown.
    Excusable,
    /// In a call that is switched off. The engine still validates the keys that it knows.
    Idle,
    /// Switched off itself: its keys may also repeat or be null.
    Optional,
}

impl Need {
    pub fn is_off(self) -> bool {
        matches!(self, Self::Idle | Self::Optional)
    }
}

pub struct KeySample<'s> {
    pub site: &'s Instance,
    pub items: &'s [Value],
    pub need: Need,
}

pub enum Flaw {
    Secret,
    Unknown(Cause),
    Unfit,
    Duplicate(String),
}

impl Keying {
    /// The key of each item, with the marks of all of them.
    pub fn keys(&self, items: &[Value]) -> Result<(Vec<String>, Marks), Flaw> {
        let fields = if let Self::Fields(fields) = self { fields.clone() } else { vec![Field::new()] };

        let rows: Result<Vec<Vec<Value>>, _> =
            items.iter().map(|item| fields.iter().map(|field| part_at(item, field)).collect()).collect();
        let rows = rows.map_err(|_| Flaw::Unfit)?;
        let marks: Marks = rows.iter().flatten().map(|value| value.marks).collect();
        if marks.intersects(Marks::SECRET) {
            return Err(Flaw::Secret);
        }
        if let Some(cause) = rows.iter().flatten().filter_map(Value::cause).max() {
            return Err(Flaw::Unknown(cause.clone()));
        }
        if marks.contains(Marks::LOCATION) {
            return Err(Flaw::Unknown(Cause::Unsupported("the path of a module".into())));
        }
        let join = |row: &Vec<Value>| {
            row.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>().map(|parts| parts.join("."))
        };
        let keys: Vec<String> = rows.iter().map(join).collect::<Result<_, _>>().map_err(|_| Flaw::Unfit)?;
        let mut seen = HashSet::new();
        match keys.iter().find(|key| !seen.insert(*key)) {
            Some(repeated) => Err(Flaw::Duplicate(repeated.clone())),
            None => Ok((keys, marks)),
        }
    }

    /// `declared` is the type of an item where no list shows one.
    pub fn choose(
        cx: &Context<'_>,
        blocks: &[&BlockAddr],
        samples: &[KeySample<'_>],
        declared: &Type,
    ) -> Decided<Self> {
        let chosen =
            cx.settings.keys.iter().rfind(|choice| blocks.iter().any(|block| choice.target.names(cx.routes, block)));
        let candidates = match chosen {
            Some(choice) => vec![Self::Fields(
                choice.attributes.iter().map(|path| path.split('.').map(str::to_owned).collect()).collect(),
            )],
            None => candidates(samples, declared),
        };
        let mut first_refusal = None;
        for candidate in candidates {
            match candidate.serves(cx, samples) {
                Ok(()) => return Ok(candidate),
                // That some attribute is optional says nothing to someone who did not choose it.
                Err(refusal)
                    if refusal.code == Code::NoKey && chosen.is_none() && matches!(candidate, Self::Fields(_)) => {}
                Err(refusal) => _ = first_refusal.get_or_insert(refusal),
            }
        }
        Err(first_refusal.unwrap_or_else(|| {
            let block = blocks.first().map(ToString::to_string).unwrap_or_default();
            let why = match samples.iter().all(|sample| sample.items.is_empty()) {
                true => "no item and no declared type shows what could serve as a key",
                false => "no attribute that could serve as a key is set in every item",
            };
            Refusal::new(
                Code::NoKey,
                why,
                format!("name one with `--key {block}=ATTR`, or give the list a type such as `list(string)`"),
            )
        }))
    }

    pub fn serves(&self, cx: &Context<'_>, samples: &[KeySample<'_>]) -> Decided<()> {
        for sample in samples {
            let name = self.describe();
            let refusal = match (self.keys(sample.items), sample.need) {
                (Ok(_), _) => continue,
                (Err(Flaw::Secret), _) => sensitive(&format!("the key ({name})")),
                (Err(Flaw::Unknown(cause)), need) if cause.is_late() || need == Need::Required => {
                    refusal_for(cx, sample.site, "the keys depend", &cause)
                }
                (Err(Flaw::Unknown(_)), _) | (Err(_), Need::Optional) => continue,
                (Err(Flaw::Unfit), _) => {
                    let why = format!(
                        "the key ({name}) is missing, null or no plain value for some item in {}",
                        cx.describe(sample.site)
                    );
                    Refusal::new(Code::NoKey, why, "choose another with `--key ADDRESS=ATTR[,ATTR]`")
                }
                (Err(Flaw::Duplicate(key)), _) => {
                    let why = format!(
                        "the key ({name}) has the duplicate {} in {}, so instances would be lost",
                        quote(&key),
                        cx.describe(sample.site)
                    );
                    Refusal::new(
                        Code::DuplicateKey,
                        why,
                        "make the items distinct, or choose a key with `--key ADDRESS=ATTR[,ATTR]`",
                    )
                }
            };
            return Err(refusal);
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Item | Self::ItemAsText => "the item itself".to_owned(),
            Self::MapKey => "the map's own keys".to_owned(),
            Self::Fields(fields) => {
                fields.iter().map(|field| format!("`{}`", field.join("."))).collect::<Vec<_>>().join(" and ")
            }
        }
    }

    /// The expression for the key of `item`.
    pub fn of(&self, item: &Text) -> Text {
        match self {
            Self::Fields(fields) if fields.len() == 1 => text![item, access(&fields[0])],
            Self::Fields(fields) => {
                let parts = fields
                    .iter()
                    .enumerate()
                    .map(|(index, field)| text![if index == 0 { "${" } else { ".${" }, item, access(field), "}"]);
                parts.fold(text!["\""], Text::then).then("\"")
            }
            _ => item.clone(),
        }
    }
}

pub fn sensitive(what: &str) -> Refusal {
    let next = "keep the secrets in an attribute, beside a name that is not sensitive, and run again";
    Refusal::new(
        Code::SensitiveKey,
        format!("{what} is sensitive or ephemeral, which `for_each` refuses and an address would reveal"),
        next,
    )
}

pub fn names_a_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['_', '-'], "");
    SECRETS.iter().any(|word| letters.contains(word)) && !name.ends_with("name")
}

/// Whether an attribute or a list is named as if it held ids that a cloud hands out.
pub fn names_ids(name: &str) -> bool {
    matches!(name.rsplit('_').next(), Some("id" | "ids" | "arn" | "arns"))
}

pub fn access(field: &Field) -> String {
    let step = |name: &String| match position_in(name) {
        Some(position) => format!("[{position}]"),
        _ if is_identifier(name) => format!(".{name}"),
        _ => format!("[{}]", quote(name)),
    };
    field.iter().map(step).collect()
}

fn candidates(samples: &[KeySample<'_>], declared: &Type) -> Vec<Keying> {
    let items = || samples.iter().flat_map(|sample| sample.items);
    let types: Vec<Type> = items().map(Value::ty).chain([declared.clone()]).filter(|ty| *ty != Type::Any).collect();
    if types.iter().all(Type::is_primitive) {
        let is_doubtful = items().any(|item| item.ty() == Type::Any);
        return match types.iter().all(|ty| *ty == Type::String) {
            _ if types.is_empty() && !is_doubtful => Vec::new(),
            true if !is_doubtful => vec![Keying::Item],
            _ => vec![Keying::ItemAsText],
        };
    }
    let (names, texts) = attribute_names(items().find(|item| item.children().next().is_some()), declared);
    let rank = |name: &String| {
        let name = name.to_lowercase();
        let as_last_word = || {
            IDENTITIES
                .iter()
                .position(|word| name.ends_with(&format!("_{word}")) || (*word == "name" && name.ends_with(word)))
        };
        IDENTITIES.iter().position(|word| *word == name).or_else(|| as_last_word().map(|rank| rank + IDENTITIES.len()))
    };
    let is_poor = |name: &String| {
        let is_payload = words_of(name).iter().any(|word| PAYLOADS.contains(&word.trim_end_matches('s')));
        (is_payload && rank(name).is_none()) || names_a_secret(name)
    };
    let is_constant_flag = |name: &String| {
        [true, false].into_iter().any(|flag| items().all(|item| part_at(item, &[name]) == Ok(flag.into())))
    };
    let mut usable: Vec<String> = names
        .into_iter()
        .filter(|name| !is_poor(name) && (items().next().is_none() || !is_constant_flag(name)))
        .collect();
    usable.sort_by_key(|name| (rank(name).unwrap_or(usize::MAX), !texts.contains(name)));
    usable.truncate(MAX_CANDIDATES);
    // With no item to look at, an id is taken for what it usually is: known only after apply.
    usable.retain(|name| items().next().is_some() || !names_ids(name));
    let (identities, others): (Vec<&String>, Vec<&String>) = usable.iter().partition(|name| rank(name).is_some());
    let key = |names: &[&String]| Keying::Fields(names.iter().map(|name| vec![(*name).clone()]).collect());
    let mut found: Vec<Keying> = identities.iter().map(|name| key(&[name])).collect();
    if items().next().is_some() {
        // The members of a tuple, as `setproduct` gives them, belong together.
        if types.iter().all(Type::is_ordered) {
            found.push(key(&others));
        }
        let is_telling = |name: &&&String| {
            identities.is_empty() && texts.contains(**name) && samples.iter().any(|sample| sample.items.len() > 1)
        };
        found.extend(others.iter().filter(is_telling).map(|name| key(&[name])));
        for (a, first) in usable.iter().enumerate() {
            found.extend(usable[a + 1..].iter().map(|second| key(&[first, second])));
        }
        for (a, first) in usable.iter().enumerate() {
            for (b, second) in usable.iter().enumerate().skip(a + 1) {
                found.extend(usable[b + 1..].iter().map(|third| key(&[first, second, third])));
            }
        }
        found.extend(others.iter().map(|name| key(&[name])));
        found.push(key(&usable.iter().collect::<Vec<_>>()));
    }
    found.retain(|keying| *keying != Keying::Fields(Vec::new()));
    found
}

/// In lower case, from `user_data` and `userData` alike.
fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let humps = letters.chunk_by(|before, after| !(before.is_lowercase() && after.is_uppercase()));
    let words = humps.flat_map(|hump| hump.split(|letter| matches!(letter, '_' | '-')));
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}

/// The attributes that may be plain values, and those of them that are strings.
fn attribute_names(item: Option<&Value>, declared: &Type) -> (Vec<String>, BTreeSet<String>) {
    let typed: Vec<(String, Type)> = match (item, declared) {
        (Some(item), _) => item
            .iterate()
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name.to_text().ok()?, value.ty())))
            .collect(),
        (None, Type::Object(fields)) => {
            fields.iter().map(|(name, field)| (name.to_string(), field.ty.clone())).collect()
        }
        _ => Vec::new(),
    };
    let texts = typed.iter().filter(|(_, ty)| *ty == Type::String).map(|(name, _)| name.clone()).collect();
    (typed.into_iter().filter(|(_, ty)| ty.is_primitive() || *ty == Type::Any).map(|(name, _)| name).collect(), texts)
}
