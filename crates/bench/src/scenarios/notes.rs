use std::time::Duration;

use anyhow::Result;

use crate::bench::{Bench, append, race, row};
use crate::cost::Cost;
use crate::prose::Prose;

pub fn beside_qmd(bench: &Bench) -> Result<()> {
    let mut prose = Prose::new(1);
    let (source, question) = match &bench.corpus {
        Some(corpus) => (corpus.clone(), "why was this design chosen over the alternatives".to_owned()),
        None => {
            prose.write_notes(&bench.folder("source")?, 650, 20)?;
            (bench.folder("source")?, prose.question(650))
        }
    };
    let (ours, theirs) = (bench.copy(&source, "ours")?, bench.copy(&source, "theirs")?);
    // A file younger than its timestamp's resolution is read again.
    std::thread::sleep(Duration::from_secs(2));

    let step = |label, rounds, is_edit: bool, brain: &[&str], qmd: &[&str]| -> Result<()> {
        let edit =
            |folder: &std::path::Path| if is_edit { append(&folder.join("edited.md"), "\nMore.\n") } else { Ok(()) };
        let our_cost = Cost::median(rounds, |_| edit(&ours).and_then(|()| Cost::of(&mut bench.brain(&ours, brain))))?;
        let their_cost = bench.peers.as_ref().map(|peers| {
            Cost::median(rounds, |_| edit(&theirs).and_then(|()| Cost::of(&mut peers.qmd(bench, &theirs, qmd)?)))
        });
        race(label, our_cost, their_cost.transpose()?);
        Ok(())
    };
    step("first sync", 1, false, &["sync", "."], &["collection", "add", ".", "--name", "notes"])?;
    step("no change", 7, false, &["sync"], &["update"])?;
    step("one edit", 7, true, &["sync"], &["update"])?;
    step("question", 7, false, &["search", &question], &["search", &question])
}

pub fn at_scale(bench: &Bench) -> Result<()> {
    for notes in [10_000, 100_000] {
        let (folder, mut prose) = (bench.folder(&notes.to_string())?, Prose::new(2));
        prose.write_notes(&folder, notes, 1)?;
        let time = |label: &str, rounds, arguments: &[&str]| -> Result<()> {
            row(
                &format!("{notes}: {label}"),
                Cost::median(rounds, |_| Cost::of(&mut bench.brain(&folder, arguments)))?,
            );
            Ok(())
        };
        time("first sync", 1, &["sync", "."])?;
        time("no change", 5, &["sync"])?;
        let edited = Cost::median(5, |_| {
            append(&folder.join("0/0.md"), "More.\n").and_then(|()| Cost::of(&mut bench.brain(&folder, &["sync"])))
        });
        row(&format!("{notes}: one edit"), edited?);
        let asked = Cost::median(21, |_| Cost::of(&mut bench.brain(&folder, &["search", &prose.question(notes)])));
        row(&format!("{notes}: question"), asked?);
        time("read", 5, &["read", "0/1.md"])?;
        time("explain", 5, &["explain", "0/1.md"])?;
        time("path", 5, &["path", "0/1.md", "0/2.md"])?;
        time("status", 1, &["status"])?;
        time("export", 1, &["export"])?;
        let status: serde_json::Value =
            serde_json::from_slice(&bench.brain(&folder, &["status", "--json"]).output()?.stdout)?;
        row(
            &format!("{notes}: index"),
            format_args!("{:>9.0} MB", status["index_bytes"].as_f64().unwrap_or(0.0) / 1e6),
        );
    }
    Ok(())
}
