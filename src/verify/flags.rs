//! The flags that the engine's `plan` gets, from our command line and from the environment.

use super::gap::Gap;
use std::ffi::OsString;

/// With one of these, a plan is not the one that an ordinary apply would make. Not every engine records that in it.
const PARTIAL_FLAGS: [&str; 7] =
    ["target", "target-file", "exclude", "exclude-file", "refresh-only", "destroy", "invoke"];
/// The engine adds the words of this variable to every command.
pub const FOR_EVERY_COMMAND: &str = "TF_CLI_ARGS";
const FOR_PLAN: &str = "TF_CLI_ARGS_plan";
const FOR_INIT: &str = "TF_CLI_ARGS_init";
const COMMAND_LINE: &str = "the arguments";

pub struct Flags(Vec<Flag>);

struct Flag {
    name: String,
    place: &'static str,
}

impl Flags {
    pub fn read(arguments: &[OsString]) -> Self {
        Self::with_variable(FOR_PLAN, arguments)
    }

    /// Those that the environment gives to `init`.
    pub fn of_init() -> Self {
        Self::with_variable(FOR_INIT, &[])
    }

    fn with_variable(for_the_command: &'static str, arguments: &[OsString]) -> Self {
        let mut flags = Vec::new();
        for variable in [FOR_EVERY_COMMAND, for_the_command] {
            let text = std::env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned();
            let words = shlex::split(&text).unwrap_or_else(|| text.split_whitespace().map(str::to_owned).collect());
            flags.extend(words.iter().filter_map(|word| parse_flag(word, variable)));
        }
        flags.extend(arguments.iter().filter_map(|word| parse_flag(&word.to_string_lossy(), COMMAND_LINE)));
        Self(flags)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|flag| flag.name == name)
    }

    /// Whether the flag is on the command line, and not only in the environment.
    pub fn has_argument(&self, name: &str) -> bool {
        self.0.iter().any(|flag| flag.name == name && flag.place == COMMAND_LINE)
    }

    /// The first flag that makes the plan partial.
    pub fn gap(&self) -> Option<Gap> {
        self.0.iter().find_map(|flag| {
            let name = PARTIAL_FLAGS.into_iter().find(|partial| *partial == flag.name)?;
            Some(Gap::Flag { name, place: flag.place })
        })
    }
}

/// Returns `None` for a word that is no flag, or that switches a mode off, as `-destroy=false` does.
fn parse_flag(word: &str, place: &'static str) -> Option<Flag> {
    let word = word.strip_prefix('-')?.trim_start_matches('-');
    match word.split_once('=').unwrap_or((word, "true")) {
        ("destroy" | "refresh-only", "0" | "f" | "F" | "false" | "False" | "FALSE") => None,
        (name, _) => Some(Flag { name: name.to_owned(), place }),
    }
}
