//! The edits that people make to a list once it is converted.

use super::hcl::literal;
use super::items::{Shape, composed};
use crate::support::Tree;
use regex::Regex;
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

/// A list as it is written down, in the first deployment or module instance.
pub struct EditableList {
    pub shape: Shape,
    pub names: Vec<String>,
    pub place: Place,
    /// A list of strings that is edited with it: where that stands, and what each name is prefixed with there.
    pub in_step: Option<(Place, String)>,
    /// The numbers that are kept equal to its length, where they are still there.
    pub lengths: Vec<Place>,
}

#[derive(Clone)]
pub enum Place {
    /// In the first argument or local of this name, in a file whose name ends so.
    Argument {
        name: String,
        file: String,
    },
    /// In the block with this label.
    Block(String),
    /// Wherever the list is used.
    Inline,
    File(String),
    /// The `count` of the block with this label.
    Count(String),
    /// Wherever these references stand, which are the list's items.
    References(Vec<String>),
}

#[derive(Clone, Debug)]
pub enum ItemEdit {
    Remove(usize),
    /// At the front, so that every other item gets another position.
    Add,
    /// Gives the item another value in an attribute that does not name it.
    Change(usize),
}

impl EditableList {
    pub fn new(shape: Shape, names: Vec<String>, place: Place) -> Self {
        Self { shape, names, place, in_step: None, lengths: Vec::new() }
    }

    /// A text of several lines is no key. Unless it is a `name`, the object's other attributes stand in for it.
    pub fn has_its_names_in_the_keys(&self) -> bool {
        let has_a_stand_in = matches!(self.shape, Shape::Objects(identity, _) if identity != "name");
        !has_a_stand_in || !self.names.iter().any(|name| name.contains('\n'))
    }

    pub fn has_a_repeat(&self) -> bool {
        self.names.iter().map(|name| composed(name)).collect::<BTreeSet<_>>().len() < self.names.len()
    }

    /// The name of the item that the edit is about. Returns `None` if the list allows no such edit.
    pub fn item_of(&self, edit: &ItemEdit) -> Option<String> {
        let has_attributes = matches!(self.shape, Shape::Objects(..) | Shape::Composite | Shape::Map);
        match edit {
            ItemEdit::Remove(position) => self.names.get(*position).cloned(),
            ItemEdit::Change(position) if has_attributes => self.names.get(*position).cloned(),
            ItemEdit::Change(_) => None,
            ItemEdit::Add => {
                let fresh: &[&str] = match self.shape {
                    Shape::Numbers => &["7002"],
                    Shape::Bools => &["true", "false"],
                    // Each of these repeats a part of some other item.
                    Shape::Composite => &["a/22", "b/22"],
                    _ => &["Added"],
                };
                let is_new = |name: &&&str| !self.names.iter().any(|known| known == *name);
                let repeats_a_part = |name: &&&str| self.names.iter().any(|known| known.starts_with(&name[..1]));
                let new = || fresh.iter().filter(is_new);
                new().find(repeats_a_part).or(new().next()).map(|name| (*name).to_owned())
            }
        }
    }

    /// The files that the edit changes, with their new text. Returns `None` if the list is not found as it was written.
    pub fn edited(&self, tree: &Tree, edit: &ItemEdit) -> Option<Tree> {
        let (name, mut names) = (self.item_of(edit)?, self.names.clone());
        match edit {
            ItemEdit::Remove(position) => _ = names.remove(*position),
            ItemEdit::Add => names.insert(0, name.clone()),
            ItemEdit::Change(_) => {}
        }
        let mut new = self.shape.value(&names);
        if let ItemEdit::Change(position) = edit {
            let item = if self.shape == Shape::Map { &mut new[&name] } else { &mut new[position] };
            match self.shape {
                Shape::Composite => item["description"] = json!("edited"),
                _ => item["size"] = json!(item["size"].as_u64().unwrap() + 100),
            }
        }
        let mut tree = tree.clone();
        match &self.place {
            Place::References(items) => edit_references(&mut tree, items, edit, &name)?,
            place => place.replace(&mut tree, &self.shape.value(&self.names), &new)?,
        }
        for place in &self.lengths {
            place.replace(&mut tree, &json!(self.names.len()), &json!(names.len()));
        }
        if let Some((place, prefix)) = &self.in_step {
            let prefixed = |names: &[String]| names.iter().map(|name| json!(format!("{prefix}{name}"))).collect();
            place.replace(&mut tree, &prefixed(&self.names), &prefixed(&names))?;
        }
        Some(tree)
    }

