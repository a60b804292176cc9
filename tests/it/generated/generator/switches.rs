//! Conditions, the counts that they guard, and blocks that exist once or not at all.

use super::draft::{Draft, Reads};
use super::hcl::{Block, heredoc};
use super::lists::List;

pub struct Switch {
    pub condition: String,
    pub is_always_on: bool,
}

#[derive(Clone)]
pub struct Count {
    pub expression: String,
    pub is_always_on: bool,
}

impl Draft<'_> {
    pub fn switch(&mut self, level: usize) -> Switch {
        let random = self.random;
        let is_input = random.percent(40);
        let settings = if is_input { self.deployments.len() } else { 1 };
        let states: Vec<bool> = (0..settings).map(|_| random.percent(78)).collect();
        // In each test, `@` stands for the flag.
        let (kind, on, off, test) = random.pick(&[
            ("bool", "true", "false", "@"),
            ("bool", "true", "false", "@"),
            ("bool", "false", "true", "!@"),
            ("string", "\"on\"", "\"off\"", "@ == \"on\""),
            ("string", "\"set\"", "null", "@ != null"),
        ]);
        let values: Vec<String> = states.iter().map(|&state| if state { on } else { off }.to_owned()).collect();
        let declaration = Block::default().with("type", kind);
        let home = if is_input { 0 } else { random.below(level + 1) };
        let mut flag = if is_input {
            let flag = self.input("flag", declaration.clone(), &values);
            self.input_switches.push((flag.trim_start_matches("var.").to_owned(), on.to_owned()));
            flag
        } else if random.percent(50) {
            self.local(home, "flag", &values[0])
        } else {
            let name = self.name("flag");
            self.variable(home, &name, declaration.clone().with("default", &values[0]))
        };
        for lower in home + 1..=level {
            flag = self.argument(lower, "flag", declaration.clone(), [flag.clone(), flag]);
        }
        let condition = self.sometimes_local(level, "enabled", test.replace('@', &flag));
        Switch { condition, is_always_on: !states.contains(&false) }
    }

    pub fn count_of(&mut self, level: usize, list: &List) -> Count {
        let counted = self.random.pick(&[&list.collection, &list.collection, &list.sequence]);
        let length = self.sometimes_local(level, "total", format!("length({counted})"));
        let mut count = Count { expression: length.clone(), is_always_on: true };
        match self.random.below(20) {
            0 => count.expression = format!("\"${{{length}}}\""),
            1 => count.expression = format!("{length} > 0 ? {length} : 0"),
            2..8 => count = self.behind_switch(level, &count),
            8 => {
                let inner = self.behind_switch(level, &count);
                count = self.behind_switch(level, &inner);
            }
            _ => {}
        }
        count
    }

    pub fn behind_switch(&mut self, level: usize, count: &Count) -> Count {
        let Switch { condition, is_always_on } = self.switch(level);
        let inner =
            if count.expression.contains('?') { format!("({})", count.expression) } else { count.expression.clone() };
        let expression = self.random.weighted(&[
            (8, format!("{condition} ? {inner} : 0")),
            (3, format!("!({condition}) ? 0 : {inner}")),
            (1, format!("{condition} && {inner} > 0 ? {inner} : 0")),
            (1, format!("{inner} * ({condition} ? 1 : 0)")),
        ]);
        let expression = self.sometimes_local(level, "total", expression);
        Count { expression, is_always_on: is_always_on && count.is_always_on }
    }

    pub fn switched_block(&mut self, level: usize) {
        let random = self.random;
        let Switch { condition: on, is_always_on } = self.switch(level);
        let name = self.name("single");
        let (block, at) = if random.percent(25) {
            (self.echo_call(level, &name), format!("module.{name}"))
        } else {
            (Block::resource(&name), format!("terraform_data.{name}"))
        };
        let count = random.pick(&[format!("{on} ? 1 : 0"), format!("!({on}) ? 0 : 1")]);
        let count = self.sometimes_local(level, "total", count);
        self.add(level, block.with("count", &count).with("input", "{ size = 3, tags = [\"b\", \"a\"] }"));
        let mut forms = vec![
            format!("{on} ? {at}[0].id : null"),
            format!("{on} ? {at}[0].output.size : \"none\""),
            format!("{on} ? {at}[0].output.tags : []"),
            format!("{on} ? {at}[0].output[\"tags\"][1] : \"\""),
            format!("{on} ? \"id-${{{at}[0].id}}\" : \"\""),
            format!("{on} ? concat([{at}[0].output.size], [1]) : []"),
            format!("{on} ? {{ ({at}[0].id) = 1 }} : {{}}"),
            format!("length({at}) > 0 ? {at}.0.id : \"\""),
            format!("try({at}[0].id, \"none\")"),
            format!("can({at}[0].id)"),
            format!("join(\"\", {at}.*.id)"),
            format!("\"%{{if {on}}}${{{at}[0].id}}%{{endif}}\""),
        ];
        if is_always_on {
            forms.extend([format!("{at}[0].id"), format!("{at}[0].output.tags[*]"), format!("{at}.0.output.size")]);
            forms.extend([format!("{at}[0].output.tags.*"), heredoc(&format!("${{{at}[0].id}}"))]);
        }
        for form in random.sample(&forms, 3) {
            self.observe(level, &form, Reads::Ids);
        }
        if random.percent(40) {
            let follower = Block::resource(&self.name("single")).with("count", count);
            self.add(level, follower.with("triggers_replace", format!("{at}[0].id")));
        }
    }
}
