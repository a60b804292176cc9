//! Where a list is written down, and how it reaches the module that counts it.

use super::draft::{Call, Draft, folder};
use super::edits::{EditableList, Place, data_file_text};
use super::hcl::{Block, literal};
use super::items::{Extra, Shape, composed};
use super::unseen::ChangeableList;
use serde_json::Value as Json;

#[derive(Clone)]
pub struct List {
    /// What `length` is given. It may be a map or a set.
    pub collection: String,
    /// The same in a form that takes an index.
    pub sequence: String,
    pub shape: Shape,
    /// The items' names in each deployment or module instance.
    pub variants: Vec<Vec<String>>,
    /// Whether the list as a whole may be sensitive.
    pub is_marked: bool,
    /// Whether a switch takes its items away somewhere, which `variants` does not show.
    pub may_be_emptied: bool,
    /// The position among the editable lists of the one that it is made from.
    pub source: usize,
    pub lineage: Lineage,
}

/// What has happened to a list since it was written down.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lineage {
    /// It was cut to a length, or joined and split, so that one item's going may let another come.
    pub is_cut: bool,
    /// Each item has become two.
    pub is_doubled: bool,
    /// Its items got a prefix, so a key that is one of their names belongs to a list beside it.
    pub is_renamed: bool,
}

impl List {
    /// The same items, as another expression gives them.
    pub fn spelled(&self, expression: String) -> Self {
        Self { collection: expression.clone(), sequence: expression, ..self.clone() }
    }

    pub fn shortest(&self) -> usize {
        if self.may_be_emptied { 0 } else { self.variants.iter().map(Vec::len).min().unwrap() }
    }

    /// How many items there are at least, even once one has been removed from the list as it is written down.
    pub fn always_left(&self) -> usize {
        self.shortest().saturating_sub(if self.lineage.is_doubled { 2 } else { 1 })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Inline,
    Local,
    Default,
    VariableFile,
    Argument,
    File,
    DataSource,
}

impl Draft<'_> {
    pub fn list(&mut self, level: usize) -> List {
        let random = self.random;
        let mut list = self.plain_list(level, Shape::choose(random));
        for _ in 0..random.weighted(&[(6, 0), (3, 1), (1, 2)]) {
            list = self.derive(level, list);
        }
        if list.shape == Shape::Strings && random.percent(5) {
            let value = format!("[for word in {} : \"${{word}}-${{{}}}\"]", list.sequence, self.late_value(level));
            list.sequence = self.local(level, "items", &value);
            (list.collection, list.shape) = (list.sequence.clone(), Shape::Late);
        }
        list
    }

    /// A list that has reached `level` with the items that were written down.
    pub fn plain_list(&mut self, level: usize, shape: Shape) -> List {
        let random = self.random;
        let origin = random.weighted(&[
            (1, Origin::Inline),
            (5, Origin::Local),
            (8, Origin::Default),
            (if self.deployments.len() > 1 { 24 } else { 6 }, Origin::VariableFile),
            (if level > 0 { 8 } else { 0 }, Origin::Argument),
            (2, Origin::File),
            (if self.options.reads_state { 10 } else { 0 }, Origin::DataSource),
        ]);
        // The level of the module in which the list is written down.
        let home = match origin {
            Origin::VariableFile | Origin::DataSource => 0,
            Origin::Default if random.percent(60) => 0,
            Origin::Argument => 1 + random.below(level),
            _ => random.below(level + 1),
        };
        let mut list = self.write_down(home, shape, origin);
        if self.has_secrets && random.percent(70) {
            self.add_secret(home, &mut list);
        }
        let holds_ids = matches!(shape, Shape::Objects(..) | Shape::Composite) && random.percent(15);
        if holds_ids {
            let id = self.late_value(home);
            let value = format!("[for item in {} : merge(item, {{ parent = {id} }})]", list.collection);
            list.collection = self.local(home, "items", &value);
        }
        for lower in home + 1..=level {
            let constraint = shape.constraint(random);
            // A type would drop the secret, which it does not name.
            let constraint = if self.has_secrets { None } else { constraint };
            let values = [list.collection.clone(), list.collection];
            list.collection = self.argument(lower, "items", Block::default().with_some("type", constraint), values);
            if holds_ids {
                self.variables_with_ids.push(list.collection.trim_start_matches("var.").to_owned());
            }
        }
        list.sequence =
            if shape == Shape::Map { format!("keys({})", list.collection) } else { list.collection.clone() };
        list
    }

    /// A string that a new environment does not know until it is applied.
    pub fn late_value(&mut self, level: usize) -> String {
        let name = self.name("anchor");
        self.add(level, Block::resource(&name));
        format!("terraform_data.{name}.id")
    }

