//! No stale answer passes as current.
//!
//! A small brain is compared with its folder at every question, and a watched one whenever its folder has stirred. In
//! a large one that would cost more than the question, so only the files that the answer draws on are compared.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use brain_base::{Error, Result};
use brain_index::{Event, Location, Resting, Snapshot, SourceState, SyncOptions, SyncReport, Watcher, has_changed};
use brain_query::Graph;
use brain_sources::ago;
use jiff::{SignedDuration, Timestamp};

use crate::{Answer, Brain};

/// Up to this many files, listing the folder takes about as long as a question does.
const SMALL_BRAIN: u64 = 5_000;
/// After this long, a large brain's answers say how old its index is.
const OLD_INDEX: SignedDuration = SignedDuration::from_hours(1);
/// How long a server waits for another's sync before it answers from the state before it.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Watch {
    watcher: Watcher,
    /// How many threads may have taken a change that is not yet in the index.
    syncing: AtomicUsize,
    /// The last question's snapshot. Opening another would cost as much as a search.
    resting: Mutex<Option<Resting>>,
}

impl Watch {
    fn swap(&self, resting: Option<Resting>) -> Option<Resting> {
        std::mem::replace(&mut *self.resting.lock().ok()?, resting)
    }
}

/// Another sync held the lock for too long.
struct Busy;

impl From<Busy> for Error {
    fn from(_: Busy) -> Self {
        Self::failed("another sync is running")
    }
}

/// One try at a question.
struct Attempt<R> {
    reply: Result<R>,
    cites_nothing: bool,
    /// The cited files that no longer hold what was indexed.
    stale: Vec<String>,
    /// The cited decision records that no longer hold.
    outdated: Vec<String>,
    sources: Vec<SourceState>,
}

impl Brain {
    /// How long to wait after [`Self::follow`] fails, so that a full disk is not tried in a tight loop.
    pub const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

    /// Puts a question to an index that is as current as it can be made without a long wait.
    pub fn ask<R>(&self, question: impl Fn(&Graph) -> Result<R>) -> Result<Answer<R>> {
        let location = self.location()?;
        match self.ask_once(&location, &question) {
            Err(damage) if damage.is_damage() => {
                self.host().observer.notice(Event::Rebuilding(&damage));
                self.build(&location, true)?;
                self.ask_once(&location, &question)
            }
            answer => answer,
        }
    }

    /// Like [`Self::ask`], for a question whose answer a change to any file could add to.
    pub(crate) fn ask_of_all<R>(&self, question: impl Fn(&Graph) -> Result<R>) -> Result<Answer<R>> {
        self.ask(|graph| question(graph).inspect(|_| graph.cite_all()))
    }

    fn ask_once<R>(&self, location: &Location, question: &impl Fn(&Graph) -> Result<R>) -> Result<Answer<R>> {
        let mut caught_up: Option<Result<()>> =
            self.watch.as_ref().map(|watch| Ok(self.catch_up(watch, location)?.map(drop)?));
        let resumed = self.watch.as_ref().and_then(|watch| watch.swap(None)?.resume());
        let snapshot = match resumed.map_or_else(|| Snapshot::open(location), |snapshot| Ok(Some(snapshot)))? {
            Some(snapshot) => snapshot,
            None => {
                self.host().observer.notice(Event::FirstIndex);
                // Preparing may bring pulled records along, which are sources too.
                location.prepare()?;
                self.build(&self.location()?, false)?;
                caught_up = Some(Ok(()));
                open(location)?
            }
        };
        let mut attempt = if caught_up.is_none() && snapshot.totals().items <= SMALL_BRAIN {
            // Mostly nothing has changed, so the question need not wait to learn that.
            let (attempt, report) = std::thread::scope(|scope| {
                let sync = scope.spawn(|| self.refresh(location));
                (attempt(location, &snapshot, question), sync.join())
            });
            let report = report.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            caught_up = Some(report.map(|_| ()));
            if snapshot.is_latest()? { attempt? } else { self::attempt(location, &open(location)?, question)? }
        } else {
            attempt(location, &snapshot, question)?
        };

        // An answer that rests on no file in particular rests on them all.
        let is_unchecked = caught_up.is_none() && attempt.cites_nothing;
        if is_unchecked || (!attempt.stale.is_empty() && !matches!(caught_up, Some(Err(_)))) {
            caught_up = Some(self.refresh(location).map(|_| ()));
            if !snapshot.is_latest()? {
                attempt = self::attempt(location, &open(location)?, question)?;
            }
        }

        let Attempt { reply, stale, outdated, sources, .. } = attempt;
        let mut warnings = self.source_warnings(&sources);
        warnings.extend(stale.iter().map(|path| format!("{path} has changed or gone since it was indexed")));
        warnings.extend(outdated);
        match caught_up {
            Some(Err(error)) if error.is_damage() => return Err(error),
            Some(Err(error)) => warnings.push(format!("recent changes may be missing: {error}")),
            Some(Ok(())) => {}
            None => warnings.extend(self.age_warning(&snapshot)),
        }
        let reply = reply?;
        if let Some(watch) = &self.watch {
            watch.swap(snapshot.rest());
        }
        Ok(Answer { reply, warnings })
    }

