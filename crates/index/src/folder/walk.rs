use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use brain_base::LeftOut;
use rayon::prelude::*;

use super::Stamp;
use super::ignores::{IGNORE_FILES, Ignores};
use crate::location::STATE_FOLDER;
use crate::{Location, settings};

/// Everything in a folder, in no particular order.
#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Listed>,
    pub folders: Vec<PathBuf>,
    /// Folders that could not be listed, each with a trailing `/`, and why. What is in them is unknown, not gone.
    pub unlisted: Vec<(String, String)>,
}

pub struct Listed {
    /// From the root, with `/`. A folder's path ends in one.
    pub path: String,
    pub found: Found,
}

pub enum Found {
    File { stamp: Stamp, size: u64, modified: i64 },
    LeftOut(LeftOut),
    Ignored(String),
}

/// Bookkeeping of version control, of file browsers and of the brain itself: not input, so not worth a mention.
const BOOKKEEPING: &[&str] = &[".git", ".hg", ".svn", ".jj", STATE_FOLDER, settings::FILE, ".DS_Store", "Thumbs.db"];

/// Lists the brain's folder in parallel. It follows no link.
pub fn list(location: &Location) -> Listing {
    let walk = Walk { state: location.state(), now: SystemTime::now() };
    walk.folder(location.root(), "", Ignores::above(location.root()))
}

struct Walk<'a> {
    state: &'a Path,
    now: SystemTime,
}

impl Walk<'_> {
    fn folder(&self, folder: &Path, prefix: &str, mut ignores: Ignores) -> Listing {
        let entries = match read_folder(folder, &mut ignores) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !prefix.is_empty() => return Listing::default(),
            Err(error) => {
                return Listing { unlisted: vec![(prefix.to_owned(), error.to_string())], ..Listing::default() };
            }
        };
        let visit = |mut listing: Listing, entry: DirEntry| {
            self.visit(&entry, folder, prefix, &ignores, &mut listing);
            listing
        };
        let mut listing =
            entries.into_par_iter().fold(Listing::default, visit).reduce(Listing::default, Listing::merge);
        listing.folders.push(folder.to_owned());
        listing
    }

    fn visit(&self, entry: &DirEntry, folder: &Path, prefix: &str, ignores: &Ignores, listing: &mut Listing) {
        let file_name = entry.file_name();
        let name = file_name.to_string_lossy();
        if BOOKKEEPING.contains(&&*name) || IGNORE_FILES.contains(&&*name) {
            return;
        }
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        let mut path = [prefix, &name, if is_folder { "/" } else { "" }].concat();
        let found = if let Some(reason) = ignores.reason(folder, &name, is_folder) {
            Found::Ignored(reason)
        } else if file_name.to_str().is_none() {
            // Escaped, so that two such names stay two.
            path = format!("{prefix}{}", file_name.as_encoded_bytes().escape_ascii());
            skipped("its name is not valid Unicode; rename it")
        } else if is_folder {
            if entry.path() != self.state {
                *listing = std::mem::take(listing).merge(self.folder(&entry.path(), &path, ignores.clone()));
            }
            return;
        } else {
            match entry.metadata() {
                Ok(metadata) => self.file(&metadata),
                Err(error) if error.kind() == io::ErrorKind::NotFound => return,
                Err(error) => Found::LeftOut(LeftOut::Failed(format!("cannot be read: {error}"))),
            }
        };
        listing.entries.push(Listed { path, found });
    }

    fn file(&self, metadata: &Metadata) -> Found {
        if metadata.is_symlink() {
            return skipped("a link, which is not followed; copy its target here if that is outside this folder");
        }
        if !metadata.is_file() {
            return skipped("a pipe, socket or device");
        }
        if is_only_in_the_cloud(metadata) {
            return skipped("a cloud file that is not downloaded; make it available offline");
        }
        let modified = metadata.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
        Found::File {
            stamp: Stamp::of(metadata, self.now),
            size: metadata.len(),
            modified: modified.map_or(0, |time| time.as_second()),
        }
    }
}

/// An unreadable ignore file fails its folder: indexing what the user meant to keep out would be a leak.
fn read_folder(folder: &Path, ignores: &mut Ignores) -> io::Result<Vec<DirEntry>> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    for name in entries.iter().map(DirEntry::file_name) {
        if let Some(kind) = IGNORE_FILES.iter().position(|file| name == *file).filter(|_| folder.join(&name).is_file())
        {
            ignores.add(folder, kind).map_err(|error| io::Error::other(format!("{}: {error}", IGNORE_FILES[kind])))?;
        }
    }
    Ok(entries)
}

fn skipped(reason: &str) -> Found {
    Found::LeftOut(LeftOut::Skipped(reason.to_owned()))
}

impl Listing {
    fn merge(mut self, mut other: Self) -> Self {
        if self.entries.len() < other.entries.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.entries.append(&mut other.entries);
        self.folders.append(&mut other.folders);
        self.unlisted.append(&mut other.unlisted);
        self
    }
}

/// Reading such a file would download it.
#[cfg(target_os = "macos")]
fn is_only_in_the_cloud(metadata: &Metadata) -> bool {
    const SF_DATALESS: u32 = 0x4000_0000;
    std::os::macos::fs::MetadataExt::st_flags(metadata) & SF_DATALESS != 0
}

#[cfg(windows)]
fn is_only_in_the_cloud(metadata: &Metadata) -> bool {
    const FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS: u32 = 0x0040_0000;
    std::os::windows::fs::MetadataExt::file_attributes(metadata) & FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS != 0
}

#[cfg(not(any(target_os = "macos", windows)))]
fn is_only_in_the_cloud(_: &Metadata) -> bool {
    false
}
