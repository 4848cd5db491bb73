//! Whether the code that a record governs is still as it was when the record was last changed.
//!
//! For a committed record, that is the code at its last commit, compared symbol by symbol. Otherwise all there is to go
//! by is the time of each file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use brain_base::{Result, text};
use brain_index::code::CODE;
use brain_index::{ItemId, LinkKind, Passage, keys};
use serde::Serialize;

use super::diff::{Pieces, pieces};
use super::git::Git;
use super::mentions::code_words;
use crate::{Graph, Vertex};

#[derive(Debug, Clone, Serialize)]
pub struct Governed {
    /// A symbol's or a file's, or a folder's path with its closing slash.
    pub id: String,
    /// None if it is unchanged, or the record no longer holds.
    pub drift: Option<Drift>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Drift {
    Changed,
    Gone,
}

type Drifts = BTreeMap<String, Option<Drift>>;

/// What a record governs. With the brain's folder, it is compared too.
pub(crate) fn governed(graph: &Graph, record: ItemId, root: Option<&Path>) -> Result<Vec<Governed>> {
    let passages = graph.snapshot().passages(&graph.node(record.node())?.passages)?;
    let mut drifts = named(graph, record, &passages)?;
    let item = graph.item(record)?;
    match root.filter(|_| keys::split_source(&item.path).0.is_none()) {
        None => drifts.values_mut().for_each(|drift| *drift = None),
        Some(root) => match Past::of(root, &item.path)? {
            Some(past) => past.compare(graph, &passages, &mut drifts)?,
            None => {
                for (id, drift) in drifts.iter_mut().filter(|(_, drift)| drift.is_none()) {
                    *drift = files_now(graph, id)?.values().any(|&time| time > item.modified).then_some(Drift::Changed);
                }
            }
        },
    }
    Ok(drifts.into_iter().map(|(id, drift)| Governed { id, drift }).collect())
}

/// The code that it names. A link to code that is not there leads to what is gone.
fn named(graph: &Graph, record: ItemId, passages: &[Passage]) -> Result<Drifts> {
    let (mut drifts, from) = (Drifts::new(), &graph.item(record)?.path);
    for passage in passages {
        for mention in graph.symbols().mentioned_in(passage)? {
            drifts.insert(graph.id(&mention.target)?, None);
        }
    }
    for link in graph.snapshot().links_in(&graph.node(record.node())?.passages)? {
        let Some((path, fragment)) = keys::address(&link.target, from).filter(|_| link.kind == LinkKind::Address)
        else {
            continue;
        };
        let is_name = |name: &String| !name.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
        let id = fragment.filter(is_name).map_or(path.clone(), |name| format!("{path}#{name}"));
        match graph.target(&link)? {
            Vertex::Folder(_) if !path.is_empty() => drifts.insert(format!("{path}/"), None),
            Vertex::Missing(_) if link.target.ends_with('/') => drifts.insert(format!("{path}/"), Some(Drift::Gone)),
            Vertex::Missing(_) if brain_code::classify(&path).is_some() => drifts.insert(id, Some(Drift::Gone)),
            target if graph.symbol(&target)?.is_some_and(|it| !it.is_file() || id == path) => {
                drifts.insert(graph.id(&target)?, None)
            }
            target if graph.symbol(&target)?.is_some() && graph.symbols().named(&id)?.is_empty() => {
                drifts.remove(&path);
                drifts.insert(id, Some(Drift::Gone))
            }
            _ => None,
        };
    }
    Ok(drifts)
}

/// The source files that hold what an id names, with when each was changed.
fn files_now(graph: &Graph, id: &str) -> Result<BTreeMap<String, i64>> {
    let mut items = Vec::from_iter(graph.snapshot().item_at(split(id).0)?);
    if id.ends_with('/') {
        items = graph.snapshot().items()?;
        items.retain(|item| item.path.starts_with(id));
    }
    Ok(items.into_iter().filter(|it| it.format.as_deref() == Some(CODE)).map(|it| (it.path, it.modified)).collect())
}

fn split(id: &str) -> (&str, &str) {
    id.split_once('#').unwrap_or((id, ""))
}

/// The repository at a record's last commit.
struct Past<'a> {
    root: &'a Path,
    git: Git<'a>,
    commit: String,
}