    pub fn write_down(&mut self, level: usize, shape: Shape, origin: Origin) -> List {
        let random = self.random;
        let wanted = match (origin, self.modules[level].call) {
            (Origin::VariableFile, _) => self.deployments.len(),
            (Origin::Argument, Call::Twice | Call::CountOfTwo | Call::ForEachOfTwo) => 2,
            _ => 1,
        };
        let first = shape.names(random);
        let may_disagree = origin == Origin::Argument || self.options.writes_scripts || random.percent(15);
        let mut variants = vec![first.clone()];
        while variants.len() < wanted {
            if may_disagree {
                variants.push(shape.names(random));
            } else {
                variants.push(first[..first.len().saturating_sub(random.below(3))].to_vec());
            }
        }
        let texts: Vec<String> = variants.iter().map(|names| literal(&shape.value(names))).collect();
        let declaration = Block::default().with_some("type", shape.constraint(random));
        let mut data_file = String::new();
        let collection = match origin {
            Origin::Inline => texts[0].clone(),
            Origin::Local => self.local(level, "items", &texts[0]),
            Origin::Default => {
                let name = self.name("items");
                self.variable(level, &name, declaration.with("default", &texts[0]))
            }
            Origin::VariableFile => {
                let mut declaration = declaration;
                if random.percent(40) {
                    // Every deployment overrides this default.
                    declaration = declaration.with("default", literal(&shape.value(&shape.names(random))));
                }
                self.input("items", declaration, &texts)
            }
            Origin::Argument => self.argument(level, "items", declaration, [0, wanted - 1].map(|n| texts[n].clone())),
            Origin::File => {
                let (list, path) = self.data_file(level, shape, &first);
                data_file = path;
                list
            }
            Origin::DataSource => {
                let name = self.name("upstream");
                let block = self.data_source(level, &name).with("defaults", format!("{{ items = {} }}", texts[0]));
                self.add(level, block);
                format!("data.terraform_remote_state.{name}.outputs.items")
            }
        };
        let is_from_data_source = origin == Origin::DataSource;
        let name = collection.split('.').nth(if is_from_data_source { 2 } else { 1 }).unwrap_or_default().to_owned();
        let place = match origin {
            Origin::Inline => Place::Inline,
            Origin::Local | Origin::Argument => Place::Argument { name: name.clone(), file: ".tf".to_owned() },
            Origin::VariableFile => {
                Place::Argument { name: name.clone(), file: self.deployments[0].variable_file.clone() }
            }
            Origin::Default | Origin::DataSource => Place::Block(name.clone()),
            Origin::File => Place::File(data_file),
        };
        if level == 0 && matches!(origin, Origin::Default | Origin::VariableFile | Origin::DataSource) {
            self.changeable_lists.push(ChangeableList { name, is_from_data_source, shape, variants: variants.clone() });
        }
        for names in &mut variants {
            *names = names.iter().map(|name| composed(name)).collect();
            if shape == Shape::Map {
                names.sort();
                names.dedup();
            }
        }
        List { variants, ..self.list_at(EditableList::new(shape, first, place), collection) }
    }

    /// Notes where a list can be edited. `collection` is the expression that gives it.
    pub fn list_at(&mut self, editable: EditableList, collection: String) -> List {
        let (shape, variants) = (editable.shape, vec![editable.names.clone()]);
        self.editable_lists.push(editable);
        let (source, lineage) = (self.editable_lists.len() - 1, Lineage::default());
        List {
            sequence: collection.clone(),
            collection,
            shape,
            variants,
            is_marked: false,
            may_be_emptied: false,
            source,
            lineage,
        }
    }

    /// The list, and the path of its file.
    fn data_file(&mut self, level: usize, shape: Shape, names: &[String]) -> (String, String) {
        let value = shape.value(names);
        let (format, ending) = match (shape, &value) {
            (Shape::Objects(identity, Extra::Text), _) => ("csv", format!("{identity}.csv")),
            (_, Json::Array(items)) if !items.is_empty() && self.random.percent(60) => ("yaml", "yaml".to_owned()),
            _ => ("json", "json".to_owned()),
        };
        let name = format!("{}.{ending}", self.name("items"));
        self.data_files.insert(folder(level) + &name, data_file_text(&name, &value));
        (
            self.local(level, "items", &format!("{format}decode(file(\"${{path.module}}/{name}\"))")),
            folder(level) + &name,
        )
    }

    fn add_secret(&mut self, level: usize, list: &mut List) {
        let plain = &list.collection;
        let value = if matches!(list.shape, Shape::Objects(..) | Shape::Composite) {
            let name = self.name("token");
            let declaration = Block::default().with("default", "\"hush\"").with("sensitive", "true");
            let token = self.variable(level, &name, declaration);
            format!("[for item in {plain} : merge(item, {{ token = {token} }})]")
        } else if self.random.percent(30) {
            list.is_marked = true;
            format!("sensitive({plain})")
        } else {
            return;
        };
        list.collection = self.local(level, "items", &value);
    }
}
