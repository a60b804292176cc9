//! Reading files and folders, from the disk or from memory.

mod disk;
mod file_system;
#[cfg(test)]
mod memory;
mod repository;
mod text;

pub use disk::{RealDisk, read_at_most, read_plain_file};
pub use file_system::{FileKind, FileSystem, Inode, WalkOptions};
#[cfg(test)]
pub use memory::MemoryFiles;
pub use repository::{folder_of, leaves_its_repository, repository_of, search_root};
pub use text::{Unreadable, decode, decode_from};
