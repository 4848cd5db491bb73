//! One listing of one stream: whole or changes only, over its parents and parts, to its end or to where it must stop.

use std::collections::HashSet;

use brain_base::{Error, Result};
use brain_pulled::{Changes, Extent, Listing, Store, Stored};
use serde_json::Value;

use super::parts::parts;
use super::progress::{Fingerprint, Flaw, Mark, Progress};
use super::{Run, Status, StreamReport, row};
use crate::Definition;
use crate::definition::spec::Stream;
use crate::net::Client;
use crate::problem::{Kind, Problem};
use crate::template::Scope;
use crate::time::Period;

const FULL_EVERY: Period = Period(Period::DAY);
const OVERLAP: Period = Period(5 * Period::MINUTE);
const MAX_FAILURES_IN_A_ROW: u32 = 5;
const MAX_FAILED_PARENTS: usize = 1000;

/// A stream as it is stored. One with `table` is stored as several, each for one parent.
pub(super) struct Target<'a> {
    pub name: String,
    pub stream: &'a Stream,
    pub nested: Vec<(&'a str, &'a Stream)>,
    pub only_parent: Option<String>,
}

pub(super) struct Walk<'a, 'c> {
    pub definition: &'a Definition,
    pub target: &'a Target<'a>,
    pub client: &'a mut Client<'c>,
    pub listing: Listing<'a>,
    pub progress: Progress,
    /// The records that `recurse` has yet to ask for the children of.
    pub branches: Vec<Value>,
    /// Hashes of the ids that were recursed into or fetched singly, so that none is twice.
    pub visited: HashSet<u64>,
    pub has_read: bool,
    store: &'a Store,
    run: &'a Run<'a>,
    fingerprint: Fingerprint,
    mark: Option<Mark>,
    failures_in_a_row: u32,
}

/// Fails only when no other stream could be read either.
pub(super) fn walk(
    definition: &Definition,
    target: &Target,
    store: &Store,
    client: &mut Client,
    run: &Run,
) -> Result<StreamReport> {
    let stream = target.stream;
    let fingerprint = Fingerprint::of(definition, stream, &target.nested);
    let stored = store.stream(&target.name)?;
    let mark: Option<Mark> = fingerprint.read(stored.as_ref().and_then(|stored| stored.cursor.as_deref()));
    let unfinished = fingerprint.read(stored.as_ref().and_then(|stored| stored.resume.as_deref()));
    // `full` trusts nothing from earlier runs, except where starting again would mean never finishing.
    let unfinished = unfinished.filter(|it: &Progress| !run.full || it.is_whole && (it.is_paused || mark.is_none()));
    let (listing, progress) = match unfinished {
        Some(progress) => (store.resume(&target.name, &row::shape(stream))?, Progress { is_paused: false, ..progress }),
        None => {
            let started = client.now();
            let is_whole = run.full || mark.as_ref().is_none_or(|mark| needs_whole(stream, mark, started));
            let parents = stream.parent.as_ref().map(|parent| store.stream(parent)).transpose()?.flatten();
            let parents = parents.map_or(0, |parent| parent.revision);
            // Children are deleted parent by parent, so that one that cannot be read keeps its own.
            let extent = if is_whole && stream.parent.is_none() { Extent::Whole } else { Extent::Part };
            (
                store.list(&target.name, &row::shape(stream), extent)?,
                Progress { is_whole, started, parents, ..Progress::default() },
            )
        }
    };
    let (branches, visited) = Default::default();
    let mut walk = Walk {
        definition,
        target,
        client,
        listing,
        progress,
        branches,
        visited,
        has_read: false,
        store,
        run,
        fingerprint,
        mark,
        failures_in_a_row: 0,
    };
    match walk.passes() {
        Ok(()) => walk.finish(),
        Err(problem) => walk.stop(problem),
    }
}

