//! Reading and checking the files of `--rules` and `rules`.

use super::names::suggestion;
use crate::base::address::is_identifier;
use crate::base::source::{Content, FileId, Problem, Span, position};
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::Name;
use crate::model::rules::{ArgumentRule, Rule, RuleKind, placeholder};
use crate::syntax::{Block, Body, Expr, parse_body};
use std::path::PathBuf;
use std::sync::Arc;

/// What is wrong, and where.
type Checked<T> = Result<T, (Span, String)>;

/// These decide the addresses of a block's instances.
const META_ARGUMENTS: [&str; 2] = ["count", "for_each"];

pub fn read_rules(files: &TrackedFiles<'_>, paths: impl Iterator<Item = PathBuf>) -> Result<Vec<Arc<Rule>>, Problem> {
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for path in paths {
        let text = Content::new(files.text_of_argument(&path).map_err(|unreadable| unreadable.problem)?);
        let body = parse_body(FileId::DETACHED, &text).map_err(|error| error.in_file(&path, &text))?;
        add_rules(&mut rules, &body, &text).map_err(|(span, message)| Problem {
            position: Some(position(&text, span.start)),
            ..Problem::new(&path, message)
        })?;
    }
    Ok(rules)
}

fn add_rules(rules: &mut Vec<Arc<Rule>>, file: &Body, text: &Content) -> Checked<()> {
    ensure_holds_only(file, &[], &["rule"])?;
    if file.blocks.is_empty() {
        return Err((Span::new(FileId::DETACHED, 0..0), "this file holds no `rule` block".to_owned()));
    }
    for block in &file.blocks {
        let [name] = &block.labels[..] else {
            return Err((block.span, "a rule has one name, as in `rule \"trim-prefix\"`".to_owned()));
        };
        if rules.iter().any(|rule| rule.name == *name) {
            return Err((block.span, format!("there is a rule `{name}` already")));
        }
        let is_for_a_type = block.body.has("resource") || block.body.has("data");
        let kind = if is_for_a_type { argument_rule(block) } else { expression_rule(block) };
        let kind = kind.and_then(|kind| ensure_sides_agree(&kind, text).map(|()| kind));
        let kind = kind.map_err(|(span, message)| (span, format!("rule `{name}`: {message}")))?;
        rules.push(Arc::new(Rule { name: name.clone(), source: Arc::clone(text), kind }));
    }
    Ok(())
}

fn expression_rule(rule: &Block) -> Checked<RuleKind> {
    if let Some(block) = rule.body.blocks.iter().find(|block| block.kind == "from" || block.kind == "to") {
        return Err((block.span, "a rule on arguments needs `resource = \"TYPE\"` or `data = \"TYPE\"`".to_owned()));
    }
    ensure_holds_only(&rule.body, &["from", "to", "resource", "data"], &[])?;
    let (Some(from), Some(to)) = (rule.body.value("from"), rule.body.value("to")) else {
        return Err((rule.span, "it needs both `from` and `to`".to_owned()));
    };
    if placeholder(from.without_parentheses()).is_some() {
        return Err((from.span, "this would match every expression".to_owned()));
    }
    Ok(RuleKind::Expression { from: from.clone(), to: to.clone() })
}

