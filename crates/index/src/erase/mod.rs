//! Taking a person out of all that a brain keeps, and keeping them out.
//!
//! An erasure is only an entry in a list. The index and the history each remember which list they follow; when it is
//! another, a sync scrubs the history and builds a new index, which leaves no old page or segment behind. Every reader
//! of files blanks what the list names.

mod list;
mod person;
mod records;
mod tables;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use brain_base::files::{self, Lock};
use brain_base::{Context, Error, LeftOut, Result, text};
use brain_extract::secrets;
use brain_identity::marks_typed;
use brain_pulled::Store;
pub(crate) use list::{ERASED, Erased, FILE as LIST_FILE};
pub use person::Person;

use crate::folder::{Found, Listed};
use crate::sync::{self, Outcome};
use crate::{Location, Observer, Problem, Settings, SyncOptions, converters, keys};

pub(crate) const NAMED_FOR: &str = "its name is that of an erased person";
const ABOUT: &str = "it is about an erased person";
const NAMES: &str = "mentions of an erased person are left out";

impl Person {
    /// The files and streams that name them, each with what an erasure does to it. Changes nothing.
    pub fn traces(&self, location: &Location, options: SyncOptions, observer: &dyn Observer) -> Result<Vec<Problem>> {
        let trial = SyncOptions { dry_run: true, rebuild: true, ..options };
        let report = sync::run_without(Erased::nobody().with(self), location, trial, observer)?;
        let mut traces: BTreeMap<_, _> =
            report.named_for_erased.into_iter().map(|path| (path, NAMED_FOR.into())).collect();
        for Problem { path, reason } in report.warnings.into_iter().chain(report.skipped) {
            let ours: Vec<_> = reason.split("; ").filter(|part| part.contains("erased person")).collect();
            if !ours.is_empty() && reason != NAMED_FOR {
                traces.insert(path, ours.join("; "));
            }
        }
        Ok(traces.into_iter().map(|(path, reason)| Problem { path, reason }).collect())
    }

    /// If this is cut short after its first write, the next sync finishes it for the index and the history.
    pub fn erase(&self, location: &Location, options: SyncOptions, observer: &dyn Observer) -> Result<()> {
        location.prepare()?;
        let _lock = Lock::wait_for(&location.lock_file())?;
        let erased = Erased::load(location.state())?.with(self);
        erased.save(location.state())?;
        // A sync reads only the sources that are switched on.
        let settings = Settings::load(location.root())?;
        for source in Store::sources(location.state())? {
            let store = Store::open(location.state(), &source)?;
            for stream in store.streams()? {
                let path = keys::in_source(&source, &stream.name);
                Outcome::of_stream(&path, &store, &stream, &settings.tables, &erased)?;
            }
            store.erase([])?;
        }
        erased.censor_logs(location.state())?;
        sync::run_without(erased, location, options, observer).map(drop)
    }
}

/// Lets the next syncs read a person again, who is given by a name, address or number. Their history stays erased.
pub fn allow_again(location: &Location, who: &[String]) -> Result<()> {
    let marks: Vec<_> = who.iter().flat_map(|text| marks_typed(text)).collect();
    let _lock = Lock::wait_for(&location.lock_file())?;
    let rest = Erased::load(location.state())?.without(&marks).ok_or_else(|| {
        Error::new(brain_base::ErrorKind::NotFound, format!("nobody is erased as \"{}\"", who.join("\", \"")))
            .hint("give their full name or their email address; the list holds only hashes, so it cannot be shown")
    })?;
    for source in Store::sources(location.state())? {
        Store::open(location.state(), &source)?.allow_erased()?;
    }
    converters::forget(location.state(), |_, text| text.contains(ERASED))?;
    rest.save(location.state())
}

/// Text that is not from the index, without its secrets and without the people who are erased.
pub fn blank(location: &Location, text: &str) -> Result<String> {
    Ok(Erased::load(location.state())?.redact(&secrets::blank(text, secrets::Syntax::Prose)).into_owned())
}

impl Erased {
    /// Blanks them in the logs, in what converters printed, and in all that connectors keep besides records.
    fn censor_logs(&self, state: &Path) -> Result<()> {
        let folders = ["sources", converters::CACHE].map(|folder| state.join(folder));
        let is_text = |path: &Path| {
            folders.iter().any(|folder| path.starts_with(folder)) || path.extension() == Some("log".as_ref())
        };
        for entry in ignore::WalkBuilder::new(state).standard_filters(false).build().flatten() {
            if entry.path().is_file() && is_text(entry.path()) {
                let bytes =
                    std::fs::read(entry.path()).context(|| format!("cannot read {}", entry.path().display()))?;
                if let Cow::Owned(blanked) = self.redact(&text::decode(&bytes)) {
                    files::write_atomically(entry.path(), blanked.as_bytes())?;
                }
            }
        }
        Ok(())
    }

    /// Leaves out the files whose paths name somebody, under paths that do not. Gives their real paths.
    pub fn censor_listing(&self, entries: &mut Vec<Listed>) -> Vec<String> {
        let named: Vec<_> =
            entries.extract_if(.., |listed| self.is_named_in(&listed.path)).map(|listed| listed.path).collect();
        if !named.is_empty() {
            let found = || Found::LeftOut(LeftOut::Skipped(NAMED_FOR.to_owned()));
            entries.extend(named.iter().map(|path| Listed { path: self.redact(path).into_owned(), found: found() }));
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            entries.dedup_by(|a, b| a.path == b.path);
        }
        named
    }

    /// Says of a file that was read with its mentions blanked that it has some, or leaves it out if its title is one.
    pub fn judge(&self, outcome: Outcome) -> Outcome {
        let mut content = match outcome {
            Outcome::Indexed(content) if !self.is_empty() => content,
            other => return other,
        };
        let document = &mut content.document;
        if document.parts[0].title == ERASED {
            return Outcome::LeftOut(LeftOut::Skipped(ABOUT.to_owned()));
        }
        let fields = document.parts.iter().flat_map(|part| part.fields.values()).filter_map(|value| value.as_str());
        if fields.chain([&*document.text, &document.parts[0].title]).any(|text| text.contains(ERASED)) {
            warn(&mut document.warnings);
        }
        Outcome::Indexed(content)
    }
}

fn warn(warnings: &mut Vec<String>) {
    if !warnings.iter().any(|warning| warning == NAMES) {
        warnings.push(NAMES.to_owned());
    }
}
