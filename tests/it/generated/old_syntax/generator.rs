//! Random expressions in old syntax, each of which has a value.

use crate::generated::generator::Random;

/// What every expression may read.
pub const COMMON: &str = r#"
variable "objects" {
  type    = list(object({ name = string, size = number, tags = list(string) }))
  default = [{ name = "a", size = 1, tags = ["p", "q"] }, { name = "b", size = 2, tags = ["r", "s"] }]
}

variable "unordered" {
  type    = set(object({ name = string, size = number, tags = list(string) }))
  default = [{ name = "d", size = 4, tags = ["t", "u"] }, { name = "c", size = 3, tags = ["v", "w"] }]
}

variable "sizes" {
  type    = map(number)
  default = { a = 1, b = 2 }
}

locals {
  text   = "a"
  number = 1
  yes    = true
  record = { a = 3, b = 4 }
  tuple  = [{ name = "e", size = 5, tags = ["x", 6] }, { name = 7, size = 8, tags = ["y", "z"] }]
  uneven = [{ tags = ["only"] }, { tags = [] }]
}
"#;

/// What only a new engine can have.
pub const WITH_RESOURCES: &str = r#"
locals {
  secret_key = sensitive("b")
}

resource "terraform_data" "node" {
  count = 2
  input = { name = count.index == 0 ? sensitive("f") : "g", size = count.index, tags = slice(["h", "i"], count.index, 2) }
}

resource "terraform_data" "on" {
  count = local.yes ? 1 : 0
  input = 9
}

resource "terraform_data" "off" {
  count = local.yes ? 0 : 1
}
"#;

pub struct Expressions {
    pub random: Random,
    /// An old engine has `list()` and `map()`, and a new one has `sensitive()` and `terraform_data`.
    pub is_for_an_old_engine: bool,
}

/// In a form, each of these stands for an operand: a text, a number, 0 or 1, a condition, a list of two texts or more, a
/// list of two objects or more, a key, a map with those keys, anything, and something that may fail.
const HOLES: [&str; 10] = ["TEXT", "NUMBER", "INDEX", "TEST", "TEXTS2", "OBJECTS", "KEY", "MAP", "ANY", "RISKY"];

