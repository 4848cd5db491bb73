use std::time::Instant;

use brain_base::Result;
use brain_index::{SyncOptions, SyncReport};
use brain_sources::{PollOptions, Polled};
use serde::Serialize;

use super::{left_out, sources};
use crate::page::count;
use crate::{Answer, Brain, Operation, Page, Reply};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Sync {
    /// Show what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Poll sources that are not due
    #[arg(long)]
    pub force: bool,
    /// List and compare everything, trusting no timestamp or cursor
    #[arg(long)]
    pub full: bool,
    /// Derive the index again from nothing
    #[arg(long)]
    pub rebuild: bool,
    /// Poll just this connector or stream, due or not; repeatable
    #[arg(long, value_name = "NAME[/STREAM]")]
    pub only: Vec<String>,
    /// Remove what suddenly went from this connector and was held; repeatable
    #[arg(long, value_name = "NAME")]
    pub confirm_drop: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Synced {
    /// The brain's own folder, then each connector.
    pub sources: Vec<Polled>,
    #[serde(flatten)]
    pub report: SyncReport,
    pub seconds: f64,
    /// How many paths a budget cut from the lists.
    pub omitted: usize,
}

/// A real sync names its changes only if they are few.
const NAMED_CHANGES: usize = 10;

impl Operation for Sync {
    type Reply = Synced;

    fn run(&self, brain: &Brain) -> Result<Answer<Synced>> {
        let start = Instant::now();
        let Self { dry_run, force, full, rebuild, only, confirm_drop } = self.clone();
        let (host, connectors) = (brain.host(), brain.connectors());
        let is_first = !dry_run && !connectors.location().is_prepared();
        let poll = PollOptions { dry_run, force, full, only, confirm_drop };
        let polled = connectors.poll(&poll, (host.now)().timestamp(), &*host.observer)?;
        let options = SyncOptions { dry_run, full, rebuild, ..brain.sync_options() };
        let report = brain_index::sync(&connectors.with_sources(&poll.confirm_drop), options, &*host.observer)?;
        let unlisted = is_first.then(|| brain.enlist().err()).flatten();
        let warnings = Vec::from_iter(unlisted.map(|error| format!("it is not on your list of brains: {error}")));
        let sources = Polled::with_listings(polled, &report.sources);
        Ok(Answer { reply: Synced { sources, report, seconds: start.elapsed().as_secs_f64(), omitted: 0 }, warnings })
    }
}

impl Synced {
    /// One line for each file that came, changed or went.
    pub fn write_changes(report: &SyncReport, page: &mut Page) {
        for change in &report.changes {
            page.faint(format_args!("{:>9} ", change.change)).link(&change.path, &change.path).end();
        }
    }
}

impl Reply for Synced {
    fn write(&self, page: &mut Page) {
        let report = &self.report;
        sources::write_polled(&self.sources, page);
        if report.dry_run || report.changes.len() <= NAMED_CHANGES {
            Self::write_changes(report, page);
        }
        let (indexed, unchanged) = (count(report.indexed, "file"), report.unchanged);
        match (report.dry_run, report.indexed + report.removed) {
            (_, 0) if self.is_failure() => page.text(format_args!("No change: {}", count(unchanged, "file"))),
            (_, 0) => page.good("Up to date").text(format_args!(": {}", count(unchanged, "file"))),
            (true, _) => page.strong(format_args!("Would index {indexed} and remove {}", report.removed)),
            (false, _) => page.good(format_args!("Indexed {indexed}")),
        };
        if !report.dry_run && report.removed > 0 {
            page.text(format_args!(", removed {}", report.removed));
        }
        if report.indexed + report.removed > 0 && unchanged > 0 {
            page.text(format_args!(", {unchanged} unchanged"));
        }
        page.faint(format_args!(" ({:.2} s)", self.seconds)).end();
        left_out::write(report, false, page);
        left_out::write_omitted(self.omitted, page);
    }

    fn size(&self) -> usize {
        left_out::size(&self.report)
    }

    fn cut(&self, size: usize) -> Self {
        let (report, omitted) = left_out::cut(&self.report, size);
        Self { sources: self.sources.clone(), report, omitted, seconds: self.seconds }
    }

    fn is_failure(&self) -> bool {
        self.sources.iter().any(|source| !source.status.is_well())
    }
}
