//! However a file was saved, it gives the same result as a clean one, or an error that names its encoding.

use crate::support::{Project, USERS_FROM_INPUT, users_from};

const STATE: &str = r#"{
  "version": 4,
  "resources": [{ "mode": "managed", "type": "terraform_data", "name": "user", "instances": [
    { "index_key": 0, "attributes": { "input": "zoë" } },
    { "index_key": 1, "attributes": { "input": "ada" } }
  ] }]
}
"#;

type Saving = fn(&str) -> String;

const SAVINGS: [(&str, Saving); 6] = [
    ("clean", str::to_owned),
    ("a byte-order mark", |text| format!("\u{feff}{text}")),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("mixed line ends", |text| text.replacen('\n', "\r\n", 1)),
    ("tabs", |text| text.replace(" = ", "\t=\t").replace(": ", ":\t").replace("\n  count", "\n\tcount")),
    ("no final newline", |text| text.trim_end().to_owned()),
];

#[test]
fn every_kind_of_file_gives_the_same_keys_however_it_is_saved() {
    let (from_input, list) = (USERS_FROM_INPUT.to_owned(), r#"["zoë", "ada"]"#);
    let kinds: [(&str, String, String, &[&str]); 10] = [
        ("more.tf", users_from("local.more"), format!("locals {{\n  more = {list} # both\n}}\n"), &[]),
        ("more.tf.json", users_from("local.more"), format!("{{\n  \"locals\": {{ \"more\": {list} }}\n}}\n"), &[]),
        ("été.tfvars", from_input.clone(), format!("# both\nusers = {list}\n"), &[]),
        ("terraform.tfvars.json", from_input.clone(), format!("{{\n  \"users\": {list}\n}}\n"), &[]),
        ("terragrunt.hcl", from_input.clone(), format!("inputs = {{\n  users = {list}\n}}\n"), &[]),
        (".tfcodemod.toml", from_input.clone(), format!("[[deployment]]\nname = \"a\"\nvars.users = {list}\n"), &[]),
        ("état.json", from_input, STATE.to_owned(), &["--state", "défaut ü/état.json"]),
        (
            "liste é.yaml",
            users_from(r#"yamldecode(file("liste é.yaml")).users"#),
            "team: a\nusers:\n  - zoë\n  - ada\n".to_owned(),
            &[],
        ),
        ("liste.json", users_from(r#"jsondecode(file("liste.json"))"#), format!("\n{list}\n"), &[]),
        ("liste.csv", users_from(r#"csvdecode(file("liste.csv"))[*].name"#), "id,name\n1,zoë\n2,ada\n".to_owned(), &[]),
    ];
    for (name, main, text, args) in &kinds {
        for (how, save) in SAVINGS {
            let project =
                Project::new(&[("défaut ü/main.tf", &save(main)), (&format!("défaut ü/{name}"), &save(text))]);
            assert_eq!(project.keys(args), ["zoë", "ada"], "{name} with {how}");
        }
    }
}

#[test]
fn a_mark_in_json_fails_as_in_the_engine_where_the_failure_is_caught() {
    let main = users_from(r#"try(jsondecode(file("list.json")), ["fallback"])"#);
    assert_eq!(Project::new(&[("main.tf", &main), ("list.json", "\u{feff}[\"kim\"]")]).keys(&[]), ["fallback"]);
    let main = users_from(r#"try([templatefile("first.tpl", { text = file("list.json") })], ["fallback"])"#);
    let files = [("main.tf", &*main), ("list.json", "\u{feff}[\"kim\"]"), ("first.tpl", "${jsondecode(text)[0]}")];
    assert_eq!(Project::new(&files).keys(&[]), ["fallback"]);
}

#[test]
fn another_encoding_is_named_and_its_module_left_whole() {
    let text = "\n# café\n";
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for (bytes, message) in [
        (b"\n# caf\xe9\n".to_vec(), ":2:6: this is not UTF-8 text, but looks like Latin-1"),
        (utf16(&format!("\u{feff}{text}"), u16::to_le_bytes), "looks like UTF-16"),
        (utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), "looks like UTF-16"),
        (utf16("# plain\n", u16::to_le_bytes), "looks like UTF-16"),
        (text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(), "looks like UTF-32"),
    ] {
        for name in ["notes.tf", "terraform.tfvars", ".tfcodemod.toml", "terragrunt.hcl"] {
            let project = Project::new(&[("main.tf", USERS_FROM_INPUT)]);
            project.write(name, &bytes);
            project.run(&["fix"]).exits(2).says(name).says(message);
            assert_eq!(project.read("main.tf"), USERS_FROM_INPUT);
        }
    }
}

#[test]
fn the_encoding_of_a_file_that_an_expression_reads_is_named() {
    for (bytes, name) in [(&b"- caf\xe9\n"[..], "Latin-1"), (b"\xff\xfe-\0 \0a\0", "UTF-16")] {
        let project = Project::new(&[("main.tf", &users_from(r#"yamldecode(file("list.yaml"))"#))]);
        project.write("list.yaml", bytes);
        project.run(&["check"]).says("left alone[").says(&format!("looks like {name}"));
    }
}

#[test]
fn a_json_file_may_be_a_list_and_hold_comments_in_nested_blocks() {
    let json = r#"[{"locals": {"names": ["kim"]}}, {"resource": {"a": {"b": {"lifecycle": {"//": "no ${"}}}}}]"#;
    assert_eq!(Project::new(&[("main.tf", &users_from("local.names")), ("more.tf.json", json)]).keys(&[]), ["kim"]);
}

/// The engine takes Latin-1 in a comment, so such a root is deployed, and needs its moves.
#[test]
fn a_caller_that_cannot_be_read_still_counts() {
    let call = "module \"team\" {\n  source = \"../team\"\n  users  = [\"kim\"]\n}\n";
    let project = Project::new(&[("team/main.tf", USERS_FROM_INPUT), ("dev/main.tf", call)]);
    project.write("prod/main.tf", [b"# caf\xe9\n", call.as_bytes()].concat());
    project.run(&["fix"]).exits(2).says("unreadable-input");
    assert_eq!(project.read("team/main.tf"), USERS_FROM_INPUT);
}