fn needs_whole(stream: &Stream, mark: &Mark, now: i64) -> bool {
    let max_age = stream.cursor.as_ref().and_then(|cursor| cursor.max_age);
    stream.cursor.is_none() && !stream.only_changed
        || now - mark.listed_whole >= stream.full_every.unwrap_or(FULL_EVERY).0
        || max_age.is_some_and(|max_age| now - mark.polled > max_age.0)
}

impl Walk<'_, '_> {
    fn passes(&mut self) -> Result<(), Problem> {
        self.pass()?;
        let progress = &self.progress;
        let is_in_doubt = progress.may_have_shifted && !progress.is_second_pass && progress.flaw.is_none();
        if is_in_doubt && self.listing.lacking()? > 0 {
            // A record is deleted only if a second pass lacks it too.
            self.progress =
                Progress { is_second_pass: true, skipped: 0, after: String::new(), part: 0, ..progress.clone() };
            self.pass()?;
        }
        Ok(())
    }

    fn pass(&mut self) -> Result<(), Problem> {
        let Target { stream, only_parent, .. } = self.target;
        let Some(parents) = &stream.parent else { return self.parts(None, self.since(self.progress.is_whole)) };
        while let Some(parent) = self.store.next_record(parents, &self.progress.after)? {
            let is_new = |mark: &Mark| parent.revision > mark.parents || mark.retry.contains(&parent.id);
            let is_whole = self.progress.is_whole || self.mark.as_ref().is_none_or(is_new);
            if (is_whole || !stream.only_changed) && only_parent.as_ref().is_none_or(|only| *only == parent.id) {
                self.children(parents, &parent, is_whole)?;
            }
            (self.progress.after, self.progress.current) = (parent.id, None);
        }
        Ok(())
    }

    fn children(&mut self, parents: &str, parent: &Stored, is_whole: bool) -> Result<(), Problem> {
        let stream = self.target.stream;
        let current = Some((parent.id.clone(), is_whole));
        if self.progress.current != current || !stream.recurse.is_empty() {
            (self.progress.current, self.progress.part, self.progress.position) = (current, 0, None);
        }
        let record: Value = serde_json::from_str(&parent.json).unwrap_or_default();
        self.branches = Vec::from_iter(stream.parents.holds(&record).then_some(record));
        while let Some(branch) = self.branches.pop() {
            let listed = self.parts(Some(&branch), self.since(is_whole));
            match listed.as_ref().map_err(|problem| problem.kind) {
                Ok(()) => self.failures_in_a_row = 0,
                Err(Kind::Skip) => self.progress.skipped += 1,
                Err(Kind::Failed | Kind::Unavailable | Kind::Incomplete) if self.can_go_on() => {
                    self.failures_in_a_row += 1;
                    self.progress.failed.push(parent.id.clone());
                }
                Err(_) => return listed,
            }
            (self.progress.part, self.progress.position) = (0, None);
            if let Err(problem) = listed {
                self.note_flaw(Some(problem).filter(|problem| problem.kind != Kind::Skip));
                return Ok(());
            }
        }
        if is_whole {
            self.listing.cover((parents, &parent.id))?;
        }
        Ok(())
    }

    fn can_go_on(&self) -> bool {
        self.failures_in_a_row < MAX_FAILURES_IN_A_ROW && self.progress.failed.len() < MAX_FAILED_PARENTS
    }

    fn parts(&mut self, parent: Option<&Value>, since: Option<i64>) -> Result<(), Problem> {
        let stream = self.target.stream;
        for names in
            parts(stream, &self.definition.names, since, self.progress.started)?.iter().skip(self.progress.part)
        {
            match self.pages(Scope { parent, ..Scope::new(names) }, since) {
                Err(problem) if parent.is_none() && self.outlives(&problem) => self.note_flaw(Some(problem)),
                listed => listed?,
            }
            (self.progress.part, self.progress.position) = (self.progress.part + 1, None);
        }
        Ok(())
    }

    /// One item of `each` that cannot be read does not keep the others from being.
    fn outlives(&self, problem: &Problem) -> bool {
        let has_items = self.target.stream.each.is_some();
        problem.kind == Kind::Incomplete || has_items && matches!(problem.kind, Kind::Skip | Kind::Failed)
    }

