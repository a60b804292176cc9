//! What a list holds. An item follows from its name alone, so lists that share a name share the item.

use super::random::Random;
use serde_json::{Value as Json, json};
use unicode_normalization::UnicodeNormalization;

const WORDS: &[&str] =
    &["web", "db", "api", "cache", "queue", "Zone", "mail", "dns", "log", "auth", "cdn", "ops", "vpn"];
const AWKWARD_WORDS: &[&str] = &[
    "say \"hi\"",
    r"back\slash",
    r"ends\",
    "${var.x}",
    "$${twice}",
    "%{ if x }",
    "100%",
    "a.b",
    "x[0]",
    " two words ",
    "line\nbreak",
    "tab\there",
    "",
    "caf\u{e9}",
    "cafe\u{301}",
    "ne\u{301}e",
    "\u{65e5}\u{672c}\u{1f600}",
    "no\u{a0}break",
    "0",
    "1",
    "007",
    "1e3",
    "it's",
    "'$(echo x)' `y` *",
    "# no comment",
    "null",
];
const NUMBERS: &[&str] = &["443", "80", "8080", "22", "0", "1", "2", "-5", "1.5", "10", "9", "65535", "100"];
const MIXED: &[&str] = &["web", "7", "true", "db", "2.5", "false", "80"];
const ZONES_AND_PORTS: &[&str] = &["b/443", "a/80", "b/80", "a/443", "c/80"];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Strings,
    Numbers,
    Bools,
    /// Strings, numbers and bools in one tuple.
    Mixed,
    /// Objects, with the attribute that tells them apart.
    Objects(&'static str, Extra),
    /// Objects that only `zone` and `port` together tell apart.
    Composite,
    /// What `setproduct` gives.
    Pairs,
    /// Strings that are known only after apply.
    Late,
    /// A map, which is read through its keys.
    Map,
}

/// What the objects of a list hold in `extra`.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Text,
    SometimesNull,
    SometimesAbsent,
    MixedTypes,
    Nested,
}

/// The engine normalises every string in this way.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

impl Shape {
    pub fn choose(random: &Random) -> Self {
        let identity = random.pick(&["key", "name", "name", "id", "hostname"]);
        let extras = [Extra::Text, Extra::SometimesNull, Extra::SometimesAbsent, Extra::MixedTypes, Extra::Nested];
        random.weighted(&[
            (10, Self::Strings),
            (3, Self::Numbers),
            (1, Self::Bools),
            (2, Self::Mixed),
            (12, Self::Objects(identity, random.pick(&extras))),
            (2, Self::Composite),
            (4, Self::Map),
        ])
    }

    pub fn names(self, random: &Random) -> Vec<String> {
        let pool = match self {
            Self::Numbers => NUMBERS,
            Self::Bools => &["true", "false"],
            Self::Mixed => MIXED,
            Self::Composite => ZONES_AND_PORTS,
            _ => {
                if random.percent(35) {
                    AWKWARD_WORDS
                } else {
                    WORDS
                }
            }
        };
        // Eleven items show whether positions are sorted as text.
        let length = random.weighted(&[(2, 0), (5, 1), (18, 2), (18, 3), (4, 4), (1, 11)]);
        let mut names: Vec<String> = random.sample(pool, length).into_iter().map(str::to_owned).collect();
        if self != Self::Map && length > 0 && random.percent(3) {
            names.push(names[0].clone());
        }
        names
    }

    pub fn value(self, names: &[String]) -> Json {
        match self {
            Self::Map => names.iter().map(|name| (name.clone(), json!({ "size": composed(name).len() }))).collect(),
            _ => names.iter().map(|name| self.item(name)).collect(),
        }
    }

    fn item(self, name: &str) -> Json {
        match (self, name.split_once('/')) {
            (Self::Numbers | Self::Bools | Self::Mixed, _) => serde_json::from_str(name).unwrap_or(json!(name)),
            (Self::Composite, Some((zone, port))) => {
                json!({ "zone": zone, "port": Self::Numbers.item(port), "description": name })
            }
            (Self::Objects(identity, extra), _) => {
                let size = composed(name).len();
                let mut item = json!({ identity: name, "size": size });
                item["extra"] = match (extra, size.is_multiple_of(2)) {
                    (Extra::SometimesAbsent, true) => return item,
                    (Extra::SometimesNull, true) => Json::Null,
                    (Extra::MixedTypes, true) => json!(size),
                    (Extra::Nested, _) => json!(vec!["tag"; size % 3]),
                    _ => json!("same"),
                };
                item
            }
            _ => json!(name),
        }
    }

    /// A type for a variable that holds such a list. Returns `None` for a variable without a type.
    pub fn constraint(self, random: &Random) -> Option<String> {
        if random.percent(25) {
            return None;
        }
        if random.percent(10) {
            return Some("any".to_owned());
        }
        let item = match self {
            Self::Map => return Some(random.pick(&["map(object({ size = number }))", "map(any)"]).to_owned()),
            Self::Strings => random.pick(&["string", "string", "any"]).to_owned(),
            Self::Numbers => random.pick(&["number", "number", "string"]).to_owned(),
            Self::Bools => "bool".to_owned(),
            Self::Mixed => "string".to_owned(),
            Self::Composite => "object({ zone = string, port = number, description = string })".to_owned(),
            Self::Pairs | Self::Late => return None,
            Self::Objects(identity, extra) => {
                let extra = match extra {
                    Extra::Nested => "list(string)",
                    Extra::Text | Extra::MixedTypes => "string",
                    _ => random.pick(&["optional(string)", "optional(string, \"unset\")"]),
                };
                format!("object({{ {identity} = string, size = number, extra = {extra} }})")
            }
        };
        Some(format!("list({item})"))
    }

    /// The steps from an item to something that a template can hold.
    pub fn path_to_text(self) -> String {
        match self {
            Self::Objects(identity, _) => format!(".{identity}"),
            Self::Composite => ".zone".to_owned(),
            Self::Pairs => "[0]".to_owned(),
            _ => String::new(),
        }
    }

    /// Whether the manual says that the names become the keys.
    pub fn is_keyed_by_name(self) -> bool {
        matches!(self, Self::Strings | Self::Numbers | Self::Map | Self::Objects("key" | "name", _))
    }
}
