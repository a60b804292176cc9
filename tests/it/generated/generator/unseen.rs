//! Inputs that a pipeline passes, and that no file of the tree shows.

use super::Deployment;
use super::hcl::literal;
use super::items::Shape;
use super::random::Random;

/// A list of the root that a deployment can change.
pub struct ChangeableList {
    pub name: String,
    pub is_from_data_source: bool,
    pub shape: Shape,
    /// The items' names in each deployment that `fix` is shown.
    pub variants: Vec<Vec<String>>,
}

/// The first deployment, with one thing changed.
pub struct UnseenDeployment {
    pub difference: Difference,
    /// A variable file that wins over the deployment's own.
    pub variables: String,
    /// An override file, which stands for a data source that answers otherwise.
    pub overrides: String,
}

impl UnseenDeployment {
    pub fn new(difference: Difference, variables: String) -> Self {
        Self { difference, variables, overrides: String::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    OtherItems,
    OtherOrder,
    MoreItems,
    OtherSetting,
    /// It is in the workspace `prod`.
    OtherWorkspace,
}

/// `switches` are the root's variables that are switches, each with the value that turns it on.
pub fn deployments(
    random: &Random,
    first: &Deployment,
    lists: &[ChangeableList],
    switches: &[(String, String)],
) -> Vec<UnseenDeployment> {
    if lists.is_empty() {
        return Vec::new();
    }
    let deployment = |difference| {
        let list = &lists[random.below(lists.len())];
        let items = literal(&list.shape.value(&changed(random, list, difference)));
        let turned_on = switches.iter().filter(|switch| !first.inputs.contains(switch) && random.percent(60));
        let mut variables: String = turned_on.map(|(name, on)| format!("{name} = {on}\n")).collect();
        let mut overrides = String::new();
        if list.is_from_data_source {
            overrides =
                format!("data \"terraform_remote_state\" \"{}\" {{\ndefaults = {{ items = {items} }}\n}}\n", list.name);
        } else {
            variables += &format!("{} = {items}\n", list.name);
        }
        UnseenDeployment { difference, variables, overrides }
    };
    [Difference::OtherItems, Difference::OtherOrder, Difference::MoreItems].map(deployment).into()
}

/// The result is never shorter, since the configuration may read its last item by number.
fn changed(random: &Random, list: &ChangeableList, difference: Difference) -> Vec<String> {
    let mut names = list.variants[0].clone();
    let new_name = |old: Option<&String>| match list.shape {
        Shape::Numbers => "7001",
        Shape::Bools if old.is_some_and(|old| old == "true") => "false",
        Shape::Bools => "true",
        Shape::Composite => "z/7001",
        _ => random.pick(&["unseen", "Another"]),
    };
    match difference {
        Difference::OtherOrder if names.len() > 1 => {
            let by = 1 + random.below(names.len() - 1);
            names.rotate_left(by);
        }
        Difference::OtherItems if !names.is_empty() => {
            let at = random.below(names.len());
            names[at] = new_name(names.get(at)).to_owned();
        }
        _ => {}
    }
    while list.variants.contains(&names) {
        names.push(new_name(names.last()).to_owned());
    }
    names
}
