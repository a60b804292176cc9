//! The names of files and folders that mean something: those that tools fix, and those that people commonly choose.

pub const CONFIG_FILE: &str = ".tfcodemod.toml";

// Git.

pub const GIT_FOLDER: &str = ".git";
pub const GIT_IGNORE_FILE: &str = ".gitignore";
pub const GIT_EXCLUDE_FILE: &str = ".git/info/exclude";

// The engine.

/// Where `init` puts modules and providers, unless `TF_DATA_DIR` names another folder.
pub const DATA_FOLDER: &str = ".terraform";
pub const LOCAL_STATE_FILE: &str = "terraform.tfstate";
/// It holds a folder for each local workspace.
pub const WORKSPACES_FOLDER: &str = "terraform.tfstate.d";
pub const DEFAULT_TEST_FOLDER: &str = "tests";

// Version managers.

/// asdf's file, which has a line for each tool.
pub const TOOL_VERSIONS_FILE: &str = ".tool-versions";
/// The files by which tfenv, tofuenv, tenv and asdf choose an engine.
pub const VERSION_FILES: [&str; 3] = [".terraform-version", ".opentofu-version", TOOL_VERSIONS_FILE];

// Terragrunt.

pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
/// Newer versions merge this file into the unit beside it.
pub const AUTOMATIC_INCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";
pub const STACK_FOLDER: &str = ".terragrunt-stack";
pub const STACK_MANIFEST_FILE: &str = ".terragrunt-stack-manifest";
/// Where a stack writes the `values` of a unit.
pub const VALUES_FILE: &str = "terragrunt.values.hcl";
/// Where newer versions write the inputs that are null.
pub const NULL_INPUTS_FILE: &str = ".terragrunt-null-vars.auto.tfvars.json";
/// What Terragrunt keeps beside the module's files in its copy.
pub const BOOKKEEPING_FILES: [&str; 5] =
    [".terragrunt-init-required", ".terragrunt-module-manifest", ".terragrunt-source-version", UNIT_FILE, VALUES_FILE];
const CACHE_FOLDER: &str = ".terragrunt-cache";

// Folders that are not searched.

/// Tools fill these with copies of modules.
pub const COPY_FOLDERS: [&str; 3] = [DATA_FOLDER, CACHE_FOLDER, STACK_FOLDER];
/// These are skipped even in the search for variable files that git ignores.
pub const FOLDERS_WITHOUT_VAR_FILES: [&str; 5] = [DATA_FOLDER, CACHE_FOLDER, STACK_FOLDER, GIT_FOLDER, "node_modules"];

// Common names of folders.

/// A root below one of these shows how to call a module, and is not deployed for real.
pub const EXAMPLE_FOLDERS: [&str; 7] = ["example", "examples", "test", "tests", "fixtures", "testdata", "wrappers"];
/// A variable file below one of these is for a test. `test` is missing, since it as often names an environment.
pub const TEST_INPUT_FOLDERS: [&str; 4] = ["examples", "tests", "fixtures", "testdata"];
/// A module below one of these is meant to be called.
pub const LIBRARY_FOLDERS: [&str; 2] = ["modules", "wrappers"];
/// These hold a folder for each environment.
pub const ENVIRONMENT_FOLDERS: [&str; 7] = ["env", "envs", "environments", "live", "stages", "accounts", "variables"];
/// A folder of this name holds tests, unless its place shows that it is an environment.
pub const TEST_OR_ENVIRONMENT_FOLDER: &str = "test";
/// The neighbours of a folder of this name are environments.
pub const PRODUCTION_FOLDER: &str = "prod";
/// These often hold only the files that roots link to. A leading `_` or `.` does not count.
pub const LINK_POOL_FOLDERS: [&str; 5] = ["base", "common", "shared", "template", "templates"];
/// These hold Terragrunt files for units to include, as do folders whose names start with `_`.
pub const INCLUDE_FOLDERS: [&str; 2] = ["common", "shared"];

// Common names of variable files.

/// A file of one of these names is passed together with another.
pub const SHARED_LAYER_STEMS: [&str; 7] = ["common", "shared", "global", "globals", "base", "defaults", "secrets"];
/// Those of them that may also name an environment, such as an account for shared services.
pub const LAYER_OR_ENVIRONMENT_STEMS: [&str; 2] = ["shared", "global"];
/// A file with this in its name may be for `-backend-config`.
pub const BACKEND_WORD: &str = "backend";
/// A file or folder with one of these words in its name holds sample values.
pub const SAMPLE_WORDS: [&str; 3] = ["example", "sample", "template"];
/// A file that is named after one of these is no sample, despite the word.
pub const EXAMPLE_DOMAINS: [&str; 3] = ["example.com", "example.org", "example.net"];
/// These make a sample only after `.tfvars`, as in `terraform.tfvars.tpl`.
pub const TEMPLATE_ENDINGS: [&str; 10] =
    ["tpl", "tmpl", "tftpl", "dist", "default", "in", "j2", "jinja", "jinja2", "erb"];
