//! The names in a list of references: `logs` and `trace` in `[aws_iam_policy.logs.arn, data.aws_iam_policy.trace.arn]`.

use crate::base::address::BlockAddr;
use crate::codemods::rekey::keys::documents::is_a_document;
use crate::codemods::rekey::recognise::Lengths;
use crate::codemods::shared::block_label;
use crate::codemods::shared::switch::{count_of, is_switch};
use crate::eval::constant;
use crate::model::module::{Module, Name};
use crate::syntax::{Expr, ExprKind, TemplatePart};
use foldhash::HashSet;

/// The spellings of an item's name, from the shortest to the fullest.
type Spellings = [String; 4];

/// Returns `None` if an item has no name, or if two have the same.
pub fn reference_names(module: &Module, items: &[Expr]) -> Option<Vec<String>> {
    let all: Vec<Spellings> = items.iter().map(|item| spellings(module, item)).collect::<Option<_>>()?;
    // Each item takes the shortest spelling that no other item has at that length.
    let shortest = |own: &Spellings| {
        let is_its_own = |length: &usize| all.iter().filter(|other| other[*length] == own[*length]).count() == 1;
        Some(own[(0..own.len()).find(is_its_own)?].clone())
    };
    let names: Vec<String> = all.iter().map(shortest).collect::<Option<_>>()?;
    if names.iter().collect::<HashSet<_>>().len() == names.len() { Some(names) } else { None }
}

fn spellings(module: &Module, item: &Expr) -> Option<Spellings> {
    let item = item.without_parentheses();
    let only = |name: &str| Some(std::array::from_fn(|_| name.to_owned()));
    match &item.kind {
        ExprKind::String(_) if is_a_document(&constant(item)) => None,
        ExprKind::String(_) => only(constant(item).as_str()?),
        // An ARN ends in the name of its object, or else names a part of what it starts with.
        ExprKind::Template(parts) => {
            if let Some(TemplatePart::Text(text)) = parts.last()
                && let Some(word) = last_word(text)
            {
                return only(word);
            }
            parts.iter().rev().find_map(|part| match part {
                TemplatePart::Value(value) => spellings(module, value),
                _ => None,
            })
        }
        ExprKind::Call { name, args, .. } if name == "one" || name == "try" => spellings(module, args.first()?),
        _ => of_a_reference(module, item),
    }
}

/// `ReadOnly` in `:policy/ReadOnly`.
fn last_word(text: &str) -> Option<&str> {
    let (_, word) = text.rsplit_once(['/', ':'])?;
    let is_a_name =
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if is_a_name { Some(word) } else { None }
}

fn of_a_reference(module: &Module, reference: &Expr) -> Option<Spellings> {
    let (mut start, mut steps) = (reference, Vec::new());
    let name = loop {
        match Name::of(start) {
            Some(name) => break name,
            None => steps.insert(0, start),
        }
        start = start.traversed()?;
    };
    let attribute = steps.last().and_then(|step| step.member()).map(|(_, attribute)| attribute);
    let Name::Block(block) = &name else {
        let (whole, part) = (name.last_word(), attribute.unwrap_or(name.last_word()));
        let short = if matches!(part, "id" | "arn") { whole } else { part };
        let long = format!("{whole}_{part}");
        return Some([short.to_owned(), long.clone(), long.clone(), format!("{}_{long}", name.word_before())]);
    };
    let label = label_of(module, block, steps.first().copied())?;
    let (kind, attribute) = (name.word_before(), attribute.unwrap_or("all"));
    let full = if block.needs_moves() {
        format!("{kind}_{label}_{attribute}")
    } else {
        format!("data_{kind}_{label}_{attribute}")
    };
    let (by_kind, by_attribute) = (format!("{kind}_{label}"), format!("{label}_{attribute}"));
    Some(if block.is_module() { [label, by_attribute, by_kind, full] } else { [label, by_kind, by_attribute, full] })
}

/// The block's name, with the key of the instance if that is written out.
fn label_of(module: &Module, block: &BlockAddr, first_step: Option<&Expr>) -> Option<String> {
    let label = block_label(block);
    let Some((_, key)) = first_step.and_then(Expr::as_index) else { return Some(label.to_owned()) };
    match (key.whole_number(), key.string(), count_of(module, block)) {
        (Some(_), _, Some(count)) if is_switch(module, count) || count.whole_number() == Some(1) => {
            Some(label.to_owned())
        }
        // The instance at a position among a list's items is another one once that list is edited.
        (Some(_), _, Some(count)) if !Lengths::of(module, count).lists.is_empty() => None,
        (Some(position), _, Some(_)) => Some(format!("{label}_{position}")),
        (_, Some(key), None) => Some(format!("{label}_{key}")),
        // Each instance of the reader has its own, and the list has only one of them.
        _ if key.mentions("each") || key.mentions("count") => Some(label.to_owned()),
        _ => None,
    }
}
