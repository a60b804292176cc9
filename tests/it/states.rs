//! `--state`, in the forms in which people save it.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT};
use serde_json::{Value as Json, json};

/// A state with one instance of `terraform_data.user` for each input.
fn state(inputs: &[&str]) -> String {
    state_with(inputs, &json!([]))
}

fn sensitive_state(inputs: &[&str]) -> String {
    state_with(inputs, &json!([[{ "type": "get_attr", "value": "input" }]]))
}

fn state_with(inputs: &[&str], sensitive_attributes: &Json) -> String {
    let instance = |(index, input)| {
        json!({
            "index_key": index,
            "attributes": { "input": { "value": input, "type": "string" } },
            "sensitive_attributes": sensitive_attributes,
        })
    };
    let instances: Vec<Json> = inputs.iter().enumerate().map(instance).collect();
    let resource = json!({ "mode": "managed", "type": "terraform_data", "name": "user", "instances": instances });
    json!({ "version": 4, "resources": [resource] }).to_string()
}

#[test]
fn it_is_read_in_any_encoding_that_powershell_writes() {
    let marked = format!("\u{feff}{}\r\n", state(&["zoë", "ada"]));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let project = Project::new(&[("main.tf", USERS_FROM_INPUT)]);
        Ran::of(&mut project.command(&["check", "--state", "-"]), &bytes).says("keys: \"zoë\", \"ada\"");
    }
}

#[test]
fn an_unusable_file_names_the_command_that_makes_a_usable_one() {
    let whole = state(&["kim"]);
    for (content, complaint) in [
        (r#"{"encrypted_data": "x", "encryption_version": "v0"}"#, "encrypted"),
        ("PK\x03\x04", "binary plan"),
        (&whole[..40], "cut off"),
        ("", "empty"),
        (r#"{"version": 5, "resources": []}"#, "state format 5"),
        (r#"{"format_version": "2.0"}"#, "newer"),
        (r#"{"version": 3, "backend": {}}"#, "where the state is kept"),
        ("[]", "neither a state nor a plan"),
    ] {
        let project = Project::new(&[("main.tf", USERS), ("state", content)]);
        project.run(&["fix", "--state", "state"]).exits(2).says(complaint).says("terraform show -json");
        assert_eq!(project.read("main.tf"), USERS);
    }
}

#[test]
fn a_state_that_contradicts_the_source_is_refused() {
    let derived = USERS.replace("local.users[count.index]", "\"user-${local.users[count.index]}\"");
    for (source, inputs, code) in [
        (USERS, &["kim", "ada"][..], "converted"),
        (USERS, &["ada", "kim"], "state-contradicts"),
        (USERS, &["kim"], "state-contradicts"),
        (&derived, &["User-Kim", "path/user-ada"], "converted"),
        (&derived, &["user-ada", "user-kim"], "state-contradicts"),
    ] {
        let project = Project::new(&[("main.tf", source), ("state", &state(inputs))]);
        assert_eq!(project.codes(&["--state", "state"]), [format!("{code} terraform_data.user")], "{inputs:?}");
    }
}

#[test]
fn a_secret_in_the_state_is_never_a_key() {
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT), ("state", &sensitive_state(&["s3cret"]))]);
    project.run(&["diff", "--state", "state", "--unsafe"]).says("sensitive-key").never_says("s3cret");
}

#[test]
fn a_state_that_fits_two_roots_is_not_guessed_at() {
    let project = Project::new(&[
        ("dev/main.tf", USERS_FROM_INPUT),
        ("prod/main.tf", USERS_FROM_INPUT),
        ("state", &state(&["kim"])),
    ]);
    project.run(&["fix", "--state", "state"]).exits(2).says("fits both dev and prod");
    assert_eq!(project.keys(&["prod", "--state", "state"]), ["kim"]);
}
