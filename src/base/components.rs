//! Sorting things into groups that have nothing to do with each other.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

/// The numbers below `count`, grouped so that the two of each tie are together. Groups and their members are in
/// rising order.
pub fn connected_components(count: usize, ties: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(count);
    for (one, other) in ties {
        sets.union(one, other);
    }
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of_label: HashMap<usize, usize> = HashMap::default();
    for (member, label) in sets.into_labeling().into_iter().enumerate() {
        let group = *group_of_label.entry(label).or_insert(groups.len());
        match groups.get_mut(group) {
            Some(members) => members.push(member),
            None => groups.push(vec![member]),
        }
    }
    groups
}
