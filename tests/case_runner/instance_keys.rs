//! Checks `[converted]` and `kept` against the instances in real plans.

use crate::case::{Case, ListOrTrue};
use crate::support::Plan;
use regex::Regex;
use serde_json::Value as Json;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\[(\d+|"(?:[^"\\]|\\.)*")\]"#).unwrap());

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Index(usize),
    Name(String),
}

impl Key {
    fn parse(spelling: &str) -> Self {
        if let Ok(index) = spelling.parse() {
            return Self::Index(index);
        }
        // Apart from the doubled template markers, the engine quotes a key as JSON does.
        Self::Name(serde_json::from_str(&spelling.replace("$${", "${").replace("%%{", "%{")).unwrap())
    }
}

pub fn check_converted(case: &Case, plans: &[Plan]) {
    for (block, wanted) in &case.converted {
        let keys = keys_of(block, plans);
        match wanted {
            ListOrTrue::List(names) => assert_eq!(keys, names.iter().cloned().map(Key::Name).collect(), "{block}"),
            ListOrTrue::True => {
                let positions = (0..keys.len()).map(|position| Key::Name(position.to_string())).collect();
                let are_names = keys.iter().all(|key| matches!(key, Key::Name(_)));
                assert!(are_names && keys != positions, "{block} has the keys {keys:?}");
            }
        }
    }
}

pub fn check_kept(case: &Case, old_plans: &[Plan], new_plans: &[Plan]) {
    for block in &case.kept {
        let old_keys = keys_of(block, old_plans);
        assert!(!old_keys.is_empty(), "{block} is never deployed");
        assert_eq!(keys_of(block, new_plans), old_keys, "{block} should be left alone");
    }
}

/// Every key that `block`, an address without keys, has in these plans.
fn keys_of(block: &str, plans: &[Plan]) -> BTreeSet<Key> {
    let mut keys = BTreeSet::new();
    for address in plans.iter().flat_map(addresses) {
        for found in KEY.captures_iter(address) {
            let before_key = &address[..found.get(0).unwrap().start()];
            if KEY.replace_all(before_key, "") == block {
                keys.insert(Key::parse(&found[1]));
            }
        }
    }
    keys
}

/// The address of each instance in the state, after the plan's moves.
fn addresses(plan: &Plan) -> Vec<&str> {
    let mut modules: Vec<&Json> = vec![&plan.0["prior_state"]["values"]["root_module"]];
    let mut addresses = Vec::new();
    while let Some(module) = modules.pop() {
        modules.extend(module["child_modules"].as_array().into_iter().flatten());
        for resource in module["resources"].as_array().into_iter().flatten() {
            addresses.push(resource["address"].as_str().unwrap());
        }
    }
    addresses
}
