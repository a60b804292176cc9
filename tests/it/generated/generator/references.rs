//! The ways to read a counted block from outside. Ids are random, so each shows which instance it came from.

use super::draft::{Draft, Reads};
use super::hcl::{Block, heredoc};

/// A block with `count`.
#[derive(Clone)]
pub struct Repeated {
    pub address: String,
    /// An attribute that is a string and never sensitive.
    pub id: &'static str,
    /// The attribute that gives back what the instance read.
    pub value: &'static str,
    /// How many instances there are at least.
    pub shortest: usize,
}

impl Repeated {
    pub fn is_resource(&self) -> bool {
        self.address.starts_with("terraform_data.")
    }
}

impl Draft<'_> {
    pub fn refer_to(&mut self, level: usize, block: &Repeated) {
        let (random, at) = (self.random, &block.address);
        for _ in 0..1 + random.below(3) {
            if random.percent(6) {
                let steps = if block.shortest > 0 { random.pick(&["", "[*]", "[0]"]) } else { "" };
                self.output(level, &format!("{at}{steps}"), Reads::Values);
            } else if random.percent(30) {
                self.observe(level, &random.pick(&self.any_attribute_forms(block, block.value)), Reads::Values);
            } else {
                let forms = [self.any_attribute_forms(block, block.id), string_forms(block)].concat();
                self.observe(level, &random.pick(&forms), Reads::Ids);
            }
        }
    }

    /// Puts the expression where a change of its value shows in the plan.
    pub fn observe(&mut self, level: usize, expression: &str, reads: Reads) {
        let expression = self.sometimes_local(level, "seen", expression.to_owned());
        if self.random.percent(20) {
            let name = self.name("reader");
            self.add(level, Block::resource(&name).with(self.random.pick(&["input", "triggers_replace"]), expression));
        } else {
            self.output(level, &expression, reads);
        }
    }

    fn any_attribute_forms(&self, block: &Repeated, field: &str) -> Vec<String> {
        let at = &block.address;
        // Loop variables that the rewrite might choose too.
        let one = self.random.pick(&["x", "item", "key", "each_one"]);
        let mut forms = vec![
            format!("{at}[*].{field}"),
            format!("{at}[*].{field}"),
            format!("{at}.*.{field}"),
            format!("[for {one} in {at} : {one}.{field}]"),
            format!("{{ for i, {one} in {at} : \"at-${{i}}\" => {one}.{field} }}"),
            format!("[for {one} in range(length({at})) : {at}[{one}].{field}]"),
            format!("[for {one} in [\"a\"] : [{one}, {at}[*].{field}]]"),
            format!("try({at}[{}].{field}, \"none\")", self.random.below(4)),
            format!("try(element({at}[*].{field}, 4), \"none\")"),
        ];
        if block.shortest > 0 {
            let position = self.random.below(block.shortest);
            forms.extend([
                format!("{at}[0].{field}"),
                format!("{at}[{position}].{field}"),
                format!("{at}.{position}.{field}"),
                format!("{at}.*.{field}[{position}]"),
                format!("{at}[length({at}) - 1].{field}"),
                format!("element({at}[*].{field}, {})", self.random.below(8)),
                format!("element({at}, {}).{field}", self.random.below(8)),
            ]);
        }
        forms
    }
}

fn string_forms(Repeated { address: at, id, shortest, .. }: &Repeated) -> Vec<String> {
    let mut forms = vec![
        format!("length({at})"),
        format!("can({at}[1].{id})"),
        format!("length({at}) > 0 ? {at}[0].{id} : null"),
        format!("element(concat({at}.*.{id}, [\"\"]), 0)"),
        format!("zipmap(range(length({at})), {at}[*].{id})"),
        format!("\"ids: ${{join(\",\", {at}[*].{id})}}\""),
        format!("\"%{{for one in {at}}}${{one.{id}}};%{{endfor}}\""),
        heredoc(&format!("%{{for i, one in {at}~}} ${{i}}=${{one.{id}}} %{{endfor~}}")),
    ];
    if *shortest > 0 {
        forms.extend([format!("{{ ({at}[0].{id}) = 1 }}"), heredoc(&format!("${{{at}[0].{id}}}"))]);
    }
    forms
}
