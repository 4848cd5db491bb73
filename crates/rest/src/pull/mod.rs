//! Running a definition: its streams in order, each failing alone.

mod pages;
mod paging;
mod parts;
mod probe;
mod progress;
mod report;
mod request;
mod row;
mod walk;

use std::collections::BTreeMap;

use brain_base::{Error, Result};
use brain_pulled::Store;
use serde_json::{Map, Value};

pub use probe::probe;
pub use report::{Sample, Status, StreamReport};
use walk::Target;

use crate::definition::spec::Stream;
use crate::definition::suggestion;
use crate::net::Client;
use crate::problem::Kind;
use crate::template::Scope;
use crate::{Clock, Definition, SystemClock};

#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The values of [`Definition::secrets`], by name.
    pub secrets: &'a BTreeMap<String, String>,
    /// The streams to read. Empty for all.
    pub only: &'a [String],
    /// List everything, whatever the cursors say.
    pub full: bool,
    /// Told after each page how many records of a stream this run has read.
    pub progress: &'a dyn Fn(&str, u64),
    pub clock: &'a dyn Clock,
}

impl<'a> Run<'a> {
    pub fn new(secrets: &'a BTreeMap<String, String>) -> Self {
        Self { secrets, only: &[], full: false, progress: &|_, _| {}, clock: &SystemClock }
    }
}

/// Brings the store up to date. It is an error when nothing can be read: the token is refused, or the host is silent.
pub fn pull(definition: &Definition, store: &Store, run: &Run) -> Result<Vec<StreamReport>> {
    let chosen = chosen(definition, run, false)?;
    let mut client = connect(definition, run)?;
    let mut reports: Vec<StreamReport> = Vec::new();
    for name in chosen.into_iter().filter(|name| !definition.file.streams[*name].is_nested()) {
        let stream = &definition.file.streams[name];
        if let Some(report) = StreamReport::inherited(name, stream, &reports) {
            reports.push(report);
        } else {
            for target in targets(definition, name, store)? {
                let report = walk::walk(definition, &target, store, &mut client, run)?;
                reports.push(report);
            }
        }
    }
    // A table whose parent was renamed keeps its old name until it is whole under the new one.
    if run.only.is_empty() && reports.iter().all(|report| report.status <= Status::NoScope) {
        let targets = definition.streams().into_iter().map(|name| targets(definition, name, store));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        store.keep_streams(&targets.iter().flatten().map(|target| target.name.as_str()).collect::<Vec<_>>())?;
    }
    Ok(reports)
}

/// The streams that were asked for, with the parents that they cannot be read without.
fn chosen<'a>(definition: &'a Definition, run: &Run, needs_parents: bool) -> Result<Vec<&'a str>> {
    let (mut enabled, streams) = (definition.streams(), &definition.file.streams);
    let mut wanted = Vec::new();
    for name in run.only {
        if !enabled.contains(&name.as_str()) {
            return Err(match streams.contains_key(name) {
                true => Error::usage(format!("the stream {name} is switched off"))
                    .hint(format!("see its `enabled` in {}", definition.file_name)),
                false => Error::usage(format!("there is no stream {name}")).hint(suggestion(name, enabled)),
            });
        }
        let parent =
            |name: &&String| streams[*name].parent.as_ref().filter(|_| needs_parents || streams[*name].is_nested());
        wanted.extend(std::iter::successors(Some(name), parent));
    }
    enabled.retain(|name| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name));
    Ok(enabled)
}

/// Makes the `check` request, for APIs that answer a bad token with empty lists.
fn connect<'a>(definition: &'a Definition, run: &Run<'a>) -> Result<Client<'a>> {
    if let Some(variable) = definition.unfilled().next() {
        let hint = format!("fill it in under [vars] in {}. {}", definition.file_name, variable.help);
        return Err(Error::failed(format!("{} is not set", variable.name)).hint(hint.trim_end_matches([' ', '.'])));
    }
    let mut client = Client::new(definition, run)?;
    if let Some(path) = &definition.file.auth.check {
        let defaults = &definition.file.defaults;
        let request = request::single(&client.base, defaults, Scope::new(&definition.names), path, &Map::new())?;
        if let Err(problem) = client.ask(request, defaults)
            && !matches!(problem.kind, Kind::NoScope | Kind::Paused)
        {
            return Err(problem.error);
        }
    }
    Ok(client)
}

fn targets<'a>(definition: &'a Definition, name: &str, store: &Store) -> Result<Vec<Target<'a>>> {
    let stream = &definition.file.streams[name];
    let is_nested_here = |(child, spec): &(&str, &Stream)| {
        spec.is_nested() && spec.parent.as_deref() == Some(name) && definition.is_enabled(child)
    };
    let nested =
        || definition.file.streams.iter().map(|(name, spec)| (name.as_str(), spec)).filter(is_nested_here).collect();
    let (Some(table), Some(parents)) = (&stream.table, &stream.parent) else {
        return Ok(vec![Target { name: name.to_owned(), stream, nested: nested(), only_parent: None }]);
    };
    let (mut targets, mut after) = (Vec::<Target>::new(), String::new());
    while let Some(parent) = store.next_record(parents, &after)? {
        let record: Value = serde_json::from_str(&parent.json).unwrap_or_default();
        let written = Scope { parent: Some(&record), ..Scope::new(&definition.names) }.text(table).unwrap_or_default();
        let mut name = table_name(&written);
        if name.is_empty()
            || definition.file.streams.contains_key(&name)
            || targets.iter().any(|other| other.name == name)
        {
            name = table_name(&format!("{written} {}", parent.id));
        }
        if stream.parents.holds(&record) {
            targets.push(Target { name, stream, nested: nested(), only_parent: Some(parent.id.clone()) });
        }
        after = parent.id;
    }
    Ok(targets)
}

fn table_name(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}
