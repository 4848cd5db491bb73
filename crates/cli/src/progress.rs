//! A sync's remarks and its progress bar, on stderr.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use brain_ops::{Event, Observer};
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::remark;

/// A sync that is over sooner shows no bar.
const DELAY: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Progress {
    reading: Mutex<Option<Reading>>,
    polling: Mutex<Polling>,
}

/// The connectors that are being polled, beside a spinner.
#[derive(Default)]
struct Polling {
    names: Vec<String>,
    spinner: Option<ProgressBar>,
}

struct Reading {
    start: Instant,
    done: u64,
    total: u64,
    bar: Option<ProgressBar>,
}

impl Observer for Progress {
    fn notice(&self, event: Event) {
        let mut reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Waiting => remark("Another sync is running; waiting for it to finish."),
            Event::Rebuilding(damage) => remark(&format!("Rebuilding: {damage}.")),
            Event::FirstIndex => remark("This brain has no index yet; building one from its files."),
            Event::Starting(work) => remark(work),
            Event::Polling(name) => self.polling(|names| names.push(name.to_owned())),
            Event::Polled(name) => self.polling(|names| names.retain(|other| other != name)),
            Event::Reading(total) if std::io::stderr().is_terminal() => {
                *reading = Some(Reading { start: Instant::now(), done: 0, total: total as u64, bar: None });
            }
            Event::Reading(_) => {}
            Event::Read(path) => drop(reading.take_if(|reading| reading.advance(path))),
        }
    }
}

impl Progress {
    fn polling(&self, change: impl FnOnce(&mut Vec<String>)) {
        let Polling { names, spinner } = &mut *self.polling.lock().unwrap_or_else(PoisonError::into_inner);
        change(names);
        if names.is_empty() {
            return drop(spinner.take());
        }
        let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
        spinner.enable_steady_tick(DELAY);
        spinner.set_message(format!("Polling {}", names.join(", ")));
    }
}

impl Reading {
    /// Returns whether that was the last file.
    fn advance(&mut self, path: &str) -> bool {
        self.done += 1;
        if self.bar.is_none() && self.start.elapsed() > DELAY {
            let style = ProgressStyle::with_template("{bar:30.cyan/dim} {human_pos}/{human_len} {wide_msg:.dim}");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
            self.bar = Some(ProgressBar::new(self.total).with_style(style));
        }
        if let Some(bar) = &self.bar {
            bar.set_message(path.replace(char::is_control, " "));
            bar.set_position(self.done);
        }
        self.done == self.total
    }
}