    fn note_flaw(&mut self, problem: Option<Problem>) {
        let flaw = |Problem { kind, error }| Flaw {
            is_failure: kind != Kind::Incomplete,
            message: error.message,
            hint: error.hint,
        };
        self.progress.flaw = self.progress.flaw.take().or(problem.map(flaw));
    }

    fn since(&self, is_whole: bool) -> Option<i64> {
        let cursor = self.target.stream.cursor.as_ref().filter(|_| !is_whole)?;
        Some(self.mark.as_ref()?.since - cursor.overlap.unwrap_or(OVERLAP).0)
    }

    pub fn checkpoint(&mut self) -> Result<()> {
        self.listing.checkpoint(&self.fingerprint.write(&self.progress)?)?;
        let changes = self.listing.changes();
        (self.run.progress)(&self.target.name, changes.added + changes.changed + changes.unchanged);
        Ok(())
    }

    fn finish(mut self) -> Result<StreamReport> {
        if let Some(error) = ambiguous_ids(self.listing.changes()) {
            return Ok(StreamReport::troubled(&self.target.name, Status::Incomplete, error, self.listing.abandon()?));
        }
        let flaw = self.progress.flaw.take();
        let changes = if flaw.is_none() || !self.progress.failed.is_empty() {
            let mark = self.fingerprint.write(&self.next_mark())?;
            self.listing.finish(Some(&mark))?
        } else if self.has_read {
            self.listing.abandon()?
        } else {
            self.listing.changes()
        };
        let report = match flaw {
            Some(Flaw { is_failure, message, hint }) => {
                let status = if is_failure { Status::Failed } else { Status::Incomplete };
                StreamReport::troubled(&self.target.name, status, Error { hint, ..Error::failed(message) }, changes)
            }
            None => StreamReport { changes, ..StreamReport::new(&self.target.name) },
        };
        Ok(StreamReport { skipped: self.progress.skipped, ..report })
    }

    fn next_mark(&self) -> Mark {
        let (progress, mark) = (&self.progress, self.mark.as_ref());
        // A record that changed during the listing may have been read before it did.
        let started = progress.started.min(progress.started_there.unwrap_or(i64::MAX));
        let by_field = self.target.stream.cursor.as_ref().is_some_and(|cursor| cursor.field.is_some());
        let newest = progress.newest.max(mark.map(|mark| mark.since)).filter(|_| by_field);
        Mark {
            since: newest.map_or(started, |newest| newest.min(started)),
            polled: progress.started,
            listed_whole: mark.filter(|_| !progress.is_whole).map_or(progress.started, |mark| mark.listed_whole),
            parents: progress.parents,
            retry: progress.failed.clone(),
        }
    }

    fn stop(mut self, problem: Problem) -> Result<StreamReport> {
        if self.has_read {
            self.progress.is_paused = problem.kind == Kind::Paused;
            self.checkpoint()?;
        }
        let (name, changes) = (&self.target.name, self.listing.changes());
        let mut report = StreamReport::stopped(name, problem, changes)?;
        if report.status == Status::NoScope && self.store.count(name)? > 0 {
            report.status = Status::Incomplete;
            for error in report.problem.iter_mut() {
                error.message.push_str(", so the records pulled earlier are going stale");
                error
                    .hint
                    .iter_mut()
                    .for_each(|hint| hint.push_str(", or write enabled = false in the stream to drop them"));
            }
        }
        Ok(report)
    }
}

/// A record may change while it is listed twice, but not one in twenty.
fn ambiguous_ids(changes: Changes) -> Option<Error> {
    (changes.repeated * 20 > changes.added + changes.changed + changes.unchanged).then(|| {
        Error::failed(format!("{} records have the id of another, and replaced it", changes.repeated)).hint(
            "set `id` to the fields that identify a record; a child's may need its parent's id, added with `columns`",
        )
    })
}
