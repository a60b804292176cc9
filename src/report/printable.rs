//! Names and messages that are safe to print.

/// Keeps a file's name or text from steering the terminal, or from starting a line of its own.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