    fn age_warning(&self, snapshot: &Snapshot) -> Option<String> {
        let (synced, now) = (Timestamp::try_from(snapshot.checked()?).ok()?, (self.host().now)().timestamp());
        (now.duration_since(synced) > OLD_INDEX)
            .then(|| format!("the last sync was {}, so newer files are missing; run `brain sync`", ago(synced, now)))
    }

    /// Indexes the local files, after any sync that is running.
    fn build(&self, location: &Location, rebuild: bool) -> Result<SyncReport> {
        brain_index::sync(location, SyncOptions { rebuild, ..self.sync_options() }, &*self.host().observer)
    }

    /// Brings in what changed in the local files, unless that would mean waiting for another sync.
    fn refresh(&self, location: &Location) -> Result<SyncReport> {
        Ok(self.try_refresh(location)?.ok_or(Busy)?)
    }

    fn try_refresh(&self, location: &Location) -> Result<Option<SyncReport>> {
        brain_index::try_sync(location, self.sync_options(), &*self.host().observer)
    }

    /// The same brain, told by the system when its folders change.
    pub fn watched(self) -> Result<Self> {
        let watcher = Watcher::new(&self.location()?);
        let watch = Watch { watcher, syncing: AtomicUsize::new(0), resting: Mutex::default() };
        let mut brain = self;
        brain.watch = Some(Arc::new(watch));
        Ok(brain)
    }

    /// The same brain, synced in the background as its folder changes, so that a question seldom has to.
    pub fn followed(self) -> Result<Self> {
        let brain = self.watched()?;
        let follower = brain.clone();
        std::thread::spawn(move || {
            loop {
                // The next question meets the same failure, and reports it.
                if follower.follow().is_err() {
                    std::thread::sleep(Self::PAUSE_AFTER_FAILURE);
                }
            }
        });
        Ok(brain)
    }

    /// Waits until a watched brain's folders change, and syncs. None if a question or another sync got there first.
    pub fn follow(&self) -> Result<Option<SyncReport>> {
        let Some(watch) = &self.watch else { return Err(Error::failed("this brain is not being watched")) };
        watch.watcher.wait();
        Ok(self.catch_up(watch, &self.location()?)?.unwrap_or(None))
    }

    fn catch_up(&self, watch: &Watch, location: &Location) -> Result<Result<Option<SyncReport>, Busy>> {
        watch.syncing.fetch_add(1, Ordering::SeqCst);
        let is_behind = watch.watcher.take_change() || watch.syncing.load(Ordering::SeqCst) > 1;
        let report = is_behind.then(|| self.refresh_patiently(location)).transpose().map(Option::transpose);
        match &report {
            Ok(Ok(report)) => report.iter().for_each(|report| watch.watcher.cover(&report.folders)),
            _ => watch.watcher.keep_change(),
        }
        watch.syncing.fetch_sub(1, Ordering::SeqCst);
        report
    }

    fn refresh_patiently(&self, location: &Location) -> Result<Result<SyncReport, Busy>> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(report) = self.try_refresh(location)? {
                return Ok(Ok(report));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(Err(Busy))
    }
}

fn attempt<R>(location: &Location, snapshot: &Snapshot, question: impl Fn(&Graph) -> Result<R>) -> Result<Attempt<R>> {
    let graph = Graph::new(snapshot);
    let reply = question(&graph);
    let cited = graph.cited()?;
    let stale = cited.iter().filter(|item| has_changed(location, item)).map(|item| item.path.clone()).collect();
    let outdated = graph.outdated_citations()?;
    Ok(Attempt { reply, cites_nothing: cited.is_empty(), stale, outdated, sources: snapshot.sources()? })
}

fn open(location: &Location) -> Result<Snapshot> {
    Snapshot::open(location)?.ok_or_else(|| Error::damaged("it vanished"))
}
