//! The shape of the source: each layer uses only those above it, and no files use each other in a circle.
//!
//! A file uses another if it names something that the other defines. A `pub use` only passes a name on, so it is
//! followed to the definition. Test code is left out.
#![cfg(test)]

use petgraph::graph::DiGraph;
use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::{Item, UseTree, Visibility};

/// Such as `["model", "module", "Name"]`.
type ItemPath = Vec<String>;

#[derive(Default)]
struct RustFile {
    shown: String,
    /// In the order in which they are declared.
    children: Vec<String>,
    definitions: BTreeSet<String>,
    imports: BTreeMap<String, ItemPath>,
    glob_imports: Vec<ItemPath>,
    mentions: BTreeSet<ItemPath>,
}

struct Crate(BTreeMap<ItemPath, RustFile>);

#[test]
fn each_layer_uses_only_those_above_it() {
    let source = Crate::read();
    let layers = &source.0[&ItemPath::new()].children;
    let rank = |module: &ItemPath| layers.iter().position(|layer| Some(layer) == module.first());
    let uses = source.uses();
    assert!(layers.len() > 10 && uses.len() > 500, "the source was not found");
    let upwards = uses.iter().filter(|(user, used)| !user.is_empty() && rank(user) < rank(used));
    let upwards: Vec<String> =
        upwards.map(|(user, used)| format!("{} uses {}", source.0[user].shown, source.0[used].shown)).collect();
    assert!(upwards.is_empty(), "against the order in src/lib.rs:\n{}", upwards.join("\n"));
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let source = Crate::read();
    let mut graph = DiGraph::<&str, ()>::new();
    let nodes: BTreeMap<_, _> = source.0.iter().map(|(module, file)| (module, graph.add_node(&file.shown))).collect();
    graph.extend_with_edges(source.uses().iter().map(|(user, used)| (nodes[user], nodes[used])));
    let mut circles = String::new();
    for mut files in petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|files| files.len() > 1) {
        files.sort_unstable();
        for file in &files {
            let used = graph.neighbors(*file).filter(|other| files.contains(other));
            let used: Vec<&str> = used.map(|other| graph[other]).collect();
            circles += &format!("{} uses {}\n", graph[*file], used.join(", "));
        }
        circles += "\n";
    }
    assert!(circles.is_empty(), "these files form circles:\n{circles}");
}

impl Crate {
    fn read() -> Self {
        let mut source = Self(BTreeMap::new());
        source.add(ItemPath::new(), PathBuf::from("src/lib.rs"));
        source
    }

    fn add(&mut self, module: ItemPath, path: PathBuf) {
        let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&path)).unwrap();
        let mut file = RustFile { shown: path.to_string_lossy().replace("src/../", ""), ..RustFile::default() };
        for item in syn::parse_file(&text).unwrap().items {
            match item {
                _ if item.to_token_stream().to_string().starts_with("# [cfg (test)]") => {}
                Item::Mod(child) => {
                    file.children.push(child.ident.to_string());
                    self.add([&module[..], &[child.ident.to_string()]].concat(), file_of(&child, &path));
                }
                Item::Use(import) => file.import(Vec::new(), &import.tree, &import.vis),
                _ => {
                    file.definitions.extend(name_of(&item));
                    find_paths(item.to_token_stream(), &mut file.mentions);
                }
            }
        }
        self.0.insert(module, file);
    }

    /// Each module, with each other one that it uses.
    fn uses(&self) -> BTreeSet<(ItemPath, ItemPath)> {
        let mut uses = BTreeSet::new();
        for (module, file) in &self.0 {
            let used = file.mentions.iter().filter_map(|path| self.home_of(module, path));
            uses.extend(used.filter(|used| used != module).map(|used| (module.clone(), used)));
        }
        uses
    }

    /// The module that defines what `path` names in `module`. Nothing for a module, a variable or another crate's item.
    fn home_of(&self, module: &[String], path: &[String]) -> Option<ItemPath> {
        let (file, (first, rest)) = (&self.0[module], path.split_first()?);
        match first.as_str() {
            "crate" => self.home_of(&[], rest),
            "self" => self.home_of(module, rest),
            "super" => self.home_of(module.split_last()?.1, rest),
            _ if file.children.contains(first) && !rest.is_empty() => {
                self.home_of(&[module, &path[..1]].concat(), rest)
            }
            _ if file.definitions.contains(first) => Some(module.to_vec()),
            _ => match file.imports.get(first) {
                Some(import) if import.len() > 1 && (import[0] != *first || file.children.contains(first)) => {
                    self.home_of(module, &[import, rest].concat())
                }
                Some(_) => None,
                None => {
                    let mut globs = file.glob_imports.iter().filter(|glob| !glob.contains(first));
                    globs.find_map(|glob| self.home_in_glob(module, glob, path))
                }
            },
        }
    }

    fn home_in_glob(&self, module: &[String], glob: &[String], path: &[String]) -> Option<ItemPath> {
        let is_ours = matches!(glob[0].as_str(), "crate" | "super") || self.0[module].children.contains(&glob[0]);
        if is_ours { self.home_of(module, &[glob, path].concat()) } else { None }
    }
}

impl RustFile {
    fn import(&mut self, mut path: ItemPath, tree: &UseTree, visibility: &Visibility) {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, visibility);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree, visibility));
            }
            UseTree::Glob(_) => return self.glob_imports.push(path),
            UseTree::Name(name) => (name.ident.to_string(), name.ident.to_string()),
            UseTree::Rename(rename) => (rename.ident.to_string(), rename.rename.to_string()),
        };
        let name = if name == "self" { path[path.len() - 1].clone() } else { name };
        if original != "self" {
            path.push(original);
        }
        // A trait is used without being named.
        if matches!(visibility, Visibility::Inherited) {
            self.mentions.insert(path.clone());
        }
        self.imports.insert(name, path);
    }
}

fn file_of(child: &syn::ItemMod, parent: &Path) -> PathBuf {
    let folder = parent.parent().unwrap();
    if let Some(attribute) = child.attrs.iter().find(|attribute| attribute.path().is_ident("path")) {
        let path = attribute.meta.require_name_value().unwrap().value.to_token_stream().to_string();
        return folder.join(path.trim_matches('"'));
    }
    let flat = folder.join(format!("{}.rs", child.ident));
    let is_flat = Path::new(env!("CARGO_MANIFEST_DIR")).join(&flat).exists();
    if is_flat { flat } else { folder.join(child.ident.to_string()).join("mod.rs") }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// Every `a::b::c` in the tokens, those in macro calls too. Fields and methods follow a dot, and are left out.
fn find_paths(tokens: TokenStream, found: &mut BTreeSet<ItemPath>) {
    let (mut path, mut before) = (ItemPath::new(), String::new());
    for token in tokens {
        match &token {
            TokenTree::Ident(name) if before == "::" => path.push(name.to_string()),
            TokenTree::Ident(name) => {
                found.insert(std::mem::take(&mut path));
                if before != "." {
                    path.push(name.to_string());
                }
            }
            TokenTree::Group(group) => find_paths(group.stream(), found),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
        before = match &token {
            TokenTree::Punct(sign) if before == ":" || before == "." => format!("{before}{sign}"),
            TokenTree::Punct(sign) if sign.as_char() != ':' || sign.spacing() == Spacing::Joint => sign.to_string(),
            _ => String::new(),
        };
    }
    found.insert(path);
}