fn forms(hole: &str) -> [&'static [&'static str]; 3] {
    // Each has those for any engine, with one that needs no operand first, then those for a new one, and for an old one.
    match hole {
        "TEXT" => [
            &[
                "local.text",
                "OBJECTS.*.name[INDEX]",
                "OBJECTS.1.tags.0",
                "OBJECTS.*.tags.1[INDEX]",
                "OBJECTS.*.tags[INDEX].1",
                "OBJECTS.*.tags[INDEX][INDEX]",
                "var.unordered.*.name[INDEX]",
                "TEST ? TEXT : NUMBER",
                "\"${TEXT}-${NUMBER}\"",
                "\" ${~ NUMBER}\"",
                "\"$${x}\"",
                "join(\"-\", TEXTS2)",
                "element(OBJECTS.*.name, NUMBER)",
                "TEXTS2.0",
                "\"%{for t in TEXTS2}${TEXT}%{endfor}\"",
            ],
            &[
                "sensitive(TEXT)",
                "terraform_data.node.*.input.name[INDEX]",
                "terraform_data.node.0.input.tags.1",
                "terraform_data.node.*.input.tags.0[INDEX]",
                "element(terraform_data.node.*.input.name, INDEX)",
                "element(terraform_data.node[*].id, 1)",
                "element(terraform_data.node.*.id, 3)",
                "element(concat(terraform_data.off.*.id, [\"\"]), 0)",
                "element(concat(terraform_data.on.*.input, [\"\"]), 0)",
                "element(concat(terraform_data.node.*.input.name, [\"none\"]), 0)",
                "lookup(terraform_data.node.1, \"id\")",
            ],
            &[
                "element(list(TEXT, NUMBER), INDEX)",
                "join(\"\", concat(list(NUMBER), list(TEXT)))",
                "lookup(map(\"a\", NUMBER, \"b\", TEXT), KEY)",
            ],
        ],
        "NUMBER" => [
            &[
                "local.number",
                "2",
                "NUMBER + NUMBER",
                "NUMBER * NUMBER",
                "9 + NUMBER % 3 - INDEX",
                "- \"${-1}\"",
                "\"${local.number}\"-0",
                "OBJECTS.*.size[INDEX]",
                "OBJECTS.0.size",
                "lookup(MAP, KEY)",
                "length(TEXTS2)",
                "TEST ? NUMBER : NUMBER",
            ],
            &["terraform_data.node.*.input.size[INDEX]", "element(terraform_data.node.*.input, 0).size"],
            &["length(list(TEXT, TEXT))"],
        ],
        "INDEX" => [&["0", "1", "local.number", "NUMBER % 2", "TEST ? 0 : 1"], &[], &[]],
        "TEST" => [
            &[
                "local.yes",
                "false",
                "!TEST",
                "TEST && TEST",
                "TEST || TEST",
                "NUMBER < NUMBER",
                "ANY == ANY",
                "can(RISKY)",
            ],
            &[],
            &["contains(list(TEXT, TEXT), TEXT)", "list(\"a\") == [\"a\"]", "map(\"a\", 1) == { a = 1 }"],
        ],
        "TEXTS2" => [
            &[
                "var.objects.*.name",
                "OBJECTS.*.name",
                "OBJECTS.*.tags.0",
                "OBJECTS.0.tags",
                "OBJECTS.*.tags[INDEX]",
                "[TEXT, TEXT]",
                "[for o in OBJECTS : \"${o.tags.0}\" if \"${true}\"]",
                "TEST ? TEXTS2 : var.objects.*.name",
                "OBJECTS[*].tags.1",
                "OBJECTS.*[INDEX].tags",
            ],
            &["terraform_data.node.*.id", "terraform_data.node.*.input.tags.0"],
            &[
                "list(TEXT, NUMBER)",
                "list(\n  TEXT, # first\n  \"x\",\n)",
                "list(TEXTS2...)",
                "compact(list(\"y\", \"z\", \"\"))",
            ],
        ],
        "OBJECTS" => [
            &["var.objects", "local.tuple", "tolist(var.unordered)", "TEST ? var.objects : reverse(var.objects)"],
            &[],
            &[],
        ],
        "KEY" => [&["\"a\"", "local.text", "TEST ? \"a\" : \"b\""], &["local.secret_key"], &[]],
        "MAP" => [
            &[
                "var.sizes",
                "local.record",
                "{ \"${local.text}\" = NUMBER, b = NUMBER }",
                "TEST ? var.sizes : local.record",
            ],
            &[],
            &[
                "map(\"a\", NUMBER, \"b\", NUMBER)",
                "map(\n  local.text, NUMBER,\n  \"b\", 2\n)",
                "merge(var.sizes, map(\"a\", NUMBER))",
            ],
        ],
        "RISKY" => [
            &[
                "local.uneven.*.tags.0[0]",
                "local.uneven.*.tags[INDEX].0",
                "lookup(MAP, TEXT)",
                "lookup(TEXTS2, INDEX)",
                "TEXTS2.2",
            ],
            &[
                "terraform_data.node.*.input.tags.1[0]",
                "element(terraform_data.node.*.input.tags.1, 0)",
                "element(terraform_data.off.*.id, 0)",
                "terraform_data.off.*.id[0]",
            ],
            &[],
        ],
        _ => [
            &[
                "\"${null}\"",
                "TEXT",
                "NUMBER",
                "TEST",
                "TEXTS2",
                "OBJECTS",
                "MAP",
                "try(RISKY, NUMBER)",
                "[ANY, ANY]",
                "{ \"${KEY}\" = ANY }",
                "local.yes ? NUMBER : RISKY",
                "TEXT.*",
                "OBJECTS.*.tags[*]",
                "var.unordered.*.tags.1",
            ],
            &[],
            &["list(OBJECTS.0.tags, TEXTS2)", "map(KEY, ANY)"],
        ],
    }
}

impl Expressions {
    pub fn any(&self) -> String {
        let hole = self.random.pick(&["TEXT", "TEXT", "NUMBER", "TEXTS2", "ANY", "ANY"]);
        let expression = self.of(hole, 3);
        if self.random.below(3) == 0 { format!("\"${{{expression}}}\"") } else { expression }
    }

    fn of(&self, hole: &str, depth: usize) -> String {
        let [common, new, old] = forms(hole);
        let all = [common, if self.is_for_an_old_engine { old } else { new }].concat();
        let mut rest = if depth == 0 { all[0] } else { self.random.pick(&all) };
        let mut text = String::new();
        // The longest name wins where two start at one place.
        let next_hole = |text: &str| {
            HOLES
                .iter()
                .filter_map(|hole| Some((text.find(hole)?, *hole)))
                .min_by_key(|(at, hole)| (*at, usize::MAX - hole.len()))
        };
        while let Some((at, hole)) = next_hole(rest) {
            text += &rest[..at];
            rest = &rest[at + hole.len()..];
            text += &self.operand(hole, depth - 1, rest.starts_with(['.', '[']));
        }
        text + rest
    }

    fn operand(&self, hole: &str, depth: usize, is_traversed: bool) -> String {
        let expression = self.of(hole, depth);
        let ends_in_a_step = expression.contains('*') || expression.ends_with(|c: char| c.is_ascii_digit());
        let needs_a_group =
            expression.contains(' ') || expression.starts_with(['!', '"']) || (is_traversed && ends_in_a_step);
        match self.random.below(4) {
            0 => format!("\"${{{expression}}}\""),
            1 if needs_a_group => format!("\"${{\n{expression}\n}}\""),
            _ if needs_a_group => format!("({expression})"),
            _ => expression,
        }
    }
}
