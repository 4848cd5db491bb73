//! Embedding beside sentence-transformers, and search by meaning in a large brain.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::agents::Session;
use crate::bench::{Bench, row, write};
use crate::cost::Cost;
use crate::prose::Prose;

const PASSAGES: usize = 1000;
/// Invented words are about three tokens each, so a passage fits the window of any model.
const WORDS: usize = 30;
const MANY_PASSAGES: usize = 100_000;

pub fn embedding(bench: &Bench) -> Result<()> {
    let Some(model) = model(bench) else { return Ok(()) };
    let (folder, mut prose) = (bench.folder("notes")?, Prose::new(1));
    Cost::of(&mut bench.first_sync(&folder))?;
    (0..PASSAGES).try_for_each(|note| write(&folder.join(format!("{note}.md")), prose.words(WORDS)))?;
    let ours = Cost::of(&mut bench.brain(&folder, &["sync"]))?;
    row("index and embed", format_args!("{ours}   {:.0} passages a second", PASSAGES as f64 / ours.seconds));
    row("search, new process", Cost::median(9, |_| Cost::of(&mut bench.brain(&folder, &["search", &prose.words(6)])))?);
    let Some(peers) = &bench.peers else { return Ok(()) };

    let python = peers.python("sentence-transformers", "sentence-transformers==5.3.0")?;
    let mut script = std::process::Command::new(python);
    let printed = script.args(["-c", include_str!("../../peers/embed.py"), model]).arg(&folder).output()?;
    ensure!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    let seconds: f64 = String::from_utf8(printed.stdout)?.trim().parse().context("its time")?;
    row("peer, embedding alone", format_args!("{:>9.1} ms   {:.1}x", seconds * 1e3, seconds / ours.seconds));
    Ok(())
}

pub fn at_scale(bench: &Bench) -> Result<()> {
    if model(bench).is_none() {
        return Ok(());
    }
    let (folder, mut prose) = (bench.folder("notes")?, Prose::new(1));
    for note in 0..MANY_PASSAGES / 20 {
        write(
            &folder.join(format!("{note}.md")),
            String::from_iter((0..20).map(|_| format!("## {}\n", prose.words(4)))),
        )?;
    }
    // A file younger than its timestamp's resolution is read again.
    std::thread::sleep(Duration::from_secs(2));
    row("first sync", Cost::of(&mut bench.first_sync(&folder))?);
    let queries = Vec::from_iter((0..100).map(|_| prose.words(6)));
    let mut server = Session::start(bench.brain(&folder, &["serve"]))?;
    row("warm search", server.time("search", "hits", &queries, |query| json!({"query": query}))?);
    Ok(())
}

fn model(bench: &Bench) -> Option<&str> {
    if bench.embeddings.is_none() {
        row("skipped", "name a model with --embeddings");
    }
    bench.embeddings.as_deref()
}
