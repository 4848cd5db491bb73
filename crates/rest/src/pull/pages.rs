//! The pages of one request, each stored together with the way to the next.

use std::collections::HashSet;

use brain_base::{Error, Result};
use brain_pulled::field;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::paging::{Next, Page, Tally};
use super::parts::with;
use super::progress::Position;
use super::request;
use super::row::{self, Row};
use super::walk::Walk;
use crate::definition::spec::{Refetch, Stream};
use crate::problem::{Kind, Problem};
use crate::template::{Scope, is_blank, text_of};
use crate::time;

/// An API that filters after paging may give empty pages, but not without end.
const MAX_EMPTY_PAGES: u32 = 100;

/// What a page held.
#[derive(Default)]
struct Batch {
    /// Of all its ids.
    hash: u64,
    /// The cursor's field in its last record that has one.
    last: Option<i64>,
    /// How many of its records the listing had met before.
    again: u64,
}

/// Notices paging that goes round in a circle.
#[derive(Default)]
struct Trail {
    pages: HashSet<u64>,
    empty: u32,
    again: u64,
}

impl<'a> Walk<'a, '_> {
    pub fn pages(&mut self, scope: Scope, since: Option<i64>) -> Result<(), Problem> {
        let mut is_resumed = self.progress.position.is_some();
        let mut position = self.progress.position.clone().unwrap_or_else(|| self.start(since));
        let mut trail = Trail::default();
        loop {
            match self.page(scope, since, &position, &mut trail) {
                Ok(Some(next)) => {
                    self.progress.position = Some(next.clone());
                    position = next;
                }
                Ok(None) => {
                    // Saved only with the next checkpoint's, which must not lead back into these pages.
                    (self.progress.position, self.progress.part) = (None, self.progress.part + 1);
                    let saved = self.checkpoint();
                    self.progress.part -= 1;
                    return Ok(saved?);
                }
                // Page tokens expire.
                Err(problem) if is_resumed && matches!(problem.kind, Kind::Failed | Kind::Skip) => {
                    position = self.start(since)
                }
                Err(problem) => return Err(problem),
            }
            if !std::mem::take(&mut is_resumed) || position.tally.pages > 0 {
                self.checkpoint()?;
            }
        }
    }

    fn start(&self, since: Option<i64>) -> Position {
        Position { since, next: Next::first(&self.asked(since).paging), tally: Tally::default() }
    }

    fn asked(&self, since: Option<i64>) -> &'a Stream {
        let stream = self.target.stream;
        stream.changes.as_deref().filter(|_| since.is_some()).unwrap_or(stream)
    }

    /// Reads and stores one page, and gives the position of the next.
    fn page(
        &mut self,
        scope: Scope,
        since: Option<i64>,
        at: &Position,
        trail: &mut Trail,
    ) -> Result<Option<Position>, Problem> {
        let asked = self.asked(at.since);
        let names = with(scope.names, "since", at.since.map_or(Value::Null, time::iso));
        let request = request::page(&self.client.base, asked, Scope { names: &names, ..scope }, &at.next)?;
        let answer = self.client.ask(request, asked)?;
        let page = Page::read(asked, &answer.reply)?;
        self.has_read = true;
        self.progress.started_there = self.progress.started_there.or(answer.reply.date());
        let batch = self.store_page(asked, scope, page.records)?;
        let tally = page.counted(&at.tally);
        self.progress.may_have_shifted |= tally.pages > 1 && asked.paging.can_shift();

        let newest_first = asked.cursor.as_ref().is_some_and(|cursor| cursor.newest_first);
        if newest_first && batch.last.zip(since).is_some_and(|(last, since)| last < since) {
            return Ok(None);
        }
        let incomplete = |error| Kind::Incomplete.because(error);
        let next = page.next(&tally);
        let is_capped = asked.cap.is_some_and(|cap| {
            let goes_on = !matches!(next, Ok(None)) || tally.totals.is_some_and(|(total, _)| total > tally.records);
            answer.cut_short.is_some() || goes_on && tally.records + page.records.len() as u64 > cap
        });
        if is_capped {
            *trail = Trail::default();
            return self.restart(at, batch.last).map(Some).map_err(incomplete);
        }
        if let Some(error) = answer.cut_short {
            return Err(incomplete(error));
        }
        let next = next.map_err(incomplete)?;
        trail.follow(&batch, page.records.is_empty(), next.as_ref() == Some(&at.next)).map_err(incomplete)?;
        match next {
            Some(next) if next != at.next => Ok(Some(Position { since: at.since, next, tally })),
            _ => self.compare_with_total(&tally, trail, at.since).map(|()| None).map_err(incomplete),
        }
    }

    /// Asks again from the last record on, which needs the list sorted by the cursor's field, oldest first.
    fn restart(&self, at: &Position, last: Option<i64>) -> Result<Position> {
        let second = |moment: i64| moment.div_euclid(1000);
        if last.is_none() || last.map(second) <= at.since.map(second) {
            return Err(Error::failed("more records changed at one moment than the API will list")
                .hint("check that the request sorts by the cursor's field, oldest first"));
        }
        Ok(self.start(last))
    }

    fn compare_with_total(&self, tally: &Tally, trail: &Trail, since: Option<i64>) -> Result<()> {
        let stream = self.target.stream;
        // Elsewhere a record may rightly have been met before: in another part, or before a restart.
        let is_only_request = stream.parent.is_none() && stream.each.is_none() && stream.windows.is_none();
        let is_exact = is_only_request && since.is_none() && !self.progress.is_second_pass;
        let received = tally.records - if is_exact { trail.again } else { 0 };
        match tally.totals {
            Some((total, _)) if received < total => Err(Error::failed(format!("the API counts {total} records but gave {received}"))
                .hint("sync again; if it stays so, check the stream's `paging`, or remove `total` if the count is an estimate")),
            _ => Ok(()),
        }
    }

    fn store_page(&mut self, asked: &Stream, scope: Scope, records: &[Value]) -> Result<Batch, Problem> {
        let cursor_field = asked.cursor.as_ref().and_then(|cursor| cursor.field.as_ref());
        let mut batch = Batch::default();
        for given in records {
            let record = row::prepared(asked, scope, given);
            let moment = cursor_field.and_then(|name| time::moment(field(&record, name)?));
            (batch.last, self.progress.newest) = (moment.or(batch.last), moment.max(self.progress.newest));
            let mark = match &asked.refetch {
                Some(refetch) => self.refetch(refetch, scope, given).map(|()| given.to_string())?,
                None if !asked.when.holds(&record) => given.to_string(),
                None => self.store_record(asked, scope, record, &mut batch)?,
            };
            batch.hash = xxh3_64_with_seed(mark.as_bytes(), batch.hash);
        }
        match cursor_field.filter(|_| !records.is_empty() && self.progress.newest.is_none()) {
            Some(name) => Err(Error::failed(format!("no record has a time in `{name}`"))
                .hint("set the cursor's `field` to one that says when a record last changed")
                .into()),
            None => Ok(batch),
        }
    }

    /// Gives the record's id.
    fn store_record(
        &mut self,
        stream: &Stream,
        scope: Scope,
        record: std::borrow::Cow<Value>,
        batch: &mut Batch,
    ) -> Result<String> {
        if !stream.deleted.is_empty() && stream.deleted.holds(&record) {
            let id = row::id_of(stream, &record)?;
            return self.listing.remove(&id).map(|()| id);
        }
        let money = &self.definition.file.money;
        let mut lists = Vec::new();
        for (name, nested) in &self.target.nested {
            let scope = Scope { parent: Some(&record), ..scope };
            let items = nested.records.iter().find_map(|path| field(&record, path)?.as_array()).into_iter().flatten();
            let items = items.map(|item| row::prepared(nested, scope, item)).filter(|item| nested.when.holds(item));
            lists.push((
                name,
                nested,
                items.map(|item| Row::new(nested, money, scope, item)).collect::<Result<Vec<_>>>()?,
            ));
        }
        let branch = (!stream.recurse.is_empty() && stream.recurse.holds(&record)).then(|| record.clone().into_owned());
        let row = Row::new(stream, money, scope, record)?;
        self.branches.extend(branch.filter(|_| self.visited.insert(xxh3_64(row.id.as_bytes()))));
        let again = self.listing.changes().again;
        match stream.parent.as_ref().zip(self.progress.current.as_ref()) {
            Some((parents, (parent, _))) => self.listing.put_child((parents, parent), &row.record())?,
            None => self.listing.put(&row.record())?,
        }
        batch.again += self.listing.changes().again - again;
        for (name, nested, rows) in lists {
            let records: Vec<_> = rows.iter().map(Row::record).collect();
            self.listing.put_nested(&row.id, name, &row::shape(nested), &records)?;
        }
        Ok(row.id)
    }

    /// Takes a listed item, such as an event, only as news that a record changed, and asks for that record.
    fn refetch(&mut self, refetch: &Refetch, scope: Scope, news: &Value) -> Result<(), Problem> {
        let stream = self.target.stream;
        let Some(id) = field(news, &refetch.id).filter(|id| !is_blank(id)).map(text_of) else { return Ok(()) };
        // A run that stopped within a page must not spend its requests on the same records again.
        if !self.visited.insert(xxh3_64(id.as_bytes())) || self.listing.has_met(&id)? {
            return Ok(());
        }
        let names = with(scope.names, "id", id.as_ref().into());
        let request = request::single(
            &self.client.base,
            stream,
            Scope { names: &names, ..scope },
            &refetch.path,
            &refetch.query,
        )?;
        let reply = match self.client.ask(request, stream) {
            Ok(answer) => answer.reply,
            // A wrong path gives the same answer, so the next whole listing is left to decide that it is gone.
            Err(problem) if problem.kind == Kind::Skip => {
                self.progress.skipped += 1;
                return Ok(());
            }
            Err(problem) => return Err(problem),
        };
        let record = row::prepared(stream, scope, reply.json.as_ref().unwrap_or(&Value::Null));
        if stream.when.holds(&record) {
            self.store_record(stream, scope, record, &mut Batch::default())?;
        }
        Ok(())
    }
}

impl Trail {
    fn follow(&mut self, batch: &Batch, is_empty: bool, is_same_token: bool) -> Result<()> {
        self.again += batch.again;
        self.empty = if is_empty { self.empty + 1 } else { 0 };
        // An empty page that hands back its own token is how some APIs say "nothing newer".
        if self.empty > MAX_EMPTY_PAGES || !is_empty && (is_same_token || !self.pages.insert(batch.hash)) {
            return Err(Error::failed("the API keeps giving the same page")
                .hint("check the parameter's name in the stream's `paging`: the API may be ignoring it"));
        }
        Ok(())
    }
}
