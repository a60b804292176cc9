//! What a value may refer to, told from its text, so that most need not be parsed.

use foldhash::HashSet;

/// The names that are being sought, each as the two words around its last dot.
pub(super) struct DottedNames<'a> {
    all: HashSet<(&'a str, &'a str)>,
    /// A bit for each pair of bytes that stands around one of those dots. It rules out most other dots at once.
    seams: [u32; 32],
}

impl<'a> DottedNames<'a> {
    pub fn new(all: HashSet<(&'a str, &'a str)>) -> Self {
        let mut seams = [0; 32];
        for (before, after) in all.iter().filter_map(|(first, second)| first.bytes().last().zip(second.bytes().next()))
        {
            seams[usize::from(before % 32)] |= 1 << (after % 32);
        }
        Self { all, seams }
    }

    /// Whether the text may hold one of the names. It errs towards yes.
    pub fn may_be_in(&self, text: &str) -> bool {
        let may_be_at = |dot: &usize| match text.as_bytes().get(dot.wrapping_sub(1)..dot + 2) {
            Some([before, _, after]) if is_in_word(before) && is_in_word(after) => {
                self.seams[usize::from(before % 32)] & 1 << (after % 32) != 0
            }
            _ => true,
        };
        dots(text).filter(may_be_at).any(|dot| words_at(text, dot).is_none_or(|pair| self.all.contains(&pair)))
    }
}

/// The words on both sides of each dot. It gives `None` for a dot where the text alone cannot tell: white space or a
/// comment may stand beside it, or the word before it may be a subtraction such as `1-a`.
pub fn dotted_words(text: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    dots(text).map(|dot| words_at(text, dot))
}

fn dots(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'.', text.as_bytes())
}

fn words_at(text: &str, dot: usize) -> Option<(&str, &str)> {
    let (before, after) = (&text[..dot], &text[dot + 1..]);
    let start = before.len() - before.bytes().rev().take_while(is_in_word).count();
    let first = before[start..].trim_start_matches('-');
    let second = &after[..after.bytes().take_while(is_in_word).count()];
    let is_apart = before.ends_with([' ', '\t', '\n', '/']) || (second.is_empty() && hides_a_word(after));
    let follows_a_number = first.starts_with(|c: char| c.is_ascii_digit()) && first.contains('-');
    if is_apart || follows_a_number { None } else { Some((first, second)) }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}

fn hides_a_word(after_dot: &str) -> bool {
    after_dot.starts_with([' ', '\t', '\r', '\n', '#']) || after_dot.starts_with("/*") || after_dot.starts_with("//")
}

#[cfg(test)]
mod tests {
    use super::DottedNames;

    #[test]
    fn a_pair_is_found_however_it_is_spelled_and_others_are_ruled_out() {
        let pairs = DottedNames::new([("local", "names"), ("café", "été")].into_iter().collect());
        for text in ["local.names", "-local.names[0]", "1-local.names", "local\n.names", "local./**/names", "café.été"]
        {
            assert!(pairs.may_be_in(text), "{text}");
        }
        for text in ["", ".", "local.", "var.names", "local.numbers", "vocal.names", "1.5", "cafe.ete"] {
            assert!(!pairs.may_be_in(text), "{text}");
        }
    }
}