impl<'a> Past<'a> {
    /// None unless the record is committed as it is now.
    fn of(root: &'a Path, record: &str) -> Result<Option<Self>> {
        let Some(git) = Git::around(root) else { return Ok(None) };
        let commit = git.log("%H", &["--max-count=1", "--ignore-missing", "HEAD", "--", record])?;
        if commit.is_empty() {
            return Ok(None);
        }
        let past = Self { root, git, commit };
        let is_committed = past.files(record)?.get(record).is_some_and(|old| past.is_as_now(record, old));
        Ok(is_committed.then_some(past))
    }

    fn compare(&self, graph: &Graph, passages: &[Passage], drifts: &mut Drifts) -> Result<()> {
        let mut versions = BTreeMap::new();
        for (id, drift) in drifts.iter_mut().filter(|(_, drift)| drift.is_none()) {
            let (place, anchor) = split(id);
            if !versions.contains_key(place) {
                versions.insert(place.to_owned(), self.edited(graph, place)?);
            }
            let is_within = |name: &str| {
                anchor.is_empty() || name.strip_prefix(anchor).is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            let differs = |[old, new]: &[Pieces; 2]| {
                old.keys().chain(new.keys()).any(|name| is_within(name) && old.get(name) != new.get(name))
            };
            *drift = versions[place].iter().any(differs).then_some(Drift::Changed);
        }
        drifts.extend(self.vanished(graph, passages)?.into_iter().map(|id| (id, Some(Drift::Gone))));
        Ok(())
    }

    /// The symbols, then and now, of each source file at or below a place that differs.
    fn edited(&self, graph: &Graph, place: &str) -> Result<Vec<[Pieces; 2]>> {
        let (old, now) = (self.files(place)?, files_now(graph, place)?);
        let is_indexed_or_gone = |path: &&String| now.contains_key(*path) || !self.root.join(path).exists();
        let paths: BTreeSet<_> = old
            .keys()
            .filter(|path| brain_code::classify(path).is_some())
            .filter(is_indexed_or_gone)
            .chain(now.keys())
            .collect();
        let edited = paths.into_iter().filter(|path| !old.get(*path).is_some_and(|old| self.is_as_now(path, old)));
        let versions = |path: &String| {
            let new = std::fs::read(self.root.join(path)).ok();
            [old.get(path), new.as_ref()].map(|bytes| bytes.map(|bytes| pieces(path, bytes)).unwrap_or_default())
        };
        Ok(edited.map(versions).collect())
    }

    /// The files and symbols that the record's words named then, and that nothing is called now.
    fn vanished(&self, graph: &Graph, passages: &[Passage]) -> Result<Vec<String>> {
        let (mut paths, mut names) = (BTreeSet::new(), BTreeSet::new());
        for word in passages.iter().flat_map(|passage| code_words(&passage.text)).filter(|word| !word.is_plain) {
            let (path, name) = word.text.split_once([':', '#']).unwrap_or((word.text, ""));
            if brain_code::classify(path).is_some()
                && !path.starts_with("../")
                && graph.symbols().files_ending(path)?.is_empty()
            {
                paths.insert((format!("/{}", path.trim_start_matches("./")), name.starts_with(char::is_alphabetic)));
            } else if !word.text.contains('/') && graph.symbols().named(word.last_step())?.is_empty() {
                names.extend(Some(word.last_step().to_owned()).filter(|name| name.len() > 3));
            }
        }
        let mut gone = Vec::new();
        if !paths.is_empty() {
            let is_named =
                |file: &String| paths.iter().any(|(path, has_name)| !has_name && format!("/{file}").ends_with(path));
            gone.extend(
                self.git
                    .tree(&self.commit, ".")?
                    .into_keys()
                    .filter(|file| is_named(file) && !self.root.join(file).exists()),
            );
        }
        for path in self.git.holding(&self.commit, &names)?.iter().filter(|path| brain_code::classify(path).is_some()) {
            for [old, new] in self.edited(graph, path)? {
                let removed =
                    old.iter().filter(|(anchor, (name, _))| names.contains(name) && !new.contains_key(*anchor));
                gone.extend(removed.map(|(anchor, _)| format!("{path}#{anchor}")));
            }
        }
        Ok(gone)
    }

    fn files(&self, place: &str) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut tree = self.git.tree(&self.commit, place)?;
        tree.retain(|path, _| path == place || brain_code::classify(path).is_some());
        let contents = self.git.contents(tree.values().map(String::as_str))?;
        Ok(tree.into_keys().zip(contents).collect())
    }

    fn is_as_now(&self, path: &str, old: &[u8]) -> bool {
        std::fs::read(self.root.join(path))
            .is_ok_and(|new| new == old || text::decode(&new).lines().eq(text::decode(old).lines()))
    }
}
