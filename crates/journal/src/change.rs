//! Changes to several files. The whole change is saved before the first file is touched, so that a crash can be
//! finished by the next writer, and a failure taken back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use brain_base::{Context, Error, Result, files};
use serde::{Deserialize, Serialize};

use crate::content::{diff, read, within};
use crate::{Writer, create_folder};

const VERSION: u32 = 1;

type WriteFile = fn(&Path, &[u8]) -> Result<()>;

/// Each file's content before and after. Building one reads the files and writes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    version: u32,
    edits: BTreeMap<String, Edit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Edit {
    before: Option<Content>,
    after: Option<Content>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl Default for Change {
    fn default() -> Self {
        Self { version: VERSION, edits: BTreeMap::new() }
    }
}

/// Paths start from `root`, the project's canonical folder, and may not leave it.
impl Change {
    pub fn write(&mut self, root: &Path, path: &str, content: impl Into<Vec<u8>>) -> Result<()> {
        self.set(root, path, Some(content.into().into()))
    }

    /// Removes a file, or a folder with all that it holds.
    pub fn remove(&mut self, root: &Path, path: &str) -> Result<()> {
        self.files_at(root, path)?.iter().try_for_each(|file| self.set(root, file, None))
    }

    /// Moves a file or a folder, as this change leaves it so far. It never lands on an existing file.
    pub fn rename(&mut self, root: &Path, from: &str, to: &str) -> Result<()> {
        let (from, to) = (from.trim_end_matches('/'), to.trim_end_matches('/'));
        for file in self.files_at(root, from)? {
            let target = format!("{to}{}", &file[from.len()..]);
            if self.content(root, &target)?.is_some() {
                return Err(Error::failed(format!("{target} already exists")).hint("choose another name, or move it"));
            }
            self.set(root, &target, self.content(root, &file)?)?;
            self.set(root, &file, None)?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.keys().map(String::as_str)
    }

    /// The change that undoes this one.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        reversed.edits.values_mut().for_each(|edit| std::mem::swap(&mut edit.before, &mut edit.after));
        reversed
    }

    /// A unified diff of every file.
    pub fn diff(&self) -> String {
        let text = |content: &Option<Content>| match content {
            None => String::new(),
            Some(Content::Text(text)) => text.clone(),
            Some(Content::Bytes(bytes)) => format!("({} bytes, SHA-256 {})\n", bytes.len(), crate::digest(bytes)),
        };
        let of_file = |(path, Edit { before, after }): (&String, &Edit)| {
            let [old, new] = [before, after].map(|side| if side.is_some() { path.as_str() } else { "/dev/null" });
            format!("--- {old}\n+++ {new}\n{}", diff(&text(before), &text(after)))
        };
        self.edits.iter().map(of_file).collect()
    }

    fn set(&mut self, root: &Path, path: &str, after: Option<Content>) -> Result<()> {
        let before = self.edits.remove(path).map_or_else(|| on_disk(root, path), |edit| Ok(edit.before))?;
        if before != after {
            self.edits.insert(path.to_owned(), Edit { before, after });
        }
        Ok(())
    }

    fn content(&self, root: &Path, path: &str) -> Result<Option<Content>> {
        self.edits.get(path).map_or_else(|| on_disk(root, path), |edit| Ok(edit.after.clone()))
    }

    fn files_at(&self, root: &Path, path: &str) -> Result<Vec<String>> {
        let mut files: Vec<_> = self.paths().filter(|file| Path::new(file).starts_with(path)).map(Into::into).collect();
        let mut unvisited = vec![path.trim_end_matches('/').to_owned()];
        while let Some(path) = unvisited.pop() {
            let place = within(root, &path)?;
            if root.join(&path).is_symlink() {
                return Err(Error::failed(format!("{path} is a link")).hint("move or remove it yourself"));
            } else if place.is_dir() {
                for entry in fs::read_dir(place).context(|| format!("cannot list {path}"))? {
                    unvisited.push(format!("{path}/{}", entry?.file_name().to_string_lossy()));
                }
            } else if place.exists() && !self.edits.contains_key(&path) {
                files.push(path);
            }
        }
        files.retain(|file| self.edits.get(file).is_none_or(|edit| edit.after.is_some()));
        Ok(files)
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl Writer<'_> {
    /// Refuses if any file has changed since the change was built.
    pub fn apply(&self, change: &Change) -> Result<()> {
        self.apply_with(change, |_| {})
    }

    /// Does not wait for the disk to take each new file, which costs milliseconds. For many files that can be made again:
    /// the change is still whole if the process is killed, but a power cut soon after may lose some of them.
    pub fn apply_unflushed(&self, change: &Change) -> Result<()> {
        self.apply_by(change, create, |_| {})
    }

    /// Calls `progress` before each file is touched.
    pub fn apply_with(&self, change: &Change, progress: impl FnMut(&str)) -> Result<()> {
        self.apply_by(change, replace, progress)
    }

    fn apply_by(&self, change: &Change, write: WriteFile, progress: impl FnMut(&str)) -> Result<()> {
        let root = &self.journal.root;
        for (path, edit) in &change.edits {
            if on_disk(root, path)? != edit.before {
                let message = format!("{path} has changed meanwhile, so nothing was written");
                return Err(Error::failed(message).hint("run the command again to see the change as it now is"));
            }
        }
        let saved = serde_json::to_vec(change).map_err(|error| Error::failed(error.to_string()))?;
        files::write_atomically(&self.pending(), &saved)?;
        let outcome = carry_out(root, change, write, progress);
        if outcome.is_err() {
            carry_out(root, &change.reversed(), replace, |_| {})?;
        }
        fs::remove_file(self.pending())?;
        outcome
    }

    pub(crate) fn resume(&self) -> Result<()> {
        let (root, pending) = (&self.journal.root, self.pending());
        if !pending.exists() {
            return Ok(());
        }
        let change = serde_json::from_slice::<Change>(&fs::read(&pending)?).ok();
        let change = change.filter(|change| change.version <= VERSION).ok_or_else(|| {
            Error::failed(format!("cannot read the interrupted change in {}", pending.display()))
                .hint("upgrade brain, or delete that file to give the change up")
        })?;
        for (path, edit) in &change.edits {
            let found = on_disk(root, path)?;
            if found.is_some() && found != edit.before && found != edit.after {
                return Err(Error::failed(format!("an interrupted change cannot finish: {path} was edited since"))
                    .hint("move that file aside and run the command again"));
            }
        }
        carry_out(root, &change, replace, |_| {})?;
        Ok(fs::remove_file(pending)?)
    }

    fn pending(&self) -> PathBuf {
        self.journal.state.join("pending-change.json")
    }
}

/// Can be repeated. Files are written before any is removed, so that a move never leaves content nowhere.
fn carry_out(root: &Path, change: &Change, write: WriteFile, mut progress: impl FnMut(&str)) -> Result<()> {
    let (writes, removals): (Vec<_>, Vec<_>) = change.edits.iter().partition(|(_, edit)| edit.after.is_some());
    for (path, edit) in writes.into_iter().chain(removals) {
        progress(path);
        let file = within(root, path)?;
        match &edit.after {
            after if on_disk(root, path)? == *after => {}
            Some(Content::Text(text)) => write(&file, text.as_bytes())?,
            Some(Content::Bytes(bytes)) => write(&file, bytes)?,
            None => fs::remove_file(&file).context(|| format!("cannot remove {path}"))?,
        }
        if edit.after.is_none() {
            // Only an empty folder can be removed, so this stops at the first that holds anything.
            let _ = file.ancestors().skip(1).take_while(|&folder| folder != root).try_for_each(fs::remove_dir);
        }
    }
    Ok(())
}

fn replace(file: &Path, content: &[u8]) -> Result<()> {
    file.parent().map_or(Ok(()), create_folder)?;
    let before = fs::metadata(file);
    files::write_atomically(file, content)?;
    before.map_or(Ok(()), |before| Ok(fs::set_permissions(file, before.permissions())?))
}

/// A file that is already there is still replaced with care.
fn create(file: &Path, content: &[u8]) -> Result<()> {
    if file.exists() {
        return replace(file, content);
    }
    file.parent().map_or(Ok(()), create_folder)?;
    let draft = file.with_file_name(".brain-draft");
    let _ = fs::remove_file(&draft);
    fs::write(&draft, content)
        .and_then(|()| fs::rename(&draft, file))
        .context(|| format!("cannot write {}", file.display()))
}

fn on_disk(root: &Path, path: &str) -> Result<Option<Content>> {
    Ok(read(root, path)?.map(Content::from))
}
