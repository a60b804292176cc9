//! From a file to its text, within the limits.

use crate::base::limits::MAX_FILE_BYTES;
use crate::base::source::{Problem, position, wide_encoding};
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

/// A file that is not UTF-8, or that cannot be read at all.
pub struct Unreadable {
    pub problem: Problem,
    /// As much as can be made out, which may still show what the file calls or sets.
    /// Nothing if the file is there but closed to us, so that it may hold anything.
    pub rough_text: Option<String>,
}

/// All that `reader` gives, which may be a pipe that never ends.
pub fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it is larger than tfcodemod's limit of {} MiB", limit >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    let room = usize::try_from(expected).ok().filter(|_| expected <= limit).ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(room + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn read_file(path: &Path, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    read_open_file(File::open(path)?, limit)
}

/// Reads files that lie in one folder, so that the system need not walk the whole path for each.
#[derive(Default)]
pub struct DirReader {
    #[cfg(unix)]
    folder: std::cell::OnceCell<Option<File>>,
}

impl DirReader {
    pub fn read(&self, path: &Path) -> io::Result<(Vec<u8>, Metadata)> {
        #[cfg(unix)]
        if let Some((folder, name)) =
            self.folder.get_or_init(|| File::open(path.parent()?).ok()).as_ref().zip(path.file_name())
        {
            use rustix::fs::{Mode, OFlags, openat};
            let file = openat(folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?;
            return read_open_file(file.into(), MAX_FILE_BYTES);
        }
        read_file(path, MAX_FILE_BYTES)
    }
}

fn read_open_file(mut file: File, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let metadata = file.metadata()?;
    let mut bytes = Vec::new();
    // Asking for one byte more shows the end without another call.
    if let Some(size) = usize::try_from(metadata.len()).ok().filter(|_| metadata.is_file() && metadata.len() <= limit) {
        bytes = vec![0; size + 1];
        let read = file.read(&mut bytes)?;
        bytes.truncate(read);
        if read == size {
            return Ok((bytes, metadata));
        }
    }
    Ok((read_at_most(bytes.as_slice().chain(file), metadata.len(), limit)?, metadata))
}

/// For a file that the user did not name, since opening a pipe might never return.
pub fn read_plain_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    read_file(path, MAX_FILE_BYTES).map(|(bytes, _)| bytes)
}

/// The engine reads UTF-8 only.
pub fn decode(path: &Path, read: io::Result<Vec<u8>>) -> Result<String, Unreadable> {
    let bytes = read.map_err(|error| Unreadable {
        problem: Problem::new(path, format!("cannot be read: {error}")),
        rough_text: (path.is_symlink() && !path.exists()).then(String::new),
    })?;
    let wide = wide_encoding(&bytes);
    let (bytes, valid) = match String::from_utf8(bytes) {
        Ok(text) if wide.is_none() => return Ok(text),
        Ok(text) => (text.into_bytes(), 0),
        Err(error) => (error.as_bytes().to_vec(), error.utf8_error().valid_up_to()),
    };
    let rough_text = String::from_utf8_lossy(&bytes).replace('\0', "");
    let encoding = wide.unwrap_or("Latin-1 (Windows-1252) or another legacy encoding");
    let message = format!("this is not UTF-8 text, but looks like {encoding}; save the file as UTF-8");
    let position = wide.is_none().then(|| position(&rough_text, valid));
    Err(Unreadable { problem: Problem { position, ..Problem::new(path, message) }, rough_text: Some(rough_text) })
}
