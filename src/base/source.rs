//! Source text and positions in it.

use foldhash::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A string that is usually short, such as a name. Short ones need no allocation.
pub type Word = smol_str::SmolStr;

/// A file's text, shared by everything that refers to it.
pub type Content = Arc<String>;

/// A file on disk. Links to one file share an id. The number has no meaningful order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

impl FileId {
    /// For text that is evaluated but never edited or shown.
    pub const DETACHED: Self = Self(u32::MAX);
    /// For a call or a number that a codemod has made, and that no file holds yet.
    pub const BUILT: Self = Self(u32::MAX - 1);
}

/// A range of bytes in one file.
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
    /// The file's other names, among the files that were found.
    pub hard_links: Vec<PathBuf>,
    pub text: Content,
    lines: OnceLock<Lines>,
    line_end: OnceLock<Option<&'static str>>,
}

#[derive(Debug)]
struct Lines {
    /// The offset at which each line starts. The first is always 0.
    starts: Vec<usize>,
    /// In ASCII text, columns need not be counted character by character.
    is_ascii: bool,
}

impl Lines {
    fn of(text: &str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        Self { starts: std::iter::once(0).chain(after_newlines).collect(), is_ascii: text.is_ascii() }
    }

    /// The number of the line that holds `offset`, counted from 1.
    fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    fn position(&self, text: &str, offset: usize) -> Position {
        let line = self.number_at(offset);
        let before = text.get(self.starts[line - 1]..offset).unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK);
        let characters_before = if self.is_ascii { before.len() } else { before.chars().count() };
        Position { line, column: characters_before + 1 }
    }
}

impl SourceFile {
    pub fn new(id: FileId, path: PathBuf, hard_links: Vec<PathBuf>, text: Content) -> Self {
        Self { id, path, hard_links, text, lines: OnceLock::new(), line_end: OnceLock::new() }
    }

    /// The line end that most of its lines use, if it has any.
    pub fn line_end(&self) -> Option<&'static str> {
        *self.line_end.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let newlines = memchr::memchr_iter(b'\n', bytes).count();
            let with_return = memchr::memchr_iter(b'\n', bytes).filter(|end| bytes[..*end].ends_with(b"\r")).count();
            if newlines == 0 {
                None
            } else if with_return * 2 > newlines {
                Some("\r\n")
            } else {
                Some("\n")
            }
        })
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// The number of the line that holds `offset`, and the line's range without its line end.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let lines = self.lines();
        let number = lines.number_at(offset);
        let start = lines.starts[number - 1];
        let end = lines.starts.get(number).map_or(self.text.len(), |next| next - 1);
        (number, start..start + self.text[start..end].trim_end_matches('\r').len())
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// The position of one offset. [`SourceFile::position`] is faster for many offsets in the same text.
pub fn position(text: &str, offset: usize) -> Position {
    let before = text.get(..offset).unwrap_or(text);
    Lines::of(before).position(before, before.len())
}

/// The line that holds `offset`, without its line end.
pub fn line_range(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at_checked(offset).unwrap_or((text, ""));
    let rest = after.split('\n').next().unwrap_or_default().trim_end_matches('\r');
    before.rfind('\n').map_or(0, |newline| newline + 1)..before.len() + rest.len()
}

/// Where the line after the one that holds `offset` starts, or else the end of the text.
pub fn line_after(text: &str, offset: usize) -> usize {
    text.get(offset..).and_then(|rest| rest.find('\n')).map_or(text.len(), |length| offset + length + 1)
}

/// The files that spans refer to.
#[derive(Debug, Default)]
pub struct Sources(HashMap<FileId, Arc<SourceFile>>);

impl Sources {
    pub fn insert(&mut self, file: &Arc<SourceFile>) {
        self.0.insert(file.id, Arc::clone(file));
    }

    pub fn get(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.0.get(&id)
    }

    /// An id that none of these files has, and that is followed by more such ids.
    pub fn first_unused_id(&self) -> FileId {
        FileId(self.0.keys().map(|id| id.0 + 1).max().unwrap_or(0))
    }

    pub fn slice(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |file| file.slice(span))
    }

    /// The whole text of the file that the span is in.
    pub fn file_text(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |file| &file.text)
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

/// An encoding with more than one byte for every character. The engine reads neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideEncoding {
    Utf16,
    Utf32,
}

impl WideEncoding {
    /// Recognises the byte-order mark, or the zero bytes around a first character that is ASCII.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..] => {
                Some(Self::Utf32)
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, ..] | [0, 1..=255, ..] => Some(Self::Utf16),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf16 => "UTF-16",
            Self::Utf32 => "UTF-32",
        }
    }
}

/// Whether the text has a carriage return outside a CRLF. The engine's parsers disagree on what that means.
pub fn has_lone_return(text: &str) -> bool {
    text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'))
}
