//! One snapshot per case, with its diff and its report. `INSTA_UPDATE=always cargo test` writes them anew.

use crate::case::for_every_case;

#[test]
fn every_case_gives_its_diff_and_report() {
    for_every_case(|case| {
        // Only an engine can make a state, so such a case shows here what happens without one.
        let given = case.args.iter().take_while(|arg| *arg != "--state");
        let args: Vec<String> = given.map(|arg| arg.replace("{scripts}", "scripts")).collect();
        let project = case.project();
        let ran = project.run(&["diff"].into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>());
        insta::with_settings!({
            snapshot_path => "../../snapshots",
            prepend_module_to_snapshot => false,
            omit_expression => true,
            description => &case.about,
        }, {
            insta::assert_snapshot!(case.name.as_str(), ran.all().replace('\r', "␍"));
        });
        if args.len() == case.args.len() {
            case.rewrite(&project, &args);
        }
    });
}
