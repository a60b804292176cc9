//! Small configurations that many tests start from.

/// One block that counts a local list, and so can be converted.
pub const USERS: &str = r#"locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}
"#;

/// The same block over a variable that nothing sets.
pub const USERS_FROM_INPUT: &str = r#"variable "users" {
  type = list(string)
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}
"#;

/// A block over a list that only the engine knows: the output of the root in `source`, which is `LIST_SOURCE`.
pub const USERS_FROM_DATA: &str = r#"data "terraform_remote_state" "source" {
  backend = "local"
  config  = { path = "source/terraform.tfstate" }
}

resource "terraform_data" "user" {
  count = length(data.terraform_remote_state.source.outputs.users)
  input = data.terraform_remote_state.source.outputs.users[count.index]
}
"#;

pub const LIST_SOURCE: &str = "output \"users\" {\n  value = [\"kim\", \"ada\"]\n}\n";

/// `USERS` with another expression for its list.
pub fn users_from(list: &str) -> String {
    USERS.replace(r#"["kim", "ada"]"#, list)
}

/// `USERS_FROM_INPUT` with a default for its variable.
pub fn users_with_default(list: &str) -> String {
    USERS_FROM_INPUT.replace("list(string)\n", &format!("list(string)\n  default = {list}\n"))
}
