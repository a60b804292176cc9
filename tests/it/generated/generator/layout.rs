//! Turns blocks into text, tidily or with noise.

use super::hcl::Block;
use super::random::Random;

/// Text without any of these has nothing that a codemod could want to edit.
const EDITABLE: &[&str] = &["count", "each", "terraform_data.", "module.", "data.", "<<", "ids", "network"];

// What opens and what closes each kind of comment.
const ANY_COMMENT: &[(&str, &str)] = &[("#", ""), ("//", ""), ("/*", " */")];
const LINE_COMMENT: &[(&str, &str)] = &[("#", ""), ("//", "")];
const INLINE_COMMENT: &[(&str, &str)] = &[("/*", " */")];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Tidy,
    /// With odd indents, comments and line ends.
    Noisy,
}

pub struct Source {
    pub text: String,
    /// The pieces of `text`, in order, that must survive byte for byte.
    pub bystanders: Vec<String>,
    pub comments: Vec<String>,
}

struct Printer<'a> {
    random: &'a Random,
    variables_with_ids: &'a [String],
    indent: &'static str,
    /// The spaces before `=` beyond those that align it. With `None` it is not aligned.
    padding: Option<usize>,
    comment_chance: usize,
    source: Source,
}

pub fn print(blocks: &[Block], random: &Random, style: Style, variables_with_ids: &[String]) -> Source {
    let sometimes = |chance| style == Style::Noisy && random.percent(chance);
    let mut printer = Printer {
        random,
        variables_with_ids,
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
        source.bystanders.last_mut().and_then(String::pop);
    }
    if sometimes(25) {
        source.text = source.text.replace('\n', "\r\n");
        for piece in &mut source.bystanders {
            *piece = piece.replace('\n', "\r\n");
        }
    }
    if sometimes(15) {
        source.text.insert(0, '\u{feff}');
    }
    source
}

impl Printer<'_> {
    fn is_editable(&self, text: &str) -> bool {
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        EDITABLE.iter().any(|word| text.contains(word))
            || words.any(|word| self.variables_with_ids.iter().any(|name| name == word))
    }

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
            if self.is_editable(name) || self.is_editable(value) {
                self.source.text += &text;
            } else {
                self.keep(text);
            }
            let remark = if is_heredoc { String::new() } else { self.trailing_comment() };
            self.source.text += &format!("{remark}\n");
        }
        for nested in &block.nested {
            self.block(nested, depth + 1);
        }
        self.keep(format!("{outer}}}\n"));
        if block.head.starts_with("variable") && self.is_editable(&block.head) {
            // A variable for ids may get another type, and one for their number may go.
            self.source.bystanders.truncate(earlier);
        } else if !self.is_editable(&self.source.text[start..]) {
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
            let comment = self.comment(ANY_COMMENT);
            self.keep(format!("{indent}{comment}\n"));
        }
    }

    fn trailing_comment(&mut self) -> String {
        if self.random.percent(self.comment_chance) { format!(" {}", self.comment(ANY_COMMENT)) } else { String::new() }
    }

    /// Adds comments beside brackets and operators, outside of strings.
    fn with_comments(&mut self, expression: &str) -> String {
        let mut result = String::new();
        // The brackets and quotes that are open so far.
        let mut open = Vec::new();
        let mut rest = expression;
        while let Some(next) = rest.chars().next() {
            let is_in_string = open.last() == Some(&'"');
            let escape = ["\\\\", "\\\"", "$${", "%%{"].into_iter().find(|escape| rest.starts_with(escape));
            let opens_template = is_in_string && (rest.starts_with("${") || rest.starts_with("%{"));
            let length = if let Some(escape) = escape {
                escape.len()
            } else if opens_template {
                "${".len()
            } else {
                next.len_utf8()
            };
            if opens_template {
                open.push('{');
            } else if is_in_string {
                if next == '"' {
                    open.pop();
                }
            } else if "\"([{".contains(next) {
                open.push(next);
            } else if ")]}".contains(next) {
                open.pop();
            }
            result += &rest[..length];
            rest = &rest[length..];
            let is_a_gap = "([,?:".contains(next) || rest.starts_with([')', ']']);
            let is_in_splat = next == '*' || rest.starts_with('*');
            if is_a_gap && !is_in_splat && !open.contains(&'"') && self.random.percent(self.comment_chance / 4) {
                let may_break_the_line = matches!(open.last(), Some('(' | '['));
                if may_break_the_line && self.random.percent(40) {
                    result += &format!(" {}\n{}", self.comment(LINE_COMMENT), self.indent.repeat(2));
                } else {
                    result += &format!(" {} ", self.comment(INLINE_COMMENT));
                }
            }
        }
        result
    }
}
