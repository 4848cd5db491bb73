//! A sprint or a short track, replayed from its log.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use brain_base::{Error, Finding, Result};
use brain_journal::{Entry, Log, Writer};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, VariantArray};

use crate::{Artifact, CheckRun, Flow, Lesson, Message, MessageState, State, named};

#[derive(Debug, Clone)]
pub struct Track {
    pub id: TrackId,
    pub log: Log,
    /// The workflow's own events, each with its index in the log.
    events: Vec<(usize, Event)>,
    /// A sprint's state file, as found.
    pub(crate) state_file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TrackId {
    pub kind: Kind,
    pub number: u32,
}

/// A later kind interrupts an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Sprint,
    Explore,
    Cycle,
    Emergency,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Event {
    /// `base` is the commit that the work starts from; `inherited` is a state file that had no log.
    Opened {
        title: String,
        base: Option<String>,
        lessons: Vec<Lesson>,
        inherited: Option<Value>,
    },
    Moved(Move),
    Blocked {
        state: State,
        rules: BTreeSet<String>,
    },
    Checked(CheckRun),
    Sent(Message),
    Answered {
        id: usize,
        state: MessageState,
        note: String,
    },
    Halted {
        findings: Vec<Finding>,
    },
    Resumed {
        reason: String,
        /// How many lines git showed this log to have lost, which the person accepted.
        #[serde(default)]
        lost_lines: usize,
    },
    /// The end of a short track.
    Closed {
        how: How,
        reason: String,
        commits: BTreeSet<String>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Move {
    pub from: State,
    pub to: State,
    pub how: How,
    pub reason: String,
    /// The fingerprint of each artifact at that moment.
    pub artifacts: BTreeMap<Artifact, String>,
    /// The bugs sent for fixing, each with how many commits had named it so far.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bugs: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum How {
    Passed,
    SentBack,
    RolledBack,
    Forced,
}

impl Flow {
    /// Every track that has a log or a sprint folder, in order of kind and number.
    pub fn track_ids(&self) -> BTreeSet<TrackId> {
        let folders = std::fs::read_dir(self.root().join(SPRINTS)).into_iter().flatten().flatten();
        let names = folders.map(|folder| folder.file_name().to_string_lossy().into_owned());
        names.chain(self.journal.names()).filter_map(|name| TrackId::parse(&name)).collect()
    }

    pub fn track(&self, id: TrackId) -> Result<Track> {
        // A writer appends to the log first. Read in the other order, the state file is never ahead of the log.
        let state_file = if id.kind == Kind::Sprint { self.read(&id.state_path())? } else { None };
        let log = self.journal.read(&id.to_string())?;
        let events = log.entries.iter().enumerate();
        let events = events.filter_map(|(at, entry)| Some((at, Event::deserialize(&entry.event).ok()?))).collect();
        state_file.as_deref().map(|text| crate::state_file::refuse_newer(text, &id.state_path())).transpose()?;
        Ok(Track { id, log, events, state_file })
    }

    /// The newest track of each kind, in order of kind. No other can be open.
    pub(crate) fn newest(&self) -> Result<Vec<Track>> {
        let mut newest: Vec<Track> = Vec::new();
        for id in self.track_ids().into_iter().rev() {
            if newest.last().is_none_or(|track| track.id.kind != id.kind) {
                newest.extend(Some(self.track(id)?).filter(Track::is_recorded));
            }
        }
        newest.reverse();
        Ok(newest)
    }

    /// The track that commands act on: an open short track, or else the open sprint.
    pub fn active(&self) -> Result<Option<Track>> {
        Ok(self.newest()?.into_iter().rfind(Track::is_open))
    }

    pub(crate) fn require_active(&self) -> Result<Track> {
        self.active()?.ok_or_else(|| crate::rules::as_error(crate::advance::nothing_open()))
    }

    /// The track of this name, or the active one, or the newest sprint.
    pub fn find(&self, name: Option<&str>) -> Result<Track> {
        let Some(name) = name else {
            let sprint = self.newest()?.into_iter().find(|track| track.id.kind == Kind::Sprint);
            return self.active()?.or(sprint).map_or_else(|| self.require_active(), Ok);
        };
        let id = TrackId::parse(name).or(TrackId::parse(&format!("sprint-{name}")));
        let unknown = || Error::failed(format!("there is no {name}")).hint("`brain flow list` shows what there is");
        self.track(id.filter(|id| self.track_ids().contains(id)).ok_or_else(unknown)?)
    }

    /// The short tracks that were opened while this one was open, oldest first.
    pub(crate) fn interruptions(&self, track: &Track) -> Result<Vec<Track>> {
        let mut found = Vec::new();
        let ids = self.track_ids();
        let end = track.log.entries.last().filter(|_| !track.is_open()).map_or(Timestamp::MAX, |last| last.at);
        for &kind in Kind::VARIANTS.iter().filter(|&&kind| kind > track.id.kind && track.opened_at().is_some()) {
            for &id in ids.iter().rev().filter(|id| id.kind == kind) {
                let other = self.track(id)?;
                if other.opened_at() < track.opened_at() {
                    break;
                }
                found.extend(Some(other).filter(|other| other.opened_at() < Some(end)));
            }
        }
        found.sort_by_key(Track::opened_at);
        Ok(found)
    }

    /// Appends an event, and brings the state file up to it.
    pub(crate) fn record(&self, writer: &Writer, track: &mut Track, event: Event) -> Result<()> {
        writer.append(&mut track.log, &event)?;
        track.events.push((track.log.entries.len() - 1, event));
        self.write_state_file(writer, track)
    }
}

impl Track {
    pub fn events(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Event)> + Clone {
        self.events.iter().map(|(at, event)| (&self.log.entries[*at], event))
    }

    pub fn moves(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Move)> + Clone {
        self.events()
            .filter_map(|(entry, event)| if let Event::Moved(step) = event { Some((entry, step)) } else { None })
    }

    /// A sprint's state. Without a log, it is what the state file claims.
    pub fn state(&self) -> State {
        let claimed = || named("state", self.claim()?["currentState"].as_str()?).ok();
        match self.opened_at() {
            Some(_) => self.moves().next_back().map_or(State::Planning, |(_, step)| step.to),
            None => claimed().unwrap_or(State::Idle),
        }
    }

    pub fn title(&self) -> &str {
        if let Some((_, Event::Opened { title, .. })) = self.opening() { title } else { "" }
    }

    /// None for a sprint that another tool recorded.
    pub fn opened_at(&self) -> Option<Timestamp> {
        self.opening().map(|(entry, _)| entry.at)
    }

    pub fn is_open(&self) -> bool {
        match self.id.kind {
            _ if self.log.broken_at.is_some() => true,
            Kind::Sprint if self.opened_at().is_none() => {
                self.state_file_fault().is_some() || !matches!(self.state(), State::Idle | State::Complete)
            }
            Kind::Sprint => self.state() != State::Idle,
            _ => self.opened_at().is_some() && self.closing().is_none(),
        }
    }

    /// How often the sprint has entered a state.
    pub fn visits(&self, state: State) -> usize {
        usize::from(state == State::Planning) + self.moves().filter(|(_, step)| step.to == state).count()
    }

    /// The entry with which the current phase began.
    pub(crate) fn phase_start(&self) -> Option<&Entry> {
        self.moves().next_back().map(|(entry, _)| entry).or(self.opening().map(|(entry, _)| entry))
    }

    pub(crate) fn opening(&self) -> Option<(&Entry, &Event)> {
        self.events().find(|(_, event)| matches!(event, Event::Opened { .. }))
    }

    /// How a short track ended, and its commits.
    pub(crate) fn closing(&self) -> Option<(How, &BTreeSet<String>)> {
        self.events().find_map(|(_, event)| match event {
            Event::Closed { how, commits, .. } => Some((*how, commits)),
            _ => None,
        })
    }

    /// The state file, if it parses.
    pub(crate) fn claim(&self) -> Option<Value> {
        serde_json::from_str(self.state_file.as_ref()?).ok().filter(Value::is_object)
    }

    /// The track as it was when an entry was written.
    pub(crate) fn until(&self, hash: &str) -> Option<Self> {
        let mut past = self.clone();
        let last = self.log.entries.iter().position(|entry| entry.hash == hash)?;
        past.log.entries.truncate(last + 1);
        past.events.retain(|(at, _)| *at <= last);
        Some(past)
    }

    fn is_recorded(&self) -> bool {
        self.state_file.is_some() || self.opened_at().is_some() || self.log.broken_at.is_some()
    }
}

const SPRINTS: &str = "docs/sprints";

impl TrackId {
    pub fn parse(name: &str) -> Option<Self> {
        let (kind, number) = name.rsplit_once('-')?;
        let kind = *Kind::VARIANTS.iter().find(|known| known.to_string() == kind)?;
        Some(Self { kind, number: number.parse().ok().filter(|_| !number.starts_with(['0', '+']) || number == "0")? })
    }

    /// A sprint's folder.
    pub fn folder(self) -> String {
        format!("{SPRINTS}/{self}")
    }

    pub fn state_path(self) -> String {
        format!("{}/{}", self.folder(), crate::state_file::NAME)
    }
}

impl fmt::Display for TrackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.kind, self.number)
    }
}

impl Serialize for TrackId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Kind {
    /// The document that a track of this kind begins with.
    pub fn artifact(self) -> Artifact {
        match self {
            Self::Sprint => Artifact::Requirements,
            Self::Explore => Artifact::Exploration,
            Self::Cycle => Artifact::Cycle,
            Self::Emergency => Artifact::Postmortem,
        }
    }
}
