//! Facts from prose. A model with no tools reads each passage once, and only what it can quote is kept.

mod exchange;

use std::sync::{Mutex, PoisonError, mpsc};

use brain_agents::{Agent, Failure, Outcome, Task};
use brain_base::{Error, Result};
use brain_index::facts::Facts;
use brain_index::{Digest, Entry, Event, Excerpt, Observer, Snapshot, SyncReport, is_prose};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::Shelf;
use crate::shelf::pending;

/// What an extraction did, or would do.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Extracted {
    pub backend: String,
    pub passages: usize,
    /// The passages that are still to be read.
    pub waiting: usize,
    pub facts: usize,
    /// Those that the model gave and could not quote.
    pub rejected: usize,
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub usd: Option<f64>,
}

type Batch = Vec<(Digest, Excerpt)>;

const CALLS_AT_ONCE: usize = 4;
/// So many failed calls in a row end a run.
const MOST_FAILURES: usize = 3;
const BYTES_PER_TOKEN: usize = 4;
/// What an estimate expects a reply to be, against its passages.
const REPLY_SHARE: f64 = 0.5;

/// In bytes. A server's model may have a small window; an agent's program adds a long prompt of its own to each call.
fn batch_size(agent: &Agent) -> usize {
    if agent.has_tools() { 24_000 } else { 6_000 }
}

impl Extracted {
    /// Has the agent read the passages that no model has. What was read before an error is kept.
    pub fn catch_up(&mut self, agent: &Agent, _: &Shelf, snapshot: &Snapshot, observer: &dyn Observer) -> Result<()> {
        let store = Facts::create(snapshot.state())?;
        let unread = unread(snapshot, store.passages()?)?;
        self.waiting = unread.len();
        if unread.is_empty() {
            return Ok(());
        }
        observer.notice(Event::Starting(&format!("Sending {} passages to {}.", unread.len(), agent.destination())));
        observer.notice(Event::Reading(unread.len()));
        let mut batches = Batches { snapshot, unread: unread.into_iter(), size: batch_size(agent) };
        let (work, queue) = mpsc::channel::<Batch>();
        let (queue, (results, done)) = (Mutex::new(queue), mpsc::channel());
        std::thread::scope(|scope| {
            for results in [(); CALLS_AT_ONCE].map(|()| results.clone()) {
                let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
                scope.spawn(move || {
                    while let Some(batch) = next() {
                        let _ = results.send((agent.run(&Task::new("extract", exchange::prompt(&batch))), batch));
                    }
                });
            }
            let (work, mut under_way, mut failures, mut error) = (work, 0, 0, None);
            loop {
                // One call goes alone until the agent has shown that it works.
                let room = if self.passages == 0 { 1 } else { CALLS_AT_ONCE };
                while under_way < room && failures < MOST_FAILURES {
                    let Some(batch) = batches.next()? else { break };
                    under_way += usize::from(work.send(batch).is_ok());
                }
                let Some((answer, batch)) = (under_way > 0).then(|| done.recv().ok()).flatten() else {
                    return error.map_or(Ok(()), Err);
                };
                under_way -= 1;
                match self.record(answer, &batch, &store)? {
                    None if failures < MOST_FAILURES => failures = 0,
                    None => {}
                    Some((outcome, cause)) => {
                        failures += if outcome.is_lasting() { MOST_FAILURES } else { 1 };
                        error = Some(cause);
                    }
                }
                for (_, excerpt) in &batch {
                    observer.notice(Event::Read(&snapshot.item(excerpt.passage.id.item())?.path));
                }
            }
        })
    }

