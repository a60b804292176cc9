//! Source text and positions in it.

use foldhash::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A name or another string that is short as a rule, and then needs no allocation.
pub type Word = smol_str::SmolStr;

/// A file's content, shared by all that refer to it.
pub type Content = Arc<String>;

/// A file on disk. Links to one file share an id. The number has no meaningful order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

impl FileId {
    /// For text that is evaluated but never edited or shown.
    pub const DETACHED: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// The part of this span that follows `inner`.
    pub fn after(self, inner: Self) -> Self {
        Self { start: inner.end, ..self }
    }

    /// The part of this span that precedes `inner`.
    pub fn before(self, inner: Self) -> Self {
        Self { end: inner.start, ..self }
    }

    pub fn at_start(self) -> Self {
        Self { end: self.start, ..self }
    }

    pub fn at_end(self) -> Self {
        Self { start: self.end, ..self }
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// The real path, with symbolic links resolved.
    pub path: PathBuf,
    /// Its other names among the files that were found.
    pub hard_links: Vec<PathBuf>,
    pub text: Content,
    lines: OnceLock<Lines>,
    line_end: OnceLock<Option<&'static str>>,
}

#[derive(Debug)]
struct Lines {
    starts: Vec<usize>,
    is_ascii: bool,
}

impl SourceFile {
    pub fn new(id: FileId, path: PathBuf, hard_links: Vec<PathBuf>, text: Content) -> Self {
        Self { id, path, hard_links, text, lines: OnceLock::new(), line_end: OnceLock::new() }
    }

    /// The line end that most of its lines use, if it has any.
    pub fn line_end(&self) -> Option<&'static str> {
        *self.line_end.get_or_init(|| {
            let ends = || memchr::memchr_iter(b'\n', self.text.as_bytes());
            let with_return = ends().filter(|end| self.text.as_bytes()[..*end].ends_with(b"\r")).count();
            ends().next().map(|_| if with_return * 2 > ends().count() { "\r\n" } else { "\n" })
        })
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, range) = self.line_at(offset);
        let before = self.text.get(range.start..offset).unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK);
        Position { line, column: 1 + if self.lines().is_ascii { before.len() } else { before.chars().count() } }
    }

    /// The number of the line that holds `offset`, and its text without the line end.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = &self.lines().starts;
        let number = starts.partition_point(|start| *start <= offset);
        let line = &self.text[starts[number - 1]..starts.get(number).map_or(self.text.len(), |next| next - 1)];
        (number, starts[number - 1]..starts[number - 1] + line.trim_end_matches('\r').len())
    }

    fn lines(&self) -> &Lines {
        let ends = || memchr::memchr_iter(b'\n', self.text.as_bytes());
        self.lines.get_or_init(|| Lines {
            starts: [0].into_iter().chain(ends().map(|end| end + 1)).collect(),
            is_ascii: self.text.is_ascii(),
        })
    }
}

pub fn position(text: &str, offset: usize) -> Position {
    let before = text.get(..offset).unwrap_or(text);
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position {
        line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
        column: line.trim_start_matches(BYTE_ORDER_MARK).chars().count() + 1,
    }
}

/// The line that holds `offset`, without its line end.
pub fn line_range(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at_checked(offset).unwrap_or((text, ""));
    let rest = after.split('\n').next().unwrap_or_default().trim_end_matches('\r');
    before.rfind('\n').map_or(0, |newline| newline + 1)..before.len() + rest.len()
}

#[derive(Debug, Default)]
pub struct Sources(HashMap<FileId, Arc<SourceFile>>);

impl Sources {
    pub fn insert(&mut self, file: &Arc<SourceFile>) {
        self.0.insert(file.id, Arc::clone(file));
    }

    pub fn get(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.0.get(&id)
    }

    pub fn slice(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |file| file.slice(span))
    }
}

/// Something that could not be read, parsed or written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    pub position: Option<Position>,
    pub message: String,
}

impl Problem {
    pub fn new(path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self { path: path.into(), position: None, message: message.into() }
    }
}

/// By the byte-order mark, or by the zeros between ASCII letters.
pub fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..] => {
            Some("UTF-32")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, ..] | [0, 1..=255, ..] => Some("UTF-16"),
        _ => None,
    }
}

/// A carriage return that is no part of CRLF. Each of the engine's readers treats it in a way of its own.
pub fn has_lone_return(text: &str) -> bool {
    text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'))
}
