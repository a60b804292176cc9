//! The calls that tie the levels together, and that hand every output up to the root.

use super::draft::{Call, Draft, Reads, source};
use super::hcl::Block;

impl Draft<'_> {
    /// Call this from the deepest level upwards: a call's own count may add arguments to the levels above.
    pub fn call(&mut self, level: usize) {
        let (caller, kind) = (level - 1, self.modules[level].call);
        let name = self.name("child");
        let at = format!("module.{name}");
        let start = |name: &str| Block::named("module", name).with("source", source(caller, &format!("level{level}")));
        let (mut first, mut second) = (start(&name), start(&format!("{name}_again")));
        match kind {
            Call::Once | Call::Twice => {}
            Call::CountOfTwo => first = first.with("count", "2"),
            Call::ForEachOfTwo => first = first.with("for_each", r#"toset(["left", "it's \"right\""])"#),
            Call::Switched => first = first.with("count", format!("{} ? 1 : 0", self.switch(caller).condition)),
            Call::OverList => {
                let list = self.list(caller);
                let count = self.count_of(caller, &list);
                let read = self.item_read(&list);
                let label = self.argument(level, "label", Block::default(), [read.clone(), read]);
                self.add(level, Block::resource("label").with("input", label));
                self.record(caller, &at, &list, Some(&count));
                first = first.with("count", count.expression);
            }
        }
        for argument in &self.modules[level].arguments {
            let [one, other] = &argument.values;
            let value = match kind {
                Call::CountOfTwo if one != other => format!("[{one}, {other}][count.index]"),
                Call::ForEachOfTwo if one != other => format!("[{one}, {other}][each.key == \"left\" ? 0 : 1]"),
                _ => one.clone(),
            };
            first = first.with(&argument.name, value);
            second = second.with(&argument.name, other);
        }
        self.add(caller, first);
        if kind == Call::Twice {
            self.add(caller, second);
        }
        self.hand_up(level, &at);
    }

    /// Passes the outputs of the module on through its caller, with the sensitive ones apart from the others.
    fn hand_up(&mut self, level: usize, at: &str) {
        let outputs = std::mem::take(&mut self.modules[level].outputs);
        for (is_sensitive, kind) in [(false, Reads::Ids), (true, Reads::Values)] {
            let names = outputs.iter().filter(|output| output.is_sensitive == is_sensitive).map(|output| &output.name);
            let reads: Vec<String> = names.map(|name| self.output_read(level, at, name)).collect();
            if !reads.is_empty() {
                self.output(level - 1, &format!("[{}]", reads.join(", ")), kind);
            }
        }
    }

    fn output_read(&self, level: usize, at: &str, name: &str) -> String {
        let in_a_loop = format!("[for one in {at} : one.{name}]");
        match self.modules[level].call {
            Call::Once => format!("{at}.{name}"),
            Call::Twice => format!("{at}.{name}, {at}_again.{name}"),
            Call::ForEachOfTwo => in_a_loop,
            _ => self.random.pick(&[format!("{at}[*].{name}"), format!("{at}.*.{name}"), in_a_loop]),
        }
    }
}
