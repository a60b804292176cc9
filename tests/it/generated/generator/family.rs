//! Blocks that have an instance for each item of one list.

use super::ListBlock;
use super::draft::{Draft, Reads, folder};
use super::hcl::{Block, heredoc};
use super::items::Shape;
use super::lists::List;
use super::references::Repeated;
use super::switches::Count;

impl Draft<'_> {
    pub fn family(&mut self, level: usize) {
        let random = self.random;
        let list = if random.percent(4) { self.set_variable(level) } else { self.list(level) };
        if !list.is_marked && random.percent(14) {
            return self.keyed_by_position(level, &list);
        }
        let count = self.count_of(level, &list);
        self.members(level, &list, count);
    }

    /// Up to three blocks over the list, and the code that reads them.
    pub fn members(&mut self, level: usize, list: &List, count: Count) {
        let random = self.random;
        let mut members = vec![(self.member(level, list, &count, None), count)];
        for _ in 0..random.weighted(&[(5, 0), (4, 1), (1, 2)]) {
            let (elder, mut count) = random.pick(&members);
            match random.below(8) {
                0 | 1 => count.expression = format!("length({})", elder.address),
                2 => count.expression = format!("length({}[*].{})", elder.address, elder.id),
                3 => count = self.behind_switch(level, &count),
                _ => {}
            }
            members.push((self.member(level, list, &count, Some(&elder)), count));
        }
        for (member, _) in &members {
            self.refer_to(level, member);
        }
    }

    /// Notes a block that `fix` should convert. `count` is `None` for one that has `for_each` already.
    pub fn record(&mut self, level: usize, address: &str, list: &List, count: Option<&Count>) {
        let has_a_line_end = list.variants.iter().flatten().any(|name| name.contains('\n'));
        let has_known_keys = list.shape.is_keyed_by_name() && !list.may_be_emptied && !has_a_line_end;
        self.list_blocks.push(ListBlock {
            folder: folder(level),
            address: address.to_owned(),
            keys: if has_known_keys { Some(list.variants.clone()) } else { None },
            is_always_deployed: count.is_none_or(|count| count.is_always_on) && self.is_always_deployed(level),
            is_deployed_once: self.is_deployed_once(level),
            source: list.source,
            lineage: list.lineage,
            pattern: None,
        });
    }

    /// Adds a block over the list. It may read `elder`, an earlier member that has an instance for each of its own.
    pub fn member(&mut self, level: usize, list: &List, count: &Count, elder: Option<&Repeated>) -> Repeated {
        let random = self.random;
        let name = self.name("many");
        let mut reads = vec![self.item_read(list), self.item_read(list)];
        if random.percent(30) {
            reads.push(self.position_read(list));
        }
        if let Some(elder) = elder
            && random.percent(80)
        {
            reads.push(self.sibling_read(elder));
        }
        let payload = format!("[{}]", reads.join(", "));
        let mut member = Repeated {
            address: format!("terraform_data.{name}"),
            id: "id",
            value: "output",
            shortest: if count.is_always_on { list.always_left() } else { 0 },
        };
        let mut block = match random.below(14) {
            0 | 1 => {
                member.address = format!("module.{name}");
                self.echo_call(level, &name).with("count", &count.expression).with("input", payload)
            }
            2 if elder.is_none() && !self.has_secrets => {
                member.address = format!("data.terraform_remote_state.{name}");
                (member.id, member.value) = ("backend", "outputs");
                let defaults = format!("{{ reads = {payload} }}");
                self.data_source(level, &name).with("count", &count.expression).with("defaults", defaults)
            }
            _ => {
                let text = format!("${{{}[count.index]{}}}", list.sequence, list.shape.path_to_text());
                let trigger = random.weighted(&[(3, None), (2, Some(self.item_read(list))), (1, Some(heredoc(&text)))]);
                let block = Block::resource(&name).with("count", &count.expression).with("input", payload);
                block.with_some("triggers_replace", trigger)
            }
        };
        if let Some(elder) = elder {
            block = self.tie(block, &member, elder);
        }
        self.add(level, block);
        self.record(level, &member.address, list, Some(count));
        member
    }

    /// Sometimes ties the block to `elder` by `depends_on` or `replace_triggered_by`.
    fn tie(&self, mut block: Block, member: &Repeated, elder: &Repeated) -> Block {
        let other = &elder.address;
        match self.random.below(8) {
            0 => block = block.with("depends_on", format!("[{other}]")),
            1 if elder.shortest > 0 => block = block.with("depends_on", format!("[{other}[0]]")),
            2 | 3 if member.is_resource() && elder.is_resource() => {
                let steps = self.random.pick(&["[count.index]", "[count.index].id"]);
                block.nested.push(Block::new("lifecycle").with("replace_triggered_by", format!("[{other}{steps}]")));
            }
            _ => {}
        }
        block
    }

    pub fn item_read(&self, list: &List) -> String {
        let List { sequence, collection, shape, .. } = list;
        let indexed = format!("{sequence}[count.index]");
        let item = self.random.weighted(&[(3, indexed), (1, format!("element({sequence}, count.index)"))]);
        let text = format!("{item}{}", shape.path_to_text());
        let mut forms = vec![item.clone(), item.clone(), text.clone(), format!("\"is-${{{text}}}\"")];
        forms.extend([format!("{{ ({text}) = 1 }}"), format!("[for each_one in [1] : {text}]")]);
        match shape {
            Shape::Objects(..) => forms.extend([
                format!("{item}[\"size\"]"),
                format!("try({item}.extra, \"none\")"),
                format!("lookup({item}, \"size\", 0)"),
            ]),
            Shape::Map => forms.extend([
                format!("values({collection})[count.index]"),
                format!("element(values({collection}), count.index).size"),
                format!("{collection}[{item}].size"),
            ]),
            _ => {}
        }
        self.random.pick(&forms)
    }

    fn position_read(&self, List { sequence, .. }: &List) -> String {
        self.random.pick(&[
            "count.index".to_owned(),
            "count.index * 10 + 1".to_owned(),
            "-count.index".to_owned(),
            "\"n-${count.index}\"".to_owned(),
            "format(\"%02d\", count.index + 1)".to_owned(),
            "cidrsubnet(\"10.0.0.0/8\", 8, count.index)".to_owned(),
            "count.index == 0 ? \"first\" : \"later\"".to_owned(),
            "element([\"shared\"], count.index)".to_owned(),
            "element(range(100, 113), count.index)".to_owned(),
            format!("count.index + length({sequence})"),
            format!("element({sequence}, count.index + 1)"),
            format!("{sequence}[length({sequence}) - 1 - count.index]"),
        ])
    }

    fn sibling_read(&self, Repeated { address, id, value, .. }: &Repeated) -> String {
        self.random.weighted(&[
            (4, format!("{address}[count.index].{id}")),
            (2, format!("{address}[count.index].{value}")),
            (2, format!("element({address}[*].{id}, count.index)")),
            (1, format!("element({address}.*.{id}, count.index + 1)")),
            (1, format!("{address}.*.{id}[count.index]")),
            (1, format!("{address}[0].{id}")),
            (1, format!("try({address}[count.index - 1].{id}, \"none\")")),
            (1, format!("{address}[*].{id}")),
        ])
    }

    fn keyed_by_position(&mut self, level: usize, list: &List) {
        let (random, items) = (self.random, &list.sequence);
        let for_each = random.weighted(&[
            (3, format!("{{ for i, item in {items} : i => item }}")),
            (1, format!("{{ for i, item in {items} : tostring(i) => item }}")),
            (1, format!("{{ for i, item in {items} : \"${{i}}\" => item }}")),
            (1, format!("{{ for i in range(length({items})) : i => {items}[i] }}")),
            (if self.has_secrets { 0 } else { 1 }, format!("zipmap(range(length({items})), {items})")),
        ]);
        let key = random.pick(&["\"fixed\"", "\"fixed\"", "each.key", "each.key + 1", "\"n-${each.key}\""]);
        let name = self.name("keyed");
        let at = format!("terraform_data.{name}");
        self.add(
            level,
            Block::resource(&name).with("for_each", for_each).with("input", format!("[each.value, {key}]")),
        );
        self.record(level, &at, list, None);
        if random.percent(30) {
            let input = random.pick(&["each.value.id".to_owned(), format!("[each.key, {at}[each.key].id]")]);
            let follower = self.name("chained");
            self.add(level, Block::resource(&follower).with("for_each", &at).with("input", input));
            self.record(level, &format!("terraform_data.{follower}"), list, None);
        }
        let mut forms = vec![
            format!("values({at})[*].id"),
            format!("keys({at})"),
            format!("[for one in {at} : one.id]"),
            format!("{{ for key, one in {at} : key => one.id }}"),
            format!("try({at}[\"1\"].id, \"none\")"),
            format!("length({at})"),
        ];
        if list.always_left() > 0 {
            forms.extend([format!("{at}[\"0\"].id"), format!("{at}[{}].id", list.always_left() - 1)]);
        }
        for form in random.sample(&forms, 2) {
            self.observe(level, &form, Reads::Ids);
        }
    }
}
