//! Lists that come from a resource or hold ids, and of which enough is known to name the items.

use super::Pattern;
use crate::generated::generator::draft::Draft;
use crate::generated::generator::hcl::Block;
use crate::generated::generator::items::{Extra, Shape};
use crate::generated::generator::lists::List;
use crate::generated::generator::switches::Count;

impl Draft<'_> {
    pub(super) fn argument_read_back(&mut self, level: usize) {
        let list = self.list(level);
        let name = self.name("holder");
        let (block, at) = (Block::resource(&name), format!("terraform_data.{name}"));
        let mut read_back = if self.random.percent(40) {
            self.add(level, block.with("input", &list.sequence));
            list.spelled(format!("{at}.input"))
        } else {
            let count = self.count_of(level, &list);
            let item = format!("{}[count.index]", list.sequence);
            self.add(level, block.with("count", &count.expression).with("input", item));
            self.record(level, &at, &list, Some(&count));
            let inputs = self.local(level, "items", &self.all_of(&at, "input"));
            List { may_be_emptied: list.may_be_emptied || !count.is_always_on, ..list.spelled(inputs) }
        };
        if read_back.shape == Shape::Map {
            read_back.shape = Shape::Strings;
        }
        if self.random.percent(50) {
            read_back = self.derive(level, read_back);
        }
        self.measured_family(level, Pattern::ArgumentReadBack, &read_back);
    }

    /// It stands for the records of a certificate.
    pub(super) fn partly_known_set(&mut self, level: usize) {
        let domains = self.plain_list(level, Shape::Strings);
        let (token, name) = (self.late_value(level), self.name("certificate"));
        let record = format!("{{ domain_name = one, record = \"${{{token}}}.${{one}}\", size = length(one) }}");
        let records = format!("toset([for one in concat([\"main\"], {}) : {record}])", domains.collection);
        self.add(level, Block::resource(&name).with("input", records));
        // A new environment cannot count the set itself.
        let count =
            Count { expression: format!("(length(distinct({})) + 1)", domains.collection), is_always_on: false };
        let list = self.sometimes_local(level, "items", format!("tolist(terraform_data.{name}.input)"));
        let list = List { shape: Shape::Objects("domain_name", Extra::SometimesAbsent), ..domains.spelled(list) };
        self.counted_family(level, Pattern::PartlyKnownSet, &list, count);
    }

    pub(super) fn loop_over_a_map(&mut self, level: usize) {
        let map = self.plain_list(level, Shape::Map);
        let id = self.late_value(level);
        let item = self.random.pick(&[format!("\"${{{id}}}-${{value.size}}\""), format!("\"${{key}}-${{{id}}}\"")]);
        let filter = self.random.pick(&["", " if key != \"db\"", " if value.size >= 0 && key != \"web\""]);
        let list = format!("[for key, value in {} : {item}{filter}]", map.collection);
        let list = if self.random.percent(80) { self.local(level, "items", &list) } else { list };
        let list = List { shape: Shape::Late, may_be_emptied: !filter.is_empty(), ..map.spelled(list) };
        self.measured_family(level, Pattern::LoopOverAMap, &list);
    }
}
