//! The harder patterns are converted, so that the other tests do not pass only because they are refused.

use super::generator::{Estate, Pattern};
use super::{finding_for, side_by_side};
use std::collections::BTreeSet;

#[test]
fn each_pattern_is_converted_in_some_seed() {
    let estates: Vec<Estate> = (0..320).filter(|seed| Pattern::of_seed(*seed).is_some()).map(Estate::new).collect();
    let report = side_by_side(&estates).run(&["fix", "--format", "json"]).exits(0).json();
    let mut left = BTreeSet::from(Pattern::ALL);
    for estate in &estates {
        for block in &estate.list_blocks {
            if let (Some(pattern), Some(finding)) = (block.pattern, finding_for(&report, &estate.folder(), block))
                && finding["code"] == "converted"
            {
                left.remove(&pattern);
            }
        }
    }
    assert!(left.is_empty(), "no block was converted for {left:?}");
}
