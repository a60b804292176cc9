//! Turns blocks into text, tidily or with noise.

use super::hcl::Block;
use super::random::Random;

/// Text without any of these has nothing that a codemod could want to edit.
const EDITABLE: &[&str] = &["count", "each", "terraform_data.", "module.", "data.", "<<"];

pub struct Source {
    pub text: String,
    /// The pieces of `text`, in order, that must survive byte for byte.
    pub bystanders: Vec<String>,
    pub comments: Vec<String>,
}

struct Printer<'a> {
    random: &'a Random,
    indent: &'static str,
    /// Spaces before `=` beyond those that align it, or none for no alignment.
    padding: Option<usize>,
    comment_chance: usize,
    source: Source,
}

pub fn print(blocks: &[Block], random: &Random, is_noisy: bool) -> Source {
    let sometimes = |chance| is_noisy && random.percent(chance);
    let mut printer = Printer {
        random,
        indent: if sometimes(30) { random.pick(&["\t", "    ", ""]) } else { "  " },
        padding: if sometimes(40) { random.pick(&[None, Some(1), Some(6)]) } else { Some(0) },
        comment_chance: if sometimes(80) { 25 } else { 0 },
        source: Source { text: String::new(), bystanders: Vec::new(), comments: Vec::new() },
    };
    for (position, block) in blocks.iter().enumerate() {
        if position > 0 && !sometimes(10) {
            printer.source.text.push('\n');
        }
        printer.block(block, 0);
    }
    let mut source = printer.source;
    if sometimes(25) {
        source.text.pop();
        source.bystanders.last_mut().unwrap().pop();
    }
    if sometimes(25) {
        source.bystanders.iter_mut().chain([&mut source.text]).for_each(|text| *text = text.replace('\n', "\r\n"));
    }
    if sometimes(15) {
        source.text.insert(0, '\u{feff}');
    }
    source
}

fn is_editable(text: &str) -> bool {
    EDITABLE.iter().any(|word| text.contains(word))
}

impl Printer<'_> {
    fn block(&mut self, block: &Block, depth: usize) {
        let (start, earlier) = (self.source.text.len(), self.source.bystanders.len());
        let (outer, inner) = (self.indent.repeat(depth), self.indent.repeat(depth + 1));
        self.comment_line(&outer);
        let remark = self.trailing_comment();
        self.keep(format!("{outer}{} {{{remark}\n", block.head));
        let widest = block.arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, value) in &block.arguments {
            self.comment_line(&inner);
            let width = self.padding.map_or(0, |padding| widest + padding);
            self.source.text += &format!("{inner}{name:width$} ");
            let is_heredoc = value.starts_with("<<");
            let text = format!("= {}", if is_heredoc { value.clone() } else { self.with_comments(value) });
            if is_editable(name) || is_editable(value) {
                self.source.text += &text;
            } else {
                self.keep(text);
            }
            let remark = if is_heredoc { String::new() } else { self.trailing_comment() };
            self.source.text += &format!("{remark}\n");
        }
        block.nested.iter().for_each(|nested| self.block(nested, depth + 1));
        self.keep(format!("{outer}}}\n"));
        if !is_editable(&self.source.text[start..]) {
            self.source.bystanders.truncate(earlier);
            self.source.bystanders.push(self.source.text[start..].to_owned());
        }
    }

    fn keep(&mut self, text: String) {
        self.source.text += &text;
        self.source.bystanders.push(text);
    }

    fn comment(&mut self, styles: &[(&str, &str)]) -> String {
        let (open, close) = self.random.pick(styles);
        let words = self.random.pick(&["note", "it's \"odd\"", "${x} [0]", "gr\u{fc}\u{df}e }", "a = (b"]);
        let comment = format!("{open} {words} <{}>{close}", self.source.comments.len());
        self.source.comments.push(comment.clone());
        comment
    }

    fn comment_line(&mut self, indent: &str) {
        if self.random.percent(self.comment_chance / 2) {
            let comment = self.comment(&[("#", ""), ("//", ""), ("/*", " */")]);
            self.keep(format!("{indent}{comment}\n"));
        }
    }

    fn trailing_comment(&mut self) -> String {
        match self.random.percent(self.comment_chance) {
            true => format!(" {}", self.comment(&[("#", ""), ("//", ""), ("/*", " */")])),
            false => String::new(),
        }
    }

    /// Adds comments beside brackets and operators, outside of strings.
    fn with_comments(&mut self, expression: &str) -> String {
        let (mut result, mut open) = (String::new(), Vec::new());
        let mut rest = expression;
        while let Some(next) = rest.chars().next() {
            let is_in_string = open.last() == Some(&'"');
            let escape = ["\\\\", "\\\"", "$${", "%%{"].into_iter().find(|escape| rest.starts_with(escape));
            let opens_template = is_in_string && (rest.starts_with("${") || rest.starts_with("%{"));
            let length = escape.map_or(if opens_template { 2 } else { next.len_utf8() }, str::len);
            match next {
                _ if opens_template => open.push('{'),
                '"' if is_in_string => _ = open.pop(),
                _ if is_in_string => {}
                '"' | '(' | '[' | '{' => open.push(next),
                ')' | ']' | '}' => _ = open.pop(),
                _ => {}
            }
            result += &rest[..length];
            rest = &rest[length..];
            let is_a_gap = "([,?:".contains(next) || rest.starts_with([')', ']']);
            let is_in_splat = next == '*' || rest.starts_with('*');
            if is_a_gap && !is_in_splat && !open.contains(&'"') && self.random.percent(self.comment_chance / 4) {
                result += &match matches!(open.last(), Some('(' | '[')) && self.random.percent(40) {
                    true => format!(" {}\n{}", self.comment(&[("#", ""), ("//", "")]), self.indent.repeat(2)),
                    false => format!(" {} ", self.comment(&[("/*", " */")])),
                };
            }
        }
        result
    }
}
