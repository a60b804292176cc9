//! From the bytes of a file to its text.

use super::file_system::FileSystem;
use crate::base::source::{Problem, WideEncoding, position};
use std::io;
use std::path::Path;

/// A file that is not UTF-8, or that cannot be read at all.
pub struct Unreadable {
    pub problem: Problem,
    /// As much as can be made out, which may still show what the file calls or sets.
    /// It is `None` if the file could not be opened, and so may hold anything.
    pub rough_text: Option<String>,
}

/// Takes the result of reading `path`. The engine accepts only UTF-8, and so do we.
pub fn decode(path: &Path, read: io::Result<Vec<u8>>) -> Result<String, Unreadable> {
    let bytes = read.map_err(|error| Unreadable {
        problem: Problem::new(path, format!("cannot be read: {error}")),
        rough_text: None,
    })?;
    // ASCII text in a wide encoding is valid UTF-8 with many zeros, so this check comes first.
    if let Some(encoding) = WideEncoding::of(&bytes) {
        return Err(Unreadable { problem: not_utf8(path, encoding.name()), rough_text: Some(rough_text_of(&bytes)) });
    }
    String::from_utf8(bytes).map_err(|error| {
        let rough_text = rough_text_of(error.as_bytes());
        let problem = Problem {
            position: Some(position(&rough_text, error.utf8_error().valid_up_to())),
            ..not_utf8(path, "Latin-1 (Windows-1252) or another legacy encoding")
        };
        Unreadable { problem, rough_text: Some(rough_text) }
    })
}

/// As [`decode`], but a broken link is known to hold nothing.
pub fn decode_from(fs: &dyn FileSystem, path: &Path, read: io::Result<Vec<u8>>) -> Result<String, Unreadable> {
    decode(path, read).map_err(|mut unreadable| {
        if unreadable.rough_text.is_none() && fs.is_link(path) && !fs.exists(path) {
            unreadable.rough_text = Some(String::new());
        }
        unreadable
    })
}

fn rough_text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

fn not_utf8(path: &Path, encoding: &str) -> Problem {
    Problem::new(path, format!("this is not UTF-8 text, but looks like {encoding}; save the file as UTF-8"))
}
