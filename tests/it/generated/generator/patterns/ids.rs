//! Lists of ids, which a new environment knows only after apply, and the ways in which they reach a block.

use super::Pattern;
use crate::generated::generator::draft::{Call, Draft, Reads, source};
use crate::generated::generator::edits::{EditableList, Place};
use crate::generated::generator::hcl::Block;
use crate::generated::generator::items::Shape;
use crate::generated::generator::lists::{List, Origin};
use crate::generated::generator::switches::Count;

impl Draft<'_> {
    pub(super) fn over_ids(&mut self, level: usize, pattern: Pattern) {
        let ids = self.ids(level, pattern);
        // A bare `a[*].id` is an ordinary family, so it takes at least one step.
        let ids = self.reworked(level, ids, usize::from(pattern == Pattern::IdsOfABlock));
        self.count_the_ids(level, pattern, &ids);
    }

    /// `level` is not the root.
    pub(super) fn over_ids_from_an_input(&mut self, level: usize) {
        let random = self.random;
        let kinds = [Pattern::References, Pattern::References, Pattern::IdsOfABlock, Pattern::IdsFromAnOutput];
        let kind = random.pick(&kinds);
        let home = if random.percent(70) { level - 1 } else { random.below(level) };
        let ids = self.ids(home, kind);
        let mut ids = self.reworked(home, ids, 0);
        let mut number = format!("length({})", ids.collection);
        let has_a_number = random.percent(30);
        for lower in home + 1..=level {
            let mut other = ids.collection.clone();
            if self.modules[lower].call == Call::Twice && !has_a_number && random.percent(60) {
                let second = self.ids(lower - 1, random.pick(&kinds));
                ids.may_be_emptied = true;
                other = second.collection;
            }
            let constraint = random.pick(&[Some("list(string)"), Some("list(string)"), Some("list(any)"), None]);
            let default = random.pick(&[None, None, Some("[]")]);
            let declaration = Block::default().with_some("type", constraint).with_some("default", default);
            let variable = self.argument(lower, "ids", declaration, [ids.collection.clone(), other]);
            ids = ids.spelled(variable);
            self.sometimes_read(lower, &ids);
            if has_a_number {
                let declaration = Block::default().with("type", "number");
                number = self.argument(lower, "id_count", declaration, [number.clone(), number]);
            }
        }
        if has_a_number {
            let count = Count { expression: number, is_always_on: true };
            return self.counted_family(level, Pattern::IdsFromAnInput, &ids, count);
        }
        let ids = self.reworked(level, ids, 0);
        self.count_the_ids(level, Pattern::IdsFromAnInput, &ids);
    }

    /// One family or two, over the ids or over their pairs with something else.
    fn count_the_ids(&mut self, level: usize, pattern: Pattern, ids: &List) {
        for _ in 0..self.random.weighted(&[(4, 1), (1, 2)]) {
            let mut list = ids.clone();
            if self.random.percent(15) {
                let all = &ids.collection;
                let (shape, pairs) = self.random.pick(&[
                    (Shape::Pairs, format!("setproduct({all}, [\"y\", \"x\"])")),
                    (
                        Shape::Composite,
                        format!("flatten([for id in {all} : [for port in [443, 80] : {{ zone = id, port = port }}]])"),
                    ),
                ]);
                let pairs = self.local(level, "pairs", &pairs);
                list = list.spelled(pairs);
                (list.shape, list.lineage.is_doubled) = (shape, true);
            }
            self.measured_family(level, pattern, &list);
        }
    }

    fn ids(&mut self, level: usize, kind: Pattern) -> List {
        match kind {
            Pattern::IdsOfABlock if self.random.percent(25) => self.ids_of_a_keyed_block(level),
            Pattern::IdsOfABlock => self.ids_of_a_block(level),
            Pattern::IdsFromAnOutput => self.ids_from_an_output(level),
            _ => self.references(level),
        }
    }

    /// `[a.id, b.id]`
    fn references(&mut self, level: usize) -> List {
        let (mut names, mut items) = (Vec::new(), Vec::new());
        for _ in 0..1 + self.random.below(4) {
            let name = self.name(self.random.pick(&["web", "db", "Zone", "mail-box"]));
            items.push(self.reference_to(level, &name, items.is_empty()));
            names.push(name);
        }
        let text = if self.random.percent(40) {
            format!("[\n{}  ]", items.iter().map(|item| format!("    {item},\n")).collect::<String>())
        } else {
            format!("[{}]", items.join(", "))
        };
        let editable = EditableList::new(Shape::Strings, names, Place::References(items));
        List { shape: Shape::Late, ..self.list_at(editable, text) }
    }

    /// Adds a block of this name, and gives its id. Only a later item may be a number, so that each list has an id.
    fn reference_to(&mut self, level: usize, name: &str, is_first: bool) -> String {
        let (block, at) = (Block::resource(name), format!("terraform_data.{name}"));
        let (block, reference) = match self.random.below(12) {
            0 => (self.echo_call(level, name).with("input", "1"), format!("module.{name}.id")),
            1 => (block.with("count", "1"), format!("{at}[0].id")),
            2 => (block.with("for_each", "toset([\"only\"])"), format!("{at}[\"only\"].id")),
            3 => (block, format!("\"${{{at}.id}}/*\"")),
            // A number among strings shows any change in how the list is converted.
            4 if !is_first => (Block::new("locals").with(&format!("{name}_port"), "7"), format!("local.{name}_port")),
            _ => (block, format!("{at}.id")),
        };
        self.add(level, block);
        reference
    }

    fn ids_of_a_block(&mut self, level: usize) -> List {
        let list = self.mostly_plain_list(level);
        let count = self.count_of(level, &list);
        let parent = self.member(level, &list, &count, None);
        if self.random.percent(30) {
            self.refer_to(level, &parent);
        }
        let ids = self.all_of(&parent.address, parent.id);
        List { shape: Shape::Late, may_be_emptied: list.may_be_emptied || !count.is_always_on, ..list.spelled(ids) }
    }

    /// The block has `for_each`, with names or with positions for keys.
    fn ids_of_a_keyed_block(&mut self, level: usize) -> List {
        let mut list = self.write_down(level, Shape::Strings, Origin::Default);
        let (name, items) = (self.name("keyed"), &list.collection);
        let at = format!("terraform_data.{name}");
        let is_by_position = self.random.percent(40);
        let for_each = if is_by_position {
            format!("{{ for i, item in {items} : i => item }}")
        } else {
            format!("toset({items})")
        };
        self.add(level, Block::resource(&name).with("for_each", for_each).with("input", "each.value"));
        if is_by_position {
            self.record(level, &at, &list, None);
        }
        let ids = self.random.pick(&[
            format!("(values({at})[*].id)"),
            format!("[for one in {at} : one.id]"),
            format!("[for key, one in {at} : one.id]"),
            format!("[for key, one in {at} : one.id if key != \"db\"]"),
        ]);
        (list.shape, list.may_be_emptied) = (Shape::Late, true);
        list.spelled(ids)
    }

    /// One attribute of each instance.
    pub(super) fn all_of(&self, at: &str, field: &str) -> String {
        self.random.weighted(&[
            (3, format!("({at}[*].{field})")),
            (1, format!("({at}.*.{field})")),
            (2, format!("[for one in {at} : one.{field}]")),
        ])
    }

    /// The ids come from a module of its own, which counts a list that it is given.
    fn ids_from_an_output(&mut self, level: usize) -> List {
        let random = self.random;
        let list = self.mostly_plain_list(level);
        let (name, table) = (self.name("network"), self.name("table"));
        let at = format!("terraform_data.{table}");
        let constraint = if self.has_secrets { None } else { list.shape.constraint(random) };
        let constraint = if list.shape == Shape::Map { None } else { constraint };
        let shift = random.weighted(&[(5, "0"), (1, "count.index")]);
        let resource = Block::resource(&table)
            .with("count", "length(var.network_items)")
            .with("triggers_replace", format!("[var.network_items[count.index], {shift}]"));
        let ids = random.weighted(&[
            (4, format!("{at}[*].id")),
            (2, format!("[for one in {at} : one.id]")),
            (1, format!("concat({at}[*].id, [terraform_data.spare.id])")),
            (1, format!("reverse({at}[*].id)")),
        ]);
        let body = vec![
            Block::named("variable", "network_items").with_some("type", constraint),
            resource,
            Block::resource("spare"),
            Block::named("output", "ids").with("value", ids),
        ];
        self.code.insert(format!("modules/{name}/main.tf"), body);
        let call =
            Block::named("module", &name).with("source", source(level, &name)).with("network_items", &list.sequence);
        self.add(level, call);
        if random.percent(10) {
            // Whoever reads the whole call would see a new output.
            self.output(level, &format!("module.{name}"), Reads::Values);
        }
        List { shape: Shape::Late, ..list.spelled(format!("module.{name}.ids")) }
    }

    /// The ids after some steps, and at least `fewest`. Other code may read the list after each.
    fn reworked(&mut self, level: usize, mut ids: List, fewest: usize) -> List {
        let random = self.random;
        for _ in 0..fewest.max(random.weighted(&[(4, 0), (4, 1), (2, 2)])) {
            ids = self.sometimes_named(level, ids, 40);
            let old = ids.collection.clone();
            let new = match random.below(7) {
                0..3 => self.joined(level, &mut ids),
                3 | 4 => {
                    let switch = self.switch(level);
                    ids.may_be_emptied |= !switch.is_always_on;
                    let other = if random.percent(30) { self.references(level).collection } else { "[]".to_owned() };
                    format!("({} ? {old} : {other})", switch.condition)
                }
                5 => format!("[for id in {old} : \"id-${{id}}\"]"),
                _ => self.local(level, "ids", &old),
            };
            ids = ids.spelled(new);
        }
        self.sometimes_named(level, ids, 85)
    }

    /// The ids beside another list. Either of the two may be the one that is edited later.
    fn joined(&mut self, level: usize, ids: &mut List) -> String {
        let random = self.random;
        let other = match random.below(5) {
            0 => self.references(level),
            2 => self.plain_list(level, Shape::Numbers),
            1 => self.ids_of_a_block(level),
            _ => {
                let known = self.plain_list(level, Shape::Strings);
                self.mostly_apart(level, known)
            }
        };
        let parts = random.sample(&[ids.collection.as_str(), other.collection.as_str()], 2).join(", ");
        ids.is_marked |= other.is_marked;
        if random.percent(40) {
            ids.source = other.source;
            ids.lineage.is_renamed |= other.lineage.is_renamed;
            ids.lineage.is_cut |= other.lineage.is_cut;
            ids.lineage.is_doubled |= other.lineage.is_doubled;
        }
        if random.percent(70) { format!("concat({parts})") } else { format!("flatten([{parts}])") }
    }

    fn sometimes_named(&mut self, level: usize, ids: List, chance: usize) -> List {
        if ids.collection.starts_with("var.") || !self.random.percent(chance) {
            return ids;
        }
        let local = self.local(level, "ids", &ids.collection);
        let ids = ids.spelled(local);
        self.sometimes_read(level, &ids);
        ids
    }

    /// A reader that must go on seeing the same list, in the same order and with the same type.
    fn sometimes_read(&mut self, level: usize, List { collection: ids, .. }: &List) {
        if self.random.percent(25) {
            let forms = [
                ids.clone(),
                ids.clone(),
                format!("length({ids})"),
                format!("join(\",\", {ids})"),
                format!("try({ids}[1], \"none\")"),
                format!("{{ for i, id in {ids} : \"at-${{i}}\" => id }}"),
            ];
            self.observe(level, &self.random.pick(&forms), Reads::Values);
        }
    }
}
