//! Reading, writing and locking files.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::{Context, Result};

pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).context(|| format!("cannot read {}", path.display())),
    }
}

/// A crash leaves the old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(Path::new(".")), |temporary| File::create_new(temporary))?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().context(|| format!("cannot write {}", path.display()))
}

/// Creates a folder, and any above it, that only its owner may enter.
pub fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Writes an export. It replaces only a file of its own kind, so that a slip in the name costs nobody a note.
pub fn write_output(path: &Path, ending: &str, content: &[u8]) -> Result<()> {
    if path.exists() && !path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending)) {
        let error = crate::Error::failed(format!("{} exists, and is not a .{ending} file", path.display()));
        return Err(error.hint(format!("name a new file, or one that ends in .{ending}")));
    }
    write_atomically(path, content)
}

/// An exclusive lock, which the system releases however its holder ends.
pub struct Lock {
    file: File,
}

impl Lock {
    /// Takes the lock if it is free.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).context(|| format!("cannot lock {}", path.display())),
        }
    }

    pub fn wait_for(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self { file })
    }
}

impl Drop for Lock {
    // Closing alone would leave the lock with any child that was forked meanwhile and has not yet started its program.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    File::options().create(true).append(true).open(path).context(|| format!("cannot open {}", path.display()))
}
