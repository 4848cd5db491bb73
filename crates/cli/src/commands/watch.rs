//! What agents are doing, on stderr: a line as each starts and ends, and a clock while any is at work.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use brain_ops::operations::auto::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::remark;

#[derive(Default)]
struct Working {
    names: Vec<String>,
    spinner: Option<ProgressBar>,
}

pub fn watcher() -> impl Fn(Progress) + Sync {
    let working = Mutex::new(Working::default());
    move |progress| {
        let Working { names, spinner } = &mut *working.lock().unwrap_or_else(PoisonError::into_inner);
        let line = match progress {
            Progress::Started(who) => {
                names.push(who.to_owned());
                format!("{who} started")
            }
            Progress::Ended(who, how) => {
                names.iter().position(|name| name == who).map(|at| names.remove(at));
                format!("{who} {how}")
            }
            Progress::Note(text) => text.to_owned(),
        };
        let shown = spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed:.dim} {wide_msg}");
            ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        });
        shown.suspend(|| remark(&line));
        shown.set_message(names.join(", ").replace(char::is_control, " "));
        shown.enable_steady_tick(Duration::from_millis(150));
        spinner.take_if(|_| names.is_empty()).inspect(ProgressBar::finish_and_clear);
    }
}
