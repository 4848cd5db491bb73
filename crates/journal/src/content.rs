//! Reading, naming and comparing the content of a project's files.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use brain_base::{Context, Error, Result, text};
use sha2::{Digest, Sha256};

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A unified diff without a header; empty when the texts are equal.
pub fn diff(before: &str, after: &str) -> String {
    similar::TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
}

/// A file's text, the same whichever encoding and line endings an editor or git gave it. None if it does not exist.
pub fn read_text(root: &Path, path: &str) -> Result<Option<String>> {
    Ok(read(root, path)?.map(|bytes| text::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

pub(crate) fn read(root: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    match std::fs::read(within(root, path)?) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).context(|| format!("cannot read {path}")),
    }
}

/// Where a path from the project's canonical root really leads. It may not leave the project or enter `.git`.
pub fn within(root: &Path, path: &str) -> Result<PathBuf> {
    let joined = root.join(path);
    let resolved = joined.ancestors().find(|place| place.symlink_metadata().is_ok()).and_then(|existing| {
        let (real, rest) = (existing.canonicalize().ok()?, joined.strip_prefix(existing).ok()?);
        Some(real.components().chain(rest.components()).collect::<PathBuf>())
    });
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    resolved.filter(|real| real.strip_prefix(root).is_ok_and(|rest| rest.components().all(is_plain))).ok_or_else(|| {
        Error::failed(format!("{path} leads outside the project's own files"))
            .hint("use a path inside the project, and no link that leaves it")
    })
}
