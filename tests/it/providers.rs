//! What rests on a provider's schema. The cases cannot show it, since they deploy only `terraform_data`.

use crate::support::Project;

#[test]
fn a_branch_may_gain_a_type_where_a_schema_converts_the_other_back() {
    let codes = |user: &str, value: &str| {
        let text = format!(
            "variable \"on\" {{}}\nvariable \"new\" {{}}\nvariable \"any\" {{}}\n\
             resource \"cloud_group\" \"new\" {{\n  count = var.on && var.new ? 1 : 0\n}}\n\
             data \"cloud_group\" \"old\" {{}}\ndata \"cloud_network\" \"main\" {{}}\n\
             resource \"{user}\" \"user\" {{\n  input = {value}\n}}\n"
        );
        let inner = "(var.new ? cloud_group.new[0].zones : data.cloud_group.old.zones)";
        Project::new(&[("main.tf", &text.replace("INNER", inner))]).codes(&[])
    };
    let (rewritten, refused) = (["rewritten cloud_group.new"], ["value-would-change cloud_group.new"]);
    assert_eq!(codes("cloud_host", "var.on ? INNER : data.cloud_network.main.zones"), rewritten);
    assert_eq!(codes("cloud_host", "var.on ? INNER : [\"b\", \"a\"]"), refused);
    assert_eq!(codes("cloud_host", "var.on ? INNER : var.any"), refused);
    assert_eq!(codes("cloud_host", "jsonencode(var.on ? INNER : data.cloud_network.main.zones)"), refused);
    assert_eq!(codes("terraform_data", "var.on ? INNER : data.cloud_network.main.zones"), refused);
}