    /// The position of the item whose key this is, if the key is just its name.
    pub fn position_of(&self, key: &str) -> Option<usize> {
        let prefix = self.in_step.as_ref().map_or("", |(_, prefix)| prefix);
        let key = key.strip_prefix(prefix).unwrap_or(key);
        let positions: Vec<usize> =
            (0..self.names.len()).filter(|position| composed(&self.names[*position]) == key).collect();
        if let [only] = positions[..] { Some(only) } else { None }
    }
}

impl Place {
    fn replace(&self, tree: &mut Tree, old: &Json, new: &Json) -> Option<()> {
        let (old_text, new_text) = (literal(old), literal(new));
        let (before, file) = match self {
            Self::File(name) => return tree.insert(name.clone(), data_file_text(name, new).into_bytes()).map(drop),
            Self::Argument { name, file } => (format!(r"(?m)^ *{name} += \[?"), file.as_str()),
            Self::Block(label) => (format!(r#"(?s)"{label}" \{{.*?defaults? += (?:\{{ items = )?"#), ".tf"),
            Self::Count(label) => (format!(r#""{label}" \{{\n(?: .*\n)*? +count += "#), ".tf"),
            Self::References(_) => return None,
            // A short list could be taken for an index, or for one of the generator's own.
            Self::Inline if old_text.len() < 12 => return None,
            Self::Inline => (String::new(), ".tf"),
        };
        let pattern = Regex::new(&format!("({before}){}", regex::escape(&old_text))).unwrap();
        let limit = if matches!(self, Self::Inline) { 0 } else { 1 };
        let mut is_found = false;
        for (_, bytes) in tree.iter_mut().filter(|(name, _)| name.ends_with(file) && !name.ends_with("moved.tf")) {
            let text = str::from_utf8(bytes).unwrap();
            if pattern.is_match(text) && (limit == 0 || !is_found) {
                is_found = true;
                *bytes = pattern
                    .replacen(text, limit, |found: &regex::Captures<'_>| format!("{}{new_text}", &found[1]))
                    .into_owned()
                    .into_bytes();
            }
        }
        if is_found { Some(()) } else { None }
    }
}

/// Removes a reference, or adds the string `name` before the first, in the form that the list has by now.
fn edit_references(tree: &mut Tree, items: &[String], edit: &ItemEdit, name: &str) -> Option<()> {
    let position = if let ItemEdit::Remove(position) = edit { *position } else { 0 };
    let item = regex::escape(&items[position]);
    let in_an_object = format!(r#"\{{\s*name += "[^"]*",?\s*(?<field>\w+) += {item}\s*\}}"#);
    let in_a_map = format!(r#"(?<key>[\w"-]+) += {item}"#);
    let pattern = Regex::new(&format!("(?:{in_an_object}|{in_a_map}|{item}),?")).unwrap();
    let edited = |found: &regex::Captures<'_>| match (edit, found.name("field"), found.name("key")) {
        (ItemEdit::Remove(_), ..) => String::new(),
        (_, Some(field), _) => format!("{{ name = \"{name}\", {} = \"new\" }}, {}", field.as_str(), &found[0]),
        (_, _, Some(_)) => format!("{name} = \"new\", {}", &found[0]),
        _ => format!("\"{name}\", {}", &found[0]),
    };
    let before = tree.clone();
    for (_, bytes) in tree.iter_mut().filter(|(name, _)| name.ends_with(".tf")) {
        *bytes = pattern.replace_all(str::from_utf8(bytes).unwrap(), edited).into_owned().into_bytes();
    }
    if *tree == before { None } else { Some(()) }
}

/// The list in the format that the file's name says.
pub fn data_file_text(name: &str, list: &Json) -> String {
    let items = list.as_array().map_or(&[][..], Vec::as_slice);
    if name.ends_with(".csv") {
        let identity = name.rsplit('.').nth(1).unwrap();
        let row = |item: &Json| {
            format!("\"{}\",{},same\n", item[identity].as_str().unwrap().replace('"', "\"\""), item["size"])
        };
        format!("{identity},size,extra\n{}", items.iter().map(row).collect::<String>())
    } else if name.ends_with(".yaml") && !items.is_empty() {
        items.iter().map(|item| format!("- {item}\n")).collect()
    } else {
        format!("{list:#}\n")
    }
}