fn argument_rule(rule: &Block) -> Checked<RuleKind> {
    if let Some(argument) = rule.body.attribute("from").or(rule.body.attribute("to")) {
        return Err((argument.span, format!("a rule on arguments takes a block here: `{} {{ … }}`", argument.name)));
    }
    ensure_holds_only(&rule.body, &["resource", "data"], &["from", "to"])?;
    let [argument] = &rule.body.attributes[..] else {
        return Err((rule.span, "it takes `resource` or `data`, and not both".to_owned()));
    };
    let kind = argument.value().string().filter(|kind| is_identifier(kind));
    let name = |kind| Name::from_words(&if argument.name == "data" { vec!["data", kind, ""] } else { vec![kind, ""] });
    let applies_to = kind.and_then(name).ok_or((argument.span, "this takes a type in quotes".to_owned()))?;

    let only = |kind: &str| match rule.body.blocks_of(kind).collect::<Vec<_>>()[..] {
        [block] if block.labels.is_empty() => ensure_is_plain(&block.body).map(|()| Body::clone(&block.body)),
        _ => Err((rule.span, format!("it needs one `{kind}` block, which may be empty"))),
    };
    let (from, to) = (only("from")?, only("to")?);
    if values_in(&from).is_empty() && to.attributes.is_empty() && to.blocks.is_empty() {
        return Err((rule.span, "it names no argument".to_owned()));
    }
    if let Some(argument) = META_ARGUMENTS.iter().find_map(|name| from.attribute(name).or(to.attribute(name))) {
        return Err((argument.span, format!("a rule cannot change `{}`, since that needs moves", argument.name)));
    }
    Ok(RuleKind::Arguments(ArgumentRule { applies_to, from, to }))
}

fn ensure_holds_only(body: &Body, arguments: &[&str], blocks: &[&str]) -> Checked<()> {
    let hint = |name: &str| suggestion(name, arguments.iter().chain(blocks).copied());
    if let Some(other) = body.attributes.iter().find(|own| !arguments.contains(&own.name.as_str())) {
        return Err((other.span, format!("unknown argument `{}`; {}", other.name, hint(&other.name))));
    }
    match body.blocks.iter().find(|own| !blocks.contains(&own.kind.as_str())) {
        Some(other) => Err((other.span, format!("unknown block `{}`; {}", other.kind, hint(&other.kind)))),
        None => Ok(()),
    }
}

fn ensure_is_plain(body: &Body) -> Checked<()> {
    for block in &body.blocks {
        if !block.labels.is_empty() || body.blocks_of(&block.kind).count() > 1 {
            return Err((block.span, "a nested block stands here once, and without labels".to_owned()));
        }
        ensure_is_plain(&block.body)?;
    }
    Ok(())
}

fn values_in(body: &Body) -> Vec<&Expr> {
    let mut values = Vec::new();
    body.walk(&mut |_, argument| values.push(argument.value()));
    values
}

fn ensure_sides_agree(rule: &RuleKind, source: &str) -> Checked<()> {
    let (from, to) = match rule {
        RuleKind::Expression { from, to } => (vec![from], vec![to]),
        RuleKind::Arguments(rule) => (values_in(&rule.from), values_in(&rule.to)),
    };
    ensure_all_are_matched(&from, &to)?;
    ensure_keys_are_clear(&from, &to, source)
}

/// In `{ KEY = 1 }` the key is just text, which is hardly meant if `KEY` also matches something.
fn ensure_keys_are_clear(from: &[&Expr], to: &[&Expr], source: &str) -> Checked<()> {
    let mut unclear = None;
    for value in to {
        value.walk(&mut |_, node| {
            if let Some(key) = node.string()
                && source.get(node.span.range()) == Some(key)
                && from.iter().any(|pattern| pattern.any(&|own| placeholder(own).is_some_and(|name| name == key)))
            {
                let message = format!("write `({key})` for what it has matched, or `\"{key}\"` for that text");
                unclear.get_or_insert((node.span, message));
            }
            true
        });
    }
    unclear.map_or(Ok(()), Err)
}

fn ensure_all_are_matched(from: &[&Expr], to: &[&Expr]) -> Checked<()> {
    let mut unmatched = None;
    for value in to {
        value.walk(&mut |_, node| {
            if let Some(name) = placeholder(node)
                && !from.iter().any(|pattern| pattern.mentions(name))
            {
                unmatched.get_or_insert((node.span, format!("`{name}` does not stand in `from`")));
            }
            true
        });
    }
    unmatched.map_or(Ok(()), Err)
}
