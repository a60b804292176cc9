//! Lists that are computed from other lists.

use super::draft::Draft;
use super::edits::{EditableList, Place};
use super::hcl::{Block, literal};
use super::items::{Extra, Shape, composed};
use super::lists::{Lineage, List};
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
enum Step {
    Concat,
    Flatten,
    Reverse,
    Slice,
    Choose,
    Filter,
    Project,
    Wrap,
    Split,
    Sort,
    Distinct,
    Set,
    Product,
    NestedLoops,
}

impl Draft<'_> {
    pub fn derive(&mut self, level: usize, mut list: List) -> List {
        let (old, shape, shortest) = (list.sequence.clone(), list.shape, list.always_left());
        let mut steps = vec![Step::Reverse, Step::Slice];
        match shape {
            Shape::Strings | Shape::Map => {
                steps.extend([Step::Concat, Step::Flatten, Step::Filter, Step::Wrap, Step::Sort, Step::Distinct]);
                steps.extend([Step::Set, Step::Set, Step::Product, Step::NestedLoops]);
                if shortest > 0 {
                    steps.push(Step::Split);
                }
            }
            Shape::Objects(..) => steps.extend([Step::Concat, Step::Flatten, Step::Filter, Step::Project]),
            Shape::Numbers => steps.extend([Step::Concat, Step::Flatten, Step::Set]),
            _ => {}
        }
        // A conditional needs one type for all the items.
        if matches!(shape, Shape::Strings | Shape::Numbers | Shape::Composite) {
            steps.push(Step::Choose);
        }
        if shape == Shape::Map {
            list.shape = Shape::Strings;
        }
        let added = self.name(if shape == Shape::Numbers { "70" } else { "added" });
        let tail = literal(&list.shape.value(std::slice::from_ref(&added)));
        let text = shape.path_to_text();
        let step = self.random.pick(&steps);
        let value = match step {
            Step::Concat => format!("concat({old}, {tail})"),
            Step::Flatten => format!("flatten([{old}, [{tail}]])"),
            Step::Reverse => format!("reverse({old})"),
            Step::Slice => format!("slice({old}, 0, {shortest})"),
            Step::Choose => {
                let switch = self.switch(level);
                list.may_be_emptied |= !switch.is_always_on;
                format!("({} ? {old} : [])", switch.condition)
            }
            Step::Filter => format!("[for item in {old} : item if item{text} != \"db\"]"),
            Step::Project => self.random.pick(&[format!("({old}[*]{text})"), format!("[for x in {old} : x{text}]")]),
            Step::Wrap => format!("[for word in {old} : {{ name = word, size = length(word), extra = \"same\" }}]"),
            Step::Split => format!("split(\",\", join(\",\", {old}))"),
            Step::Sort => format!("sort({old})"),
            Step::Distinct => format!("distinct({old})"),
            Step::Set => format!("toset({old})"),
            Step::Product => format!("setproduct({old}, [\"y\", \"x\"])"),
            Step::NestedLoops => {
                format!("flatten([for zone in {old} : [for port in [443, 80] : {{ zone = zone, port = port }}]])")
            }
        };
        for names in &mut list.variants {
            follow(step, names, &added, shortest);
        }
        list.shape = match step {
            Step::Project => Shape::Strings,
            Step::Wrap => Shape::Objects("name", Extra::Text),
            Step::Product => Shape::Pairs,
            Step::NestedLoops => Shape::Composite,
            // The order of a set depends on whether a variable's type has turned the numbers into text.
            Step::Set if shape == Shape::Numbers => Shape::Mixed,
            _ => list.shape,
        };
        list.lineage.is_cut |= matches!(step, Step::Slice | Step::Split);
        list.lineage.is_doubled |= matches!(step, Step::Product | Step::NestedLoops);
        list.is_marked |= self.has_secrets;
        list.collection = if self.random.percent(80) { self.local(level, "items", &value) } else { value };
        list.sequence = list.collection.clone();
        if matches!(step, Step::Set) {
            list.sequence = format!("tolist({})", list.collection);
        }
        list
    }

    /// A list that a variable's type turns into a set.
    pub fn set_variable(&mut self, level: usize) -> List {
        let names = Shape::Strings.names(self.random);
        let default = literal(&Shape::Strings.value(&names));
        let name = self.name("items");
        let set = self.variable(level, &name, Block::default().with("type", "set(string)").with("default", default));
        let place = Place::Block(name);
        self.editable_lists.push(EditableList::new(Shape::Strings, names.clone(), place));
        let in_set_order: BTreeSet<String> = names.iter().map(|name| composed(name)).collect();
        let sequence = format!("{}({set})", self.random.pick(&["tolist", "sort"]));
        List {
            collection: set,
            sequence,
            shape: Shape::Strings,
            variants: vec![Vec::from_iter(in_set_order)],
            is_marked: false,
            may_be_emptied: false,
            source: self.editable_lists.len() - 1,
            lineage: Lineage::default(),
        }
    }
}

/// Does to the names what the step does to the items.
fn follow(step: Step, names: &mut Vec<String>, added: &str, shortest: usize) {
    match step {
        Step::Concat | Step::Flatten => names.push(added.to_owned()),
        Step::Reverse => names.reverse(),
        Step::Slice => names.truncate(shortest),
        Step::Filter => names.retain(|name| name != "db"),
        Step::Sort => names.sort(),
        Step::Distinct => {
            let mut seen = BTreeSet::new();
            names.retain(|name| seen.insert(name.clone()));
        }
        Step::Set => {
            names.sort();
            names.dedup();
        }
        Step::Product | Step::NestedLoops => *names = names.iter().flat_map(|name| vec![name.clone(); 2]).collect(),
        Step::Choose | Step::Project | Step::Wrap | Step::Split => {}
    }
}
