//! What every call has in common: the cap, retries and the record.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use brain_base::{Cancellation, Error, Result};
use brain_sources::Machine;
use jiff::Timestamp;

use crate::settings::{Kind, Settings};
use crate::{Access, Answer, Call, Failure, Ledger, Outcome, Task, Usage};

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Debug, Clone)]
pub struct Agent {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) settings: Settings,
    pub(crate) machine: Machine,
    pub(crate) root: PathBuf,
    pub(crate) ledger: Ledger,
    /// The dollars that are left under a cap.
    pub(crate) allowance: Option<Arc<Mutex<f64>>>,
}

impl Agent {
    pub fn run(&self, task: &Task) -> Result<Answer, Failure> {
        self.check_access(&task.access)?;
        let call =
            |usage: &mut Usage| if self.kind.is_server() { self.chat(task, usage) } else { self.start(task, usage) };
        self.metered(task, call).map(|(text, usage)| Answer { text, usage })
    }

    /// One vector for each text, in order, from an OpenAI-compatible server.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        self.metered(&Task::new("embed", ""), |usage| self.embeddings(texts, usage)).map(|(vectors, _)| vectors)
    }

    /// Gives each call one try of at most half a minute, for a caller that can do without it.
    pub fn hurry(&mut self) {
        (self.settings.retries, self.settings.minutes) = (0, self.settings.minutes.min(0.5));
    }

    /// `NAME` or `NAME:MODEL`, by which it can be chosen again.
    pub fn name(&self) -> String {
        self.settings.model.as_ref().map_or_else(|| self.name.clone(), |model| format!("{}:{model}", self.name))
    }

    /// Where a prompt goes, as the end of a sentence.
    pub fn destination(&self) -> String {
        if self.kind.is_server() { self.url().to_owned() } else { format!("the program {}", self.program()) }
    }

    /// Whether it can read and write files. A server can only answer.
    pub fn has_tools(&self) -> bool {
        !self.kind.is_server()
    }

    /// What so many tokens would cost, if its settings have a price.
    pub fn estimate(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        Some(self.settings.price?.of(&Usage { input_tokens, output_tokens, ..Usage::default() }))
    }

    pub(crate) fn time_limit(&self) -> Duration {
        Duration::from_secs_f32(self.settings.minutes * 60.0)
    }

    pub(crate) fn allowance(&self) -> Option<MutexGuard<'_, f64>> {
        self.allowance.as_ref().map(|left| left.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn check_access(&self, access: &Access) -> Result<()> {
        if self.has_tools() || *access == Access::None {
            return Ok(());
        }
        Err(Error::failed(format!("{} only answers in text, and this task needs files", self.name))
            .hint("choose claude, codex, gemini or a program"))
    }

    /// Every attempt is recorded, because one that fails may have cost as much as one that answers.
    fn metered<T>(&self, task: &Task, call: impl Fn(&mut Usage) -> Result<T, Failure>) -> Result<(T, Usage), Failure> {
        let mut waits = (0..self.settings.retries).map(|retry| (FIRST_WAIT * (1 << retry)).min(LONGEST_WAIT));
        let mut failure = loop {
            if let Err(refusal) = self.may_start() {
                break refusal;
            }
            let (start, mut usage) = (Instant::now(), Usage::default());
            let result = call(&mut usage);
            usage.usd = usage.usd.or_else(|| Some(self.settings.price?.of(&usage))).filter(|usd| *usd >= 0.0);
            if let Some(mut left) = self.allowance() {
                *left -= usage.usd.unwrap_or(0.0);
            }
            self.ledger.record(&Call {
                at: Timestamp::now(),
                agent: self.name(),
                purpose: task.purpose.clone(),
                labels: task.labels.clone(),
                usage: usage.clone(),
                seconds: start.elapsed().as_secs_f32(),
                outcome: result.as_ref().map_or_else(|failure| failure.outcome, |_| Outcome::Answered),
            })?;
            let failure = match result {
                Ok(value) => return Ok((value, usage)),
                Err(failure) => failure,
            };
            match waits.next().map(|wait| failure.wait.unwrap_or(wait)) {
                Some(wait) if failure.outcome == Outcome::Busy && wait <= LONGEST_WAIT => pause(wait),
                _ => break failure,
            }
        };
        failure.error.message = format!("{}: {}", self.name, failure.error.message);
        Err(failure)
    }

    fn may_start(&self) -> Result<(), Failure> {
        let reports_cost = matches!(self.kind, Kind::Claude | Kind::Program | Kind::Ollama);
        match self.allowance().map(|left| *left) {
            _ if Cancellation::current().is_requested() => Err(Failure::new(Outcome::Cancelled, "it was cancelled")),
            Some(left) if left <= 0.0 => Err(Failure::new(Outcome::Capped, "the spending cap is reached")),
            Some(_) if !reports_cost && self.settings.price.is_none() => {
                let hint = format!("set `price = {{ input = …, output = … }}` under [agents.{}]", self.name);
                Err(Error::failed("it reports no cost, so a spending cap could not hold").hint(hint).into())
            }
            _ => Ok(()),
        }
    }
}

fn pause(wait: Duration) {
    let start = Instant::now();
    while start.elapsed() < wait && !Cancellation::current().is_requested() {
        std::thread::sleep(Duration::from_millis(50));
    }
}
