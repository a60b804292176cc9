//! Lists that depend on something which `fix` is not told: the workspace, or a variable that only a pipeline sets.

use super::Pattern;
use crate::generated::generator::PIPELINE_FILE;
use crate::generated::generator::draft::Draft;
use crate::generated::generator::edits::{EditableList, Place};
use crate::generated::generator::hcl::{Block, literal};
use crate::generated::generator::items::{Extra, Shape};
use crate::generated::generator::lists::Origin;
use crate::generated::generator::references::Repeated;
use crate::generated::generator::unseen::{Difference, UnseenDeployment};

impl Draft<'_> {
    pub(super) fn table(&mut self, level: usize) {
        let random = self.random;
        let shape = random.pick(&[Shape::Strings, Shape::Strings, Shape::Objects("name", Extra::Text)]);
        let home = random.below(level + 1);
        let mut list = self.write_down(home, shape, Origin::Local);
        let mut names = self.editable_lists[list.source].names.clone();
        match random.below(5) {
            0 => names = shape.names(random),
            1 | 2 => names.truncate(random.below(3)),
            _ => names.push("further".to_owned()),
        }
        let (usual, other) = (list.collection.clone(), literal(&shape.value(&names)));
        list.variants.push(names);

        let stage = if random.percent(50) {
            self.other_deployments.push(UnseenDeployment::new(Difference::OtherWorkspace, String::new()));
            "terraform.workspace".to_owned()
        } else {
            let variable = self.pipeline_input("tier", "string", "\"default\"");
            self.other_setting(&variable, "\"prod\"");
            self.handed_down(0, home, "tier", &Block::default(), variable)
        };
        let picked = match random.below(4) {
            0 => format!("{stage} == \"prod\" ? {other} : {usual}"),
            1 => format!("lookup({{ prod = {other} }}, {stage}, {usual})"),
            2 => format!("{{ default = {usual}, prod = {other} }}[{stage}]"),
            _ => {
                let rows = format!("{{ default = {{ items = {usual} }}, prod = {{ items = {other} }} }}");
                format!("{}[{stage}].items", self.local(home, "settings", &rows))
            }
        };
        let picked = self.local(home, "items", &picked);
        let mut list = list.spelled(self.handed_down(home, level, "items", &Block::default(), picked));
        if random.percent(30) {
            list = self.derive(level, list);
        }
        let first = self.list_blocks.len();
        self.measured_family(level, Pattern::Table, &list);
        // The report's cost may be that of either row.
        for block in &mut self.list_blocks[first..] {
            block.is_deployed_once = false;
        }
    }

    pub(super) fn data_over_an_unknown(&mut self) {
        let random = self.random;
        let (shape, kind) =
            random.pick(&[(Shape::Map, "map(object({ size = number }))"), (Shape::Strings, "list(string)")]);
        let names = shape.names(random);
        let collection = self.pipeline_input("stacks", kind, &literal(&shape.value(&names)));
        if shape == Shape::Strings {
            self.other_setting(&collection, "[\"web\", \"db\", \"web\"]");
        }
        let sequence = if shape == Shape::Map { format!("keys({collection})") } else { collection.clone() };
        let name = collection.trim_start_matches("var.").to_owned();
        let place = Place::Argument { name, file: PIPELINE_FILE.to_owned() };
        let mut list = self.list_at(EditableList::new(shape, names, place), collection);
        list.sequence = sequence;

        let (count, name) = (self.count_of(0, &list), self.name("lookup"));
        let defaults = format!("{{ reads = [{}, {}] }}", self.item_read(&list), self.item_read(&list));
        let block = self.data_source(0, &name).with("count", &count.expression).with("defaults", defaults);
        self.add(0, block);
        let (address, first) = (format!("data.terraform_remote_state.{name}"), self.list_blocks.len());
        self.record(0, &address, &list, Some(&count));
        self.mark(first, Pattern::DataOverAnUnknown);
        self.refer_to(0, &Repeated { address, id: "backend", value: "outputs", shortest: 0 });
    }

    /// A required variable of the root, whose value is in no file that `fix` reads.
    fn pipeline_input(&mut self, stem: &str, kind: &str, value: &str) -> String {
        let name = self.name(stem);
        self.pipeline_inputs += &format!("{name} = {value}\n");
        self.variable(0, &name, Block::default().with("type", kind))
    }
}
