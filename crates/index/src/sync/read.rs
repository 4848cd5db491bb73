//! One listed file into what the index holds of it.

use std::io::ErrorKind;
use std::panic::catch_unwind;
use std::path::Path;

use brain_base::{LeftOut, text};
use brain_extract::secrets::{self, Syntax};
use xxhash_rust::xxh3::xxh3_64;

use super::Content;
use crate::folder::{Found, Listed, Stamp};
use crate::{Status, keys};

const LARGEST_TEXT_MB: u64 = 32;

/// Which state of a file was read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Version {
    pub stamp: Stamp,
    /// Of its bytes; zero if they were not read.
    pub hash: i64,
    pub modified: i64,
}

pub(crate) enum Outcome {
    Indexed(Box<Content>),
    LeftOut(LeftOut),
    Ignored(String),
}

impl Outcome {
    pub fn status(&self) -> (Status, Option<String>) {
        match self {
            Self::Indexed(content) => {
                let warnings = &content.document.warnings;
                (Status::Indexed, (!warnings.is_empty()).then(|| warnings.join("; ")))
            }
            Self::LeftOut(LeftOut::Skipped(reason)) => (Status::Skipped, Some(reason.clone())),
            Self::LeftOut(LeftOut::Failed(reason)) => (Status::Failed, Some(reason.clone())),
            Self::Ignored(reason) => (Status::Ignored, Some(reason.clone())),
        }
    }
}

/// There is no outcome if the file's bytes have the hash that is already known.
pub(super) fn read(root: &Path, listed: &Listed, known_hash: Option<i64>) -> (Version, Option<Outcome>) {
    let unread = Version { stamp: Stamp::NONE, hash: 0, modified: 0 };
    let (mut version, size) = match listed.found {
        Found::File { stamp, size, modified } => (Version { stamp, modified, ..unread }, size),
        Found::LeftOut(ref left_out) => return (unread, Some(Outcome::LeftOut(left_out.clone()))),
        Found::Ignored(ref reason) => return (unread, Some(Outcome::Ignored(reason.clone()))),
    };
    let format = match Format::of(&listed.path, size) {
        Ok(format) => format,
        Err(reason) => return (version, Some(Outcome::LeftOut(LeftOut::Skipped(reason)))),
    };
    let bytes = match std::fs::read(root.join(&listed.path)) {
        Ok(bytes) => bytes,
        Err(error) => {
            let fix = if error.kind() == ErrorKind::PermissionDenied { "; check its permissions" } else { "" };
            return (unread, Some(Outcome::LeftOut(LeftOut::Failed(format!("cannot be read: {error}{fix}")))));
        }
    };
    version.hash = xxh3_64(&bytes) as i64;
    if known_hash == Some(version.hash) {
        return (version, None);
    }
    let crashed = || Err(LeftOut::Failed("its reader crashed, which is a fault in brain; please report it".to_owned()));
    let content = catch_unwind(|| format.read(&listed.path, &bytes)).unwrap_or_else(|_| crashed());
    (version, Some(content.map_or_else(Outcome::LeftOut, |content| Outcome::Indexed(Box::new(content)))))
}

#[derive(Clone, Copy)]
enum Format {
    Markdown,
    Rst,
    Text,
}

impl Format {
    /// How to read a file, or why not to.
    fn of(path: &str, size: u64) -> Result<Self, String> {
        if secrets::is_credential_file(path) {
            return Err("looks like a key or credential file; rename it if it is not one".to_owned());
        }
        let format = match keys::extension(path).as_str() {
            "md" | "markdown" | "mdx" | "qmd" | "skill" => Self::Markdown,
            "rst" => Self::Rst,
            "" if keys::file_name(path).starts_with('.') => return Err("a tool's hidden settings".to_owned()),
            "txt" | "text" | "" => Self::Text,
            other => return Err(format!(".{other} files are not supported")),
        };
        if size > LARGEST_TEXT_MB << 20 {
            return Err(format!(
                "too large: text is read up to {LARGEST_TEXT_MB} MB; split it, or list it in .brainignore"
            ));
        }
        Ok(format)
    }

    fn read(self, path: &str, bytes: &[u8]) -> Result<Content, LeftOut> {
        let text = plain_text(bytes, Syntax::Prose)?;
        Ok(match self {
            Self::Markdown => Content::new(path, "markdown", brain_extract::markdown(text)),
            Self::Rst => Content::new(path, "rst", brain_extract::rst(text)),
            Self::Text => Content::new(path, "text", brain_extract::rst(text)),
        })
    }
}

/// A text file's text, with plain line ends and without its secrets.
fn plain_text(bytes: &[u8], syntax: Syntax) -> Result<String, LeftOut> {
    let mut text = text::decode(bytes);
    if text.contains('\0') {
        let reason = "binary, not text; if it is UTF-16 with no byte order mark, save it as UTF-8";
        return Err(LeftOut::Skipped(reason.to_owned()));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    Ok(secrets::blank(&text, syntax).into_owned())
}
