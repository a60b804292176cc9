//! Resources, data blocks and module calls get names in snake case.

use super::api::{Codemod, Pass, Trigger};
use super::rename::Renamer;
use super::shared::{Context, Proposals, must_wait};
use crate::change::Labels;
use crate::model::module::Decl;

pub const CODEMOD: Codemod = Codemod {
    name: "snake-case-names",
    summary: "resources, data blocks and module calls get names in snake case, with moves",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels::PLAIN,
    triggers: &[Trigger::ALWAYS],
    passes: &[Pass::Module(run)],
};

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let misnamed =
        cx.module.blocks().filter(|(block, _)| block.name().contains(|c: char| c == '-' || c.is_uppercase()));
    let misnamed: Vec<Decl<'a>> = misnamed.map(|(_, decl)| decl).collect();
    if misnamed.is_empty() {
        return;
    }
    // Renames come after all other changes, so working them out now would be wasted.
    if !proposals.changes().is_empty() {
        for decl in misnamed {
            if let Some(subject) = Renamer::subject(proposals, decl) {
                proposals.propose(&subject, Err(must_wait()));
            }
        }
        return;
    }
    let mut renamer = Renamer::new(cx, &misnamed);
    for decl in misnamed {
        renamer.propose(proposals, decl, &decl.name.with_last_word(&in_snake_case(decl.name.last_word())));
    }
}

fn in_snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut parted = String::new();
    for (at, letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && starts_a_word(&letters[..at], &letters[at + 1..]) {
            parted.push('_');
        }
        parted.extend(letter.to_lowercase());
    }
    let words = parted.split(['-', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    // A name cannot start with a digit, and a leading underscore is meant.
    if name.starts_with('_') || !words.starts_with(char::is_alphabetic) { format!("_{words}") } else { words }
}

/// Whether a capital between these letters does. An abbreviation stays whole, also in `VPCs` and `IPv6`.
fn starts_a_word(before: &[char], after: &[char]) -> bool {
    let mut same_word = before.iter().rev().take_while(|letter| !"-_".contains(**letter));
    let follows_a_small_letter = same_word.find(|letter| letter.is_alphabetic()).is_some_and(|own| !own.is_uppercase());
    let small_letters: String = after.iter().take_while(|letter| letter.is_lowercase()).collect();
    follows_a_small_letter || !matches!(small_letters.as_str(), "" | "s" | "v")
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_split_at_dashes_and_capitals() {
        for (old, new) in [
            ("web-server", "web_server"),
            ("WebServer", "web_server"),
            ("myVPC", "my_vpc"),
            ("HTTPServer2", "http_server2"),
            ("eu-west-1a", "eu_west_1a"),
            ("_1-a", "_1_a"),
            ("Été", "été"),
            ("E\u{301}te\u{301}", "e\u{301}te\u{301}"),
            ("IPv6Routes", "ipv6_routes"),
            ("allVPCs", "all_vpcs"),
            ("MyVPCId", "my_vpc_id"),
            ("S3Bucket", "s3_bucket"),
            ("zone-1A", "zone_1a"),
            ("a--b_-c", "a_b_c"),
        ] {
            assert_eq!(super::in_snake_case(old), new);
        }
    }
}
