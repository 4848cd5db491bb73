//! Reads a repository's objects through `git`.
//!
//! A repository's own settings can name programs: filters, diff drivers, a file monitor, a signature checker, a way to
//! fetch missing objects. None may run here. So git is never asked to compare the working folder, which is when it
//! filters, and each of the others is switched off.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use brain_base::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Paths, relative to the brain's folder, and the ids of their contents.
pub type Tree = BTreeMap<String, String>;

pub struct Git<'a> {
    root: &'a Path,
}

impl<'a> Git<'a> {
    /// None if the folder is in no repository.
    pub fn around(root: &'a Path) -> Option<Self> {
        root.ancestors().any(|folder| folder.join(".git").exists()).then_some(Self { root })
    }

    /// The id of the commit that a user's words name, if they name one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let id =
            self.text(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
        Ok(Some(id).filter(|id| !id.is_empty()))
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        Ok(Some(self.text(&["merge-base", one, other])?).filter(|id| !id.is_empty()))
    }

    /// The regular files of a commit that are at or below `path`.
    pub fn tree(&self, commit: &str, path: &str) -> Result<Tree> {
        let listing = self.text(&["ls-tree", "-r", "-z", commit, "--", path])?;
        let file = |entry: &str| {
            let (facts, path) = entry.strip_prefix("100")?.split_once('\t')?;
            Some((path.to_owned(), facts.rsplit(' ').next()?.to_owned()))
        };
        Ok(listing.split('\0').filter_map(file).collect())
    }

    /// These files as they are on disk.
    pub fn working_tree(&self, mut paths: Vec<String>) -> Result<Tree> {
        paths.retain(|path| !path.contains('\n') && self.root.join(path).is_file());
        let list: String = paths.iter().map(|path| format!("{}\n", self.root.join(path).display())).collect();
        let ids = self.run(&["hash-object", "--no-filters", "--stdin-paths"], &list)?;
        Ok(paths.into_iter().zip(String::from_utf8_lossy(&ids).lines().map(str::to_owned)).collect())
    }

    pub fn contents<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Result<Vec<Vec<u8>>> {
        let list: String = ids.flat_map(|id| [id, "\n"]).collect();
        let output = self.run(&["cat-file", "--batch=%(objectsize)"], &list)?;
        let mut rest = &output[..];
        let mut next = || {
            let (size, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
            let size: usize = str::from_utf8(size).ok()?.parse().ok()?;
            rest = after.get(size + 2..)?;
            Some(after[1..=size].to_vec())
        };
        let missing = || Error::failed("this clone lacks an older version of a file").hint("fetch it with git first");
        list.lines().map(|_| next().ok_or_else(missing)).collect()
    }

    /// The files of a commit that hold any of these words.
    pub fn holding(&self, commit: &str, words: &BTreeSet<String>) -> Result<Vec<String>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let list: String = words.iter().flat_map(|word| [word, "\n"]).collect();
        let found =
            self.run(&["grep", "--no-textconv", "--no-color", "--no-full-name", "-IlzwF", "-f", "-", commit], &list)?;
        Ok(String::from_utf8_lossy(&found)
            .split('\0')
            .filter_map(|it| Some(it.split_once(':')?.1.to_owned()))
            .collect())
    }

    /// `git log` in a format that must not ask for signatures.
    pub fn log(&self, format: &str, arguments: &[&str]) -> Result<String> {
        let inert = ["log", "--no-patch", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes"];
        self.text(&[&inert[..], &["--encoding=UTF-8", &format!("--format={format}")], arguments].concat())
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, "")?).trim_end().to_owned())
    }

    /// Failing without a word is git's way to say that there is no such thing, so that gives empty output.
    fn run(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
        let mut child = Command::new("git")
            .args(["--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor="])
            .args(arguments)
            .current_dir(self.root)
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
            // Inside a git hook these point at the hook's repository.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Error::failed(format!("cannot run git: {error}")).hint("install git"))?;
        let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
        let output = std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            scope.spawn(move || {
                let mut output = Vec::new();
                stdout.map(|mut stdout| sender.send(stdout.read_to_end(&mut output).map(|_| output)))
            });
            receiver.recv_timeout(TIME_LIMIT).map_err(|_| child.kill())
        });
        let ended = child.wait_with_output()?;
        let slow = format!("git took more than {} seconds", TIME_LIMIT.as_secs());
        let output =
            output.map_err(|_| Error::failed(slow).hint("`git commit-graph write --changed-paths` speeds it up"))?;
        match String::from_utf8_lossy(&ended.stderr).lines().next().filter(|_| !ended.status.success()) {
            Some(cause) => Err(Error::failed(format!("git failed: {}", cause.trim_start_matches("fatal: ")))),
            None => Ok(output?),
        }
    }
}
