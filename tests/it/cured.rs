//! Whether a block is reported as cured, where a shift could reach it in a roundabout way.

use crate::support::Project;

const ZONES: &str = "variable \"zones\" {\n  default = [\"a\", \"b\", \"c\"]\n}\n";

fn block(name: &str, body: &str) -> String {
    format!("\nresource \"a\" \"{name}\" {{\n  {}\n}}\n", body.replace("; ", "\n  "))
}

/// The code for a block over the zones that has this body, beside the `others`.
fn verdict(body: &str, others: &str, module: &str) -> String {
    let main = format!("{ZONES}{}{others}", block("reader", &format!("count = length(var.zones); {body}")));
    let project = Project::new(&[("main.tf", &main), ("m/main.tf", &format!("variable \"zones\" {{}}\n{module}"))]);
    project.codes(&[]).iter().find_map(|line| line.strip_suffix(" a.reader")).unwrap().to_owned()
}

#[test]
fn a_single_block_passes_on_only_what_follows_the_list() {
    for (body, other, code) in [
        ("x = a.one.id", "zones = var.zones", "converted"),
        ("x = a.one.id", "triggers = var.zones", "position-remains"),
        ("x = a.one.output", "input = var.zones", "position-remains"),
        ("lifecycle { replace_triggered_by = [a.one] }", "zones = var.zones", "position-remains"),
        ("lifecycle { replace_triggered_by = [a.one] }", "size = 1", "converted"),
        ("provisioner \"local-exec\" { command = count.index }", "size = 1", "converted"),
    ] {
        assert_eq!(verdict(body, &block("one", other), ""), code, "{body} with {other}");
    }
}

#[test]
fn a_keyed_block_passes_on_its_own_shifts() {
    let shifting = block("subnet", "count = length(var.zones); n = count.index");
    let numbers = "\nlocals {\n  numbers = zipmap(var.zones, range(length(var.zones)))\n}\n";
    for (between, code) in [
        ("for_each = toset(var.zones); x = each.key", "converted"),
        ("for_each = toset(var.zones); x = index(var.zones, each.key)", "position-remains"),
        ("for_each = toset(var.zones); x = local.numbers[each.key]", "position-remains"),
        ("for_each = { for i, zone in var.zones : zone => i }; x = each.value", "position-remains"),
        ("for_each = toset(var.zones); x = a.subnet[index(var.zones, each.key)].id", "position-remains"),
    ] {
        let others = format!("{}{shifting}{numbers}", block("between", between));
        assert_eq!(verdict("x = a.between[var.zones[count.index]].id", &others, ""), code, "{between}");
    }
}

#[test]
fn a_module_passes_on_the_shifts_of_its_blocks() {
    let call = |source: &str| format!("\nmodule \"m\" {{\n  source = \"{source}\"\n  zones = var.zones\n}}\n");
    let counted = block("s", "count = length(var.zones); n = count.index")
        + "output \"ids\" { value = zipmap(var.zones, a.s[*].id) }\n";
    let keyed = block("s", "for_each = toset(var.zones)")
        + "output \"ids\" { value = { for zone, s in a.s : zone => s.id } }\n";
    let by_zone = "x = module.m.ids[var.zones[count.index]]";
    assert_eq!(verdict(by_zone, &call("./m"), &counted), "position-remains");
    assert_eq!(verdict(by_zone, &call("./m"), &keyed), "converted");
    assert_eq!(verdict(by_zone, &call("some/network/aws"), ""), "position-remains");
    assert_eq!(verdict("x = module.m.network_id", &call("some/network/aws"), ""), "converted");
}

#[test]
fn items_that_are_spread_over_zones_keep_their_own_keys() {
    for (items, read, keys) in [
        (r#"["h1", "h2", "h3"]"#, "element(a.subnet[*].id, count.index)", ["h1", "h2", "h3"]),
        (r#"["h1", "h2", "h3"]"#, "try(a.subnet[count.index].id, null)", ["h1", "h2", "h3"]),
        (r#"["h1", "h2", "h3"]"#, "a.subnet[count.index].id", ["a", "b", "c"]),
        (r#"["10.1.0.0/16", "10.2.0.0/16", "10.3.0.0/16"]"#, "element(a.subnet[*].id, count.index)", ["a", "b", "c"]),
    ] {
        let main = format!(
            "{ZONES}\nvariable \"things\" {{\n  default = {items}\n}}\n{}{}",
            block("subnet", "count = length(var.zones); zone = var.zones[count.index]"),
            block("thing", &format!("count = length(var.things); x = {read}")),
        );
        let findings = Project::new(&[("main.tf", &main)]).findings(&[]);
        assert_eq!(findings[1]["keys"], serde_json::json!(keys), "{read}");
        assert_eq!(findings[1]["code"] == "converted", keys[0] == "a", "{read}");
    }
}

#[test]
fn a_later_pin_shares_its_table_and_reports_what_still_shifts() {
    let carried = "for_each = { for i, zone in var.zones : zone => i }";
    let main = [
        ZONES.to_owned(),
        block("first", &format!("{carried}; n = each.value; x = a.second[each.key].id")),
        block("second", &format!("{carried}; n = each.value")),
        block("whole", &format!("{carried}; n = each.value; all = var.zones")),
        block("reader", &format!("{carried}; n = each.value; x = a.whole[each.key].id")),
        block("ranged", "for_each = { for i, zone in var.zones : zone => { n = i, m = i * 2 } }; n = each.value.n"),
    ];
    let project = Project::new(&[("main.tf", &main.concat())]);
    assert_eq!(
        project.codes(&["--positions", "pin"]),
        [
            "converted a.first",
            "converted a.second",
            "position-remains a.whole",
            "position-remains a.reader",
            "position-remains a.ranged",
        ]
    );
    project.run(&["fix", "--positions", "pin"]).exits(0);
    assert_eq!(project.read("main.tf").matches("_numbers = {").count(), 1);
}

#[test]
fn a_whole_number_is_not_pinned_if_its_guard_would_pass_a_mix_of_two_deployments() {
    let body = "for_each = { for i, zone in var.zones : zone => i }; n = each.value + length(var.public)";
    let main = format!("variable \"zones\" {{}}\nvariable \"public\" {{}}\n{}", block("subnet", body));
    let project = Project::new(&[
        ("main.tf", &main),
        ("dev.tfvars", "zones = [\"a\", \"b\"]\npublic = [1]\n"),
        ("prod.tfvars", "zones = [\"c\", \"d\"]\npublic = [1, 2]\n"),
    ]);
    project.run(&["fix", "--positions", "pin"]).exits(0);
    assert!(project.read("main.tf").contains("+ length(var.public)"), "{}", project.read("main.tf"));
}
