use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// A later file overrules an earlier one, so `!drafts/` in `.brainignore` brings back what git ignores.
pub const IGNORE_FILES: [&str; 3] = [".gitignore", ".graphifyignore", ".brainignore"];

/// Folders that tools fill, which nobody thinks to list in a folder that is not a repository.
const TOOL_FOLDERS: &[&str] = &[
    "node_modules",
    "__pycache__",
    ".venv",
    ".tox",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".cache",
    ".obsidian",
    ".trash",
    ".Trash",
    ".Trashes",
    ".idea",
    ".gradle",
    ".next",
    ".terraform",
    "graphify-out",
    "$RECYCLE.BIN",
    "__MACOSX",
    "site-packages",
];

/// The ignore rules in force in one folder, for each kind of ignore file from the outermost folder in.
#[derive(Clone, Default)]
pub struct Ignores {
    rules: [Vec<Arc<Gitignore>>; 3],
}

impl Ignores {
    /// What the repository around `root` ignores. A rule that would hide `root` itself is not about its contents.
    pub fn above(root: &Path) -> Self {
        let mut ignores = Self::default();
        let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else { return ignores };
        let mut files: Vec<_> = (root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)))
            .map(|folder| (folder, folder.join(".gitignore")))
            .collect();
        files.push((top, top.join(".git/info/exclude")));
        for (folder, file) in files.into_iter().rev() {
            let Ok(rules) = parse(folder, &file) else { continue };
            if folder == root || !rules.matched_path_or_any_parents(root, true).is_ignore() {
                ignores.rules[0].push(Arc::new(rules));
            }
        }
        ignores
    }

    /// Adds the ignore file of this kind that `folder` holds.
    pub fn add(&mut self, folder: &Path, kind: usize) -> std::io::Result<()> {
        self.rules[kind].push(Arc::new(parse(folder, &folder.join(IGNORE_FILES[kind]))?));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.rules.iter().all(Vec::is_empty)
    }

    /// Why an entry is ignored, if it is.
    pub fn reason(&self, folder: &Path, name: &str, is_folder: bool) -> Option<String> {
        if !self.is_empty() {
            let path = folder.join(name);
            for (file, rules) in IGNORE_FILES.iter().zip(&self.rules).rev() {
                match rules.iter().rev().map(|rules| rules.matched(&path, is_folder)).find(|found| !found.is_none()) {
                    Some(Match::Ignore(rule)) => return Some(format!("`{}` in {file}", rule.original())),
                    Some(_) => return None,
                    None => {}
                }
            }
        }
        (is_folder && TOOL_FOLDERS.contains(&name)).then(|| "a tool's own folder".to_owned())
    }
}

fn parse(folder: &Path, file: &Path) -> std::io::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in brain_base::text::decode(&std::fs::read(file)?).lines() {
        // As in git, a line that is no pattern matches nothing.
        let _ = builder.add_line(None, line);
    }
    builder.build().map_err(std::io::Error::other)
}
