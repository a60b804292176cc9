//! Finding a name that is still free.

/// `stem`, then `stem_2`, `stem_3` and so on, where `_` is the separator. It never ends.
pub fn numbered(stem: &str, separator: &str) -> impl Iterator<Item = String> + use<> {
    let start = format!("{stem}{separator}");
    let with_numbers = (2..).map(move |number: usize| format!("{start}{number}"));
    std::iter::once(stem.to_owned()).chain(with_numbers)
}

/// The first of the [`numbered`] names that is free.
pub fn first_free(stem: &str, separator: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    numbered(stem, separator).find(|name| is_free(name)).unwrap_or_default()
}
