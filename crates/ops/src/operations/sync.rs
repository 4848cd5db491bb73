use std::time::Instant;

use brain_base::Result;
use brain_index::{SyncOptions, SyncReport};
use serde::Serialize;

use super::left_out;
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
}

#[derive(Debug, Clone, Serialize)]
pub struct Synced {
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
        let Self { dry_run, full, rebuild, .. } = *self;
        let options = SyncOptions { dry_run, full, rebuild, ..brain.sync_options() };
        let report = brain_index::sync(&brain.location()?, options, &*brain.host().observer)?;
        Ok(Synced { report, seconds: start.elapsed().as_secs_f64(), omitted: 0 }.into())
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
        if report.dry_run || report.changes.len() <= NAMED_CHANGES {
            Self::write_changes(report, page);
        }
        let (indexed, unchanged) = (count(report.indexed, "file"), report.unchanged);
        match (report.dry_run, report.indexed + report.removed) {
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
        for source in &report.sources {
            if let Some(reason) = &source.reason {
                page.alert(format_args!("{}: ", source.name)).text(reason).end();
            }
        }
        left_out::write(report, false, page);
        left_out::write_omitted(self.omitted, page);
    }

    fn size(&self) -> usize {
        left_out::size(&self.report)
    }

    fn cut(&self, size: usize) -> Self {
        let (report, omitted) = left_out::cut(&self.report, size);
        Self { report, omitted, seconds: self.seconds }
    }

    fn is_failure(&self) -> bool {
        !self.report.is_complete()
    }
}
