//! Counts that are computed from lengths.

use super::Pattern;
use crate::generated::generator::draft::Draft;
use crate::generated::generator::hcl::Block;
use crate::generated::generator::items::Shape;
use crate::generated::generator::lists::List;
use crate::generated::generator::references::Repeated;
use crate::generated::generator::switches::Count;

impl Draft<'_> {
    /// Gateways, of which there is one or one for each zone, and routes that each read their gateway.
    pub(super) fn one_or_one_each(&mut self, level: usize) {
        let random = self.random;
        let zones = self.list(level);
        let single = self.setting(level, "single", "bool", random.pick(&[["false", "true"], ["true", "false"]]));
        let length = format!("length({})", zones.collection);
        let one = if zones.always_left() > 0 { "1".to_owned() } else { format!("min(1, {length})") };
        let expression =
            random.pick(&[format!("{single} ? {one} : {length}"), format!("!{single} ? {length} : {one}")]);
        let count = Count { expression: self.sometimes_local(level, "total", expression), is_always_on: false };
        let first = self.list_blocks.len();
        let gateway = self.member(level, &cut(&zones), &count, None);
        self.refer_to(level, &gateway);
        self.mark(first, Pattern::OneOrOneEach);

        let Repeated { address: at, id, .. } = &gateway;
        for _ in 0..random.below(3) {
            let its_gateway = random.pick(&[
                format!("element({at}[*].{id}, count.index)"),
                format!("element({at}[*].{id}, {single} ? 0 : count.index)"),
                format!("{at}[{single} ? 0 : count.index].{id}"),
            ]);
            let reads = format!("[{}, {its_gateway}]", self.item_read(&zones));
            let route = self.triggered_block(level, "route", &length, reads, &zones);
            self.refer_to(level, &route);
        }
    }

    pub(super) fn at_most(&mut self, level: usize) {
        let random = self.random;
        let list = self.list(level);
        let limits = random.pick(&[["2", "3"], ["1", "2"], ["3", "1"], ["9", "2"], ["0", "2"]]);
        let most =
            if random.percent(40) { limits[0].to_owned() } else { self.setting(level, "most", "number", limits) };
        let length = format!("length({})", list.collection);
        let expression = random.pick(&[format!("min({most}, {length})"), format!("min({length}, {most})")]);
        self.counted_family(level, Pattern::AtMost, &cut(&list), Count { expression, is_always_on: false });
    }

    pub(super) fn sum(&mut self, level: usize) {
        let random = self.random;
        let [one, other] = [(); 2].map(|()| self.plain_list(level, Shape::Strings));
        let other = self.mostly_apart(level, other);
        let mut parts = vec![one.collection.clone(), other.collection.clone()];
        let mut terms: Vec<String> = parts.iter().map(|part| format!("length({part})")).collect();
        if random.percent(25) {
            parts.push("[\"last\"]".to_owned());
            terms.push("1".to_owned());
        }
        let expression = format!("({})", random.sample(&terms, terms.len()).join(" + "));
        let all = format!("concat({})", parts.join(", "));
        let all = if random.percent(75) { self.local(level, "items", &all) } else { all };
        let list = random.pick(&[one, other]).spelled(all);
        self.counted_family(level, Pattern::Sum, &list, Count { expression, is_always_on: true });
    }

    pub(super) fn product(&mut self, level: usize) {
        let random = self.random;
        let (outer, inner) = (self.list(level), self.plain_list(level, Shape::Strings));
        let [outer, inner] = if random.percent(50) { [outer, inner] } else { [inner, outer] };
        let [rows, columns] = [&outer, &inner].map(|list| format!("length({})", list.sequence));
        let row = format!("{}[floor(count.index / {columns})]", outer.sequence);
        let mut reads = vec![
            random.weighted(&[(4, row), (1, format!("element({}, floor(count.index / {columns}))", outer.sequence))]),
            random.weighted(&[
                (4, format!("{}[count.index % {columns}]", inner.sequence)),
                (1, format!("element({}, count.index)", inner.sequence)),
            ]),
        ];
        if random.percent(20) {
            // Neither of these is a side of the pair.
            reads.push(random.pick(&["count.index".to_owned(), format!("{}[count.index % {rows}]", outer.sequence)]));
        }
        let expression = random.pick(&[format!("{rows} * {columns}"), format!("{columns} * {rows}")]);
        let mut count = Count { expression: self.sometimes_local(level, "total", expression), is_always_on: false };
        if random.percent(25) {
            count = self.behind_switch(level, &count);
        }
        let mut edited = random.pick(&[outer, inner]);
        edited.lineage.is_doubled = true;
        let first = self.list_blocks.len();
        let block = self.triggered_block(level, "pair", &count.expression, format!("[{}]", reads.join(", ")), &edited);
        self.refer_to(level, &block);
        self.mark(first, Pattern::Product);
    }

    pub(super) fn tried_length(&mut self, level: usize) {
        let mut list = self.list(level);
        if list.shape == Shape::Map {
            list.shape = Shape::Strings;
        }
        let items = if self.random.percent(50) {
            let switch = self.switch(level);
            list.may_be_emptied |= !switch.is_always_on;
            self.local(level, "items", &format!("{} ? {} : null", switch.condition, list.sequence))
        } else {
            format!("{}.items", self.local(level, "settings", &format!("{{ items = {} }}", list.sequence)))
        };
        let count = Count { expression: format!("try(length({items}), 0)"), is_always_on: true };
        self.counted_family(level, Pattern::TriedLength, &list.spelled(items), count);
    }

    /// A resource that is replaced when anything that it reads changes.
    fn triggered_block(&mut self, level: usize, stem: &str, count: &str, reads: String, list: &List) -> Repeated {
        let name = self.name(stem);
        self.add(level, Block::resource(&name).with("count", count).with("triggers_replace", reads));
        let address = format!("terraform_data.{name}");
        self.record(level, &address, list, None);
        self.list_blocks.last_mut().unwrap().keys = None;
        Repeated { address, id: "id", value: "triggers_replace", shortest: 0 }
    }

    /// A variable of the root, under its name at `level`. A deployment that `fix` is not shown gives it the other value.
    fn setting(&mut self, level: usize, stem: &str, kind: &str, [usual, other]: [&str; 2]) -> String {
        let declaration = Block::default().with("type", kind);
        let variable = if self.random.percent(50) {
            let name = self.name(stem);
            self.variable(0, &name, declaration.clone().with("default", usual))
        } else {
            let values = [usual, self.random.pick(&[usual, other])].map(str::to_owned);
            self.input(stem, declaration.clone(), &values)
        };
        self.other_setting(&variable, other);
        self.handed_down(0, level, stem, &declaration, variable)
    }
}

/// The list, for a block that takes only its first items.
fn cut(list: &List) -> List {
    let mut list = list.clone();
    list.lineage.is_cut = true;
    list
}
