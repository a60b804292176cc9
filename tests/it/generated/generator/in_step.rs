//! Two lists that are edited together, of which only the first is the same in every deployment.

use super::ListBlock;
use super::draft::{Draft, folder};
use super::edits::{EditableList, Place};
use super::hcl::{Block, literal};
use super::items::Shape;
use super::lists::Lineage;
use super::references::Repeated;
use super::unseen::ChangeableList;

const ZONES: &[&str] = &["west", "east", "north", "south", "mid"];

impl Draft<'_> {
    pub fn lists_in_step(&mut self, level: usize) {
        let random = self.random;
        let all: Vec<String> = random.sample(ZONES, 3 + random.below(3)).into_iter().map(str::to_owned).collect();
        let (mut zones, mut ranges) = (Vec::new(), Vec::new());
        for deployment in &self.deployments {
            let own = &all[..all.len() - random.below(2)];
            ranges.push(own.iter().map(|zone| format!("{}-{zone}", deployment.name)).collect());
            zones.push(own.to_vec());
        }
        let (names, prefix) = (zones[0].clone(), format!("{}-", self.deployments[0].name));
        let shortest = zones.iter().map(Vec::len).min().unwrap() - 1;
        let [(zones, place), (ranges, other_place)] =
            [("zones", zones), ("ranges", ranges)].map(|(stem, variants)| self.passed_down(level, stem, variants));
        self.editable_lists.push(EditableList {
            in_step: Some((other_place, prefix)),
            ..EditableList::new(Shape::Strings, names, place)
        });

        // A deployment that `fix` is not shown may have lists of two lengths, so only `element` reads across them.
        let mut elders: Vec<String> = Vec::new();
        for _ in 0..1 + random.below(3) {
            let (own, other) =
                if elders.is_empty() || random.percent(40) { (&ranges, &zones) } else { (&zones, &ranges) };
            let mut reads = vec![format!("{own}[count.index]")];
            if elders.is_empty() || random.percent(30) {
                reads.push(format!("element({other}, count.index)"));
            }
            reads.extend(elders.iter().map(|elder| format!("element({elder}[*].id, count.index)")));
            if random.percent(25) {
                reads.push(random.pick(&["count.index".to_owned(), format!("count.index + length({other})")]));
            }
            let name = self.name("paired");
            let block = Block::resource(&name).with("count", format!("length({own})"));
            self.add(level, block.with("triggers_replace", format!("[{}]", reads.join(", "))));
            let address = format!("terraform_data.{name}");
            self.list_blocks.push(ListBlock {
                folder: folder(level),
                address: address.clone(),
                keys: None,
                is_always_deployed: self.is_always_deployed(level),
                is_deployed_once: self.is_deployed_once(level),
                source: self.editable_lists.len() - 1,
                lineage: Lineage::default(),
                pattern: None,
            });
            self.refer_to(level, &Repeated { address: address.clone(), id: "id", value: "triggers_replace", shortest });
            elders.push(address);
        }
    }

    /// An input of the root, under its name at `level`.
    fn passed_down(&mut self, level: usize, stem: &str, variants: Vec<Vec<String>>) -> (String, Place) {
        let texts: Vec<String> = variants.iter().map(|names| literal(&Shape::Strings.value(names))).collect();
        let declaration = Block::default().with("type", "list(string)");
        let list = self.input(stem, declaration.clone(), &texts);
        let name = list.trim_start_matches("var.").to_owned();
        let place = Place::Argument { name: name.clone(), file: self.deployments[0].variable_file.clone() };
        self.changeable_lists.push(ChangeableList {
            name,
            is_from_data_source: false,
            shape: Shape::Strings,
            variants,
        });
        (self.handed_down(0, level, stem, &declaration, list), place)
    }
}