    /// Stores what a call brought, or says why it brought nothing.
    fn record(
        &mut self,
        answer: Result<brain_agents::Answer, Failure>,
        batch: &Batch,
        store: &Facts,
    ) -> Result<Option<(Outcome, Error)>> {
        self.calls += 1;
        let brain_agents::Answer { text, usage } = match answer {
            Ok(answer) => answer,
            Err(failure) => return Ok(Some((failure.outcome, failure.into()))),
        };
        self.input_tokens += usage.input_tokens + usage.cached_tokens;
        self.output_tokens += usage.output_tokens;
        self.usd = usage.usd.map(|usd| usd + self.usd.unwrap_or(0.0)).or(self.usd);
        let Some((facts, rejected)) = exchange::facts(&text, batch) else {
            let error = Error::failed("its reply is not the JSON that was asked for").hint("choose a larger model");
            return Ok(Some((Outcome::Rubbish, error)));
        };
        store.add(&self.backend, &Vec::from_iter(batch.iter().map(|(digest, _)| *digest)), &facts)?;
        (self.passages, self.waiting) = (self.passages + batch.len(), self.waiting - batch.len());
        (self.facts, self.rejected) = (self.facts + facts.len(), self.rejected + rejected);
        Ok(None)
    }

    /// What reading would cost once the sync of this dry run has happened.
    pub fn estimate(&mut self, agent: &Agent, snapshot: Option<&Snapshot>, trial: &SyncReport) -> Result<()> {
        let (mut seen, mut bytes) = (FxHashSet::default(), 0);
        if let Some(snapshot) = snapshot {
            seen = read(snapshot)?;
            let changed: FxHashSet<_> = trial.changes.iter().map(|change| change.path.as_str()).collect();
            for (entry, digest) in unread(snapshot, seen.clone())? {
                let Excerpt { heading, passage } = snapshot.excerpt(entry)?;
                if passage.id.row().is_some() || !changed.contains(&*snapshot.item(passage.id.item())?.path) {
                    seen.insert(digest);
                    (self.waiting, bytes) = (self.waiting + 1, bytes + heading.len() + passage.text.len());
                }
            }
        }
        for (_, size, _) in
            trial.excerpts.iter().filter(|(digest, _, is_prose)| *is_prose && *digest != 0 && seen.insert(*digest))
        {
            (self.waiting, bytes) = (self.waiting + 1, bytes + size);
        }
        self.calls = bytes.div_ceil(batch_size(agent));
        let framing = self.calls * exchange::prompt(&[]).len() + self.waiting * exchange::FRAME;
        self.input_tokens = ((bytes + framing) / BYTES_PER_TOKEN) as u64;
        self.output_tokens = ((bytes / BYTES_PER_TOKEN) as f64 * REPLY_SHARE) as u64;
        self.usd = agent.estimate(self.input_tokens, self.output_tokens);
        Ok(())
    }
}

/// How many passages no model has read.
pub fn waiting(snapshot: &Snapshot) -> Result<usize> {
    Ok(unread(snapshot, read(snapshot)?)?.len())
}

fn read(snapshot: &Snapshot) -> Result<FxHashSet<Digest>> {
    Facts::open(snapshot.state())?.map_or_else(|| Ok(FxHashSet::default()), |facts| facts.passages())
}

fn unread(snapshot: &Snapshot, read: FxHashSet<Digest>) -> Result<Vec<(Entry, Digest)>> {
    let prose = snapshot.items()?.into_iter().filter(|item| item.format.as_deref().is_some_and(is_prose));
    let prose: FxHashSet<_> = prose.map(|item| item.id).collect();
    let mut unread = pending(snapshot, read);
    unread.retain(|(entry, _)| {
        let passage = snapshot.text().passage(*entry);
        passage.row().is_some() || prose.contains(&passage.item())
    });
    Ok(unread)
}

struct Batches<'a> {
    snapshot: &'a Snapshot,
    unread: std::vec::IntoIter<(Entry, Digest)>,
    size: usize,
}

impl Batches<'_> {
    fn next(&mut self) -> Result<Option<Batch>> {
        self.snapshot.erasures()?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < self.size
            && let Some((entry, digest)) = self.unread.next()
        {
            let mut excerpt = self.snapshot.excerpt(entry)?;
            // Only a row can be this long.
            excerpt.passage.text.truncate(excerpt.passage.text.floor_char_boundary(self.size));
            bytes += excerpt.heading.len() + excerpt.passage.text.len();
            batch.push((digest, excerpt));
        }
        Ok((!batch.is_empty()).then_some(batch))
    }
}
