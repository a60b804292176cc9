//! Trees that are large in one way each, and that convert whole.

use anyhow::{Context, Result};
use std::path::Path;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
    /// Roots that have nothing to do with each other
    Modules,
    /// Blocks in one module, each over a list of its own
    Blocks,
    /// Blocks in one module, all over one list
    Family,
    /// Blocks in one module, each with a switch and a reference
    Switches,
    /// Blocks in one module, each in a file of its own and reading the one before
    Chain,
    /// Calls in one module, each with a switch and reading the next
    CallChain,
    /// Items in one list
    Items,
    /// References to one block
    References,
    /// Variable files of one root
    Deployments,
    /// Roots with three variable files each, all in one shared folder
    SharedVarFiles,
    /// Roots that call one module
    Callers,
    /// Locals that each read the next one twice
    LocalsDiamond,
    /// Modules that each call the next one twice
    CallsDiamond,
}

const VARIABLE: &str = "variable \"users\" {\n  type = list(object({ name = string, team = string }))\n}\n\n";

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn users(count: usize) -> String {
    format!("[\n{}  ]", repeated(count, |n| format!("    {{ name = \"user-{n}\", team = \"team-{}\" }},\n", n % 7)))
}

fn local(name: &str, value: &str) -> String {
    format!("locals {{\n  {name} = {value}\n}}\n\n")
}

fn output(name: &str, value: &str) -> String {
    format!("output \"{name}\" {{\n  value = {value}\n}}\n\n")
}

fn resource(name: &str, count: &str, input: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  count = {count}\n  input = {input}\n}}\n\n")
}

fn walk(name: &str, list: &str) -> String {
    resource(name, &format!("length({list})"), &format!("{list}[count.index].team"))
        + &output(name, &format!("terraform_data.{name}[*].id"))
}

fn over_own_list(name: &str, items: usize) -> String {
    local(name, &users(items)) + &walk(name, &format!("local.{name}"))
}

impl Shape {
    /// Large enough that starting the program is a small part.
    pub fn small_size(self) -> usize {
        match self {
            Self::Modules
            | Self::Blocks
            | Self::Family
            | Self::Chain
            | Self::CallChain
            | Self::Deployments
            | Self::SharedVarFiles
            | Self::Callers => 1000,
            Self::Switches | Self::Items | Self::References => 5000,
            Self::LocalsDiamond => 100,
            Self::CallsDiamond => 20,
        }
    }

    pub fn write(self, size: usize, folder: &Path) -> Result<()> {
        std::fs::create_dir(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        self.files(size).into_iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            Ok(std::fs::write(path, text)?)
        })
    }

    fn files(self, size: usize) -> Vec<(String, String)> {
        let root = |text: String| vec![("main.tf".to_owned(), text)];
        let many = |file: &dyn Fn(usize) -> (String, String)| (0..size).map(file).collect::<Vec<_>>();
        let over_variable = VARIABLE.to_owned() + &walk("user", "var.users");
        match self {
            Self::Modules => many(&|n| (format!("root-{n}/main.tf"), over_own_list("users", 3))),
            Self::Blocks => root(repeated(size, |n| over_own_list(&format!("users_{n}"), 3))),
            Self::Family => {
                root(local("users", &users(3)) + &repeated(size, |n| walk(&format!("user_{n}"), "local.users")))
            }
            Self::Switches => root(
                local("on", "true")
                    + &repeated(size, |n| {
                        let name = format!("flag_{n}");
                        resource(&name, "local.on ? 1 : 0", "1")
                            + &output(&name, &format!("terraform_data.{name}[0].id"))
                    }),
            ),
            Self::Chain => {
                let input = |n: usize| format!("terraform_data.user_{n}[count.index].id");
                let link = |n| {
                    (format!("user_{n}.tf"), resource(&format!("user_{}", n + 1), "length(local.users)", &input(n)))
                };
                [root(local("users", &users(3)) + &walk("user_0", "local.users")), many(&link)].concat()
            }
            Self::CallChain => {
                let call = |n: usize| {
                    let input = if n + 1 < size { format!("module.part_{}[0].id", n + 1) } else { "1".to_owned() };
                    let arguments = format!("source = \"./part\"\n  count  = local.on ? 1 : 0\n  input  = {input}");
                    format!("module \"part_{n}\" {{\n  {arguments}\n}}\n\n")
                };
                let part = "variable \"input\" {}\n\n".to_owned() + &resource("this", "1", "var.input");
                let part = ("part/main.tf".to_owned(), part + &output("id", "terraform_data.this[0].id"));
                [root(local("on", "true") + &repeated(size, call)), vec![part]].concat()
            }
            Self::Items => root(over_own_list("users", size)),
            Self::References => root(
                over_own_list("users", 3)
                    + &repeated(size, |n| {
                        output(&format!("id_{n}"), ["terraform_data.users[1].id", "terraform_data.users[*].id"][n % 2])
                    }),
            ),
            Self::Deployments => {
                [root(over_variable), many(&|n| (format!("envs/env-{n}.tfvars"), format!("users = {}\n", users(3))))]
                    .concat()
            }
            Self::SharedVarFiles => {
                let var_file = |n: usize| {
                    let stage = ["dev", "staging", "prod"][n % 3];
                    (format!("variables/root-{}-{stage}.tfvars", n / 3), format!("users = {}\n", users(1 + n % 3)))
                };
                [many(&|n| (format!("root-{n}/main.tf"), over_variable.clone())), (0..3 * size).map(var_file).collect()]
                    .concat()
            }
            Self::Callers => {
                let call = format!("module \"team\" {{\n  source = \"../team\"\n  users = {}\n}}\n", users(3));
                [
                    vec![("team/main.tf".to_owned(), over_variable)],
                    many(&|n| (format!("root-{n}/main.tf"), call.clone())),
                ]
                .concat()
            }
            Self::LocalsDiamond => {
                let level = |n| {
                    local(&format!("l{n}"), &format!("distinct(concat(local.l{next}, local.l{next}))", next = n + 1))
                };
                root(repeated(size, level) + &local(&format!("l{size}"), &users(3)) + &walk("user", "local.l0"))
            }
            Self::CallsDiamond => {
                let call =
                    |name: &str, n: usize| format!("module \"{name}\" {{\n  source = \"../level-{}\"\n}}\n\n", n + 1);
                let last = vec![(format!("level-{size}/main.tf"), over_own_list("users", 3))];
                [many(&|n| (format!("level-{n}/main.tf"), call("left", n) + &call("right", n))), last].concat()
            }
        }
    }
}
