//! Counts that are a plain number, which somebody keeps equal to the length of a list.

use super::Pattern;
use crate::generated::generator::draft::Draft;
use crate::generated::generator::edits::Place;
use crate::generated::generator::hcl::Block;
use crate::generated::generator::items::Shape;
use crate::generated::generator::lists::Origin;
use crate::generated::generator::switches::Count;

impl Draft<'_> {
    pub(super) fn literal_number(&mut self, level: usize) {
        let list = self.write_down(level, self.shape_with_positions(), Origin::Local);
        let length = list.shortest();
        let number = if self.random.percent(15) { length.saturating_sub(1) } else { length };
        let count = Count { expression: number.to_string(), is_always_on: false };
        let (first, mut elder) = (self.list_blocks.len(), None);
        for _ in 0..1 + self.random.below(3) {
            let member = self.member(level, &list, &count, elder.as_ref());
            self.refer_to(level, &member);
            let label = member.address.rsplit('.').next().unwrap().to_owned();
            self.editable_lists[list.source].lengths.push(Place::Count(label));
            elder = Some(member);
        }
        self.mark(first, Pattern::LiteralNumber);
    }

    pub(super) fn number_beside(&mut self, level: usize) {
        let random = self.random;
        let origin = random.weighted(&[(2, Origin::Default), (3, Origin::VariableFile), (level * 2, Origin::Argument)]);
        let home = if origin == Origin::Argument { 1 + random.below(level) } else { 0 };
        let list = self.write_down(home, self.shape_with_positions(), origin);
        let mut numbers: Vec<usize> = list.variants.iter().map(Vec::len).collect();
        // The last item then has no instance, and must not get one.
        let disagrees = random.percent(20);
        if disagrees {
            let wrong = random.below(numbers.len());
            numbers[wrong] = numbers[wrong].saturating_sub(1);
        }
        let texts: Vec<String> = numbers.iter().map(usize::to_string).collect();
        let declaration = Block::default().with_some("type", random.pick(&[Some("number"), Some("string"), None]));
        let number = match origin {
            Origin::VariableFile => self.input("item_count", declaration.clone(), &texts),
            Origin::Argument => {
                let values = [texts[0].clone(), texts[texts.len() - 1].clone()];
                self.argument(home, "item_count", declaration.clone(), values)
            }
            _ => {
                let name = self.name("item_count");
                self.variable(home, &name, declaration.clone().with("default", &texts[0]))
            }
        };
        if numbers[0] == list.variants[0].len() {
            let editable = &mut self.editable_lists[list.source];
            let name = number.trim_start_matches("var.").to_owned();
            editable.lengths.push(match &editable.place {
                Place::Argument { file, .. } => Place::Argument { name, file: file.clone() },
                _ => Place::Block(name),
            });
        }
        if home == 0 && numbers[0] > 0 {
            self.other_setting(&number, &(numbers[0] - 1).to_string());
        }
        let items = self.handed_down(home, level, "items", &Block::default(), list.collection.clone());
        let expression = self.handed_down(home, level, "item_count", &declaration, number);
        let count = Count { expression, is_always_on: false };
        self.counted_family(level, Pattern::NumberBeside, &list.spelled(items), count);
    }

    fn shape_with_positions(&self) -> Shape {
        match Shape::choose(self.random) {
            Shape::Map => Shape::Strings,
            other => other,
        }
    }
}
