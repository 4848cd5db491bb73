use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::bench::{Bench, append, race, write};
use crate::cost::Cost;
use crate::peers::Peers;
use crate::prose::Prose;

pub fn beside_codegraph(bench: &Bench) -> Result<()> {
    let source = bench.corpus.clone().map_or_else(|| generate(bench, 1000), Ok)?;
    time(bench, &source, bench.peers.as_ref())
}

pub fn at_scale(bench: &Bench) -> Result<()> {
    time(bench, &generate(bench, 10_000)?, None)
}

fn time(bench: &Bench, source: &Path, peers: Option<&Peers>) -> Result<()> {
    let (ours, theirs) = (bench.copy(source, "ours")?, bench.copy(source, "theirs")?);
    let (_, largest) = largest_source(&ours)?.context("the corpus has no source file")?;
    let edited = largest.strip_prefix(&ours)?.to_string_lossy();
    let question = match bench.corpus {
        Some(_) => "how is a request checked before it is handled".to_owned(),
        None => Prose::new(3).words(5),
    };
    std::thread::sleep(Duration::from_secs(2));

    let steps: [(&str, usize, &[&str], &[&str]); 6] = [
        ("first sync", 1, &["sync", "."], &["init", "-y", "."]),
        ("no change", 7, &["sync"], &["sync", "."]),
        ("question", 7, &["search", &question], &["explore", &question]),
        ("explain a file", 7, &["explain", &edited], &[]),
        ("affected by a file", 7, &["affected", &edited], &[]),
        ("one edit", 7, &["sync"], &["sync", "."]),
    ];
    for (label, rounds, brain, codegraph) in steps {
        let cost = |folder: &Path, command: &dyn Fn() -> Result<std::process::Command>| {
            Cost::median(rounds, |_| {
                if label == "one edit" {
                    append(&folder.join(&*edited), "\n")?;
                }
                Cost::of(&mut command()?)
            })
        };
        let peer = peers.filter(|_| !codegraph.is_empty());
        let their_cost = peer.map(|peers| cost(&theirs, &|| peers.codegraph(bench, &theirs, codegraph)));
        race(label, cost(&ours, &|| Ok(bench.brain(&ours, brain)))?, their_cost.transpose()?);
    }
    Ok(())
}

/// Modules of about 6 kB. Each imports a few earlier ones, most often the earliest, as real code does its base.
fn generate(bench: &Bench, modules: usize) -> Result<PathBuf> {
    let (folder, mut prose, mut rng) = (bench.folder("source")?, Prose::new(3), Rng::with_seed(3));
    for module in 0..modules {
        let imported = [(); 4].map(|()| ((module as f64 + 1.0).powf(rng.f64()) as usize).saturating_sub(1));
        let mut text = String::new();
        for other in imported {
            writeln!(text, "from part{}.module{other} import Type{other}", other / 100)?;
        }
        write!(text, "\n\nclass Type{module}:\n    \"\"\"{}.\"\"\"\n", prose.words(12))?;
        for method in 0..20 {
            let (other, step, name) = (imported[rng.usize(..4)], rng.usize(..20), prose.words(2).replace(' ', "_"));
            write!(text, "\n    def step{method}(self, value):\n        \"\"\"{}.\"\"\"\n", prose.words(10))?;
            write!(text, "        {name} = Type{other}().step{step}(value)\n        if {name} is None:\n")?;
            write!(text, "            return value.{name}(len(value))\n        return [{name}, self]\n")?;
        }
        write(&folder.join(format!("part{}/module{module}.py", module / 100)), text)?;
    }
    Ok(folder)
}

/// The size and path of the largest source file in a language that both tools resolve.
fn largest_source(folder: &Path) -> Result<Option<(u64, PathBuf)>> {
    let mut largest = None;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            largest = largest.max(largest_source(&path)?);
        } else if path.extension().is_some_and(|it| ["py", "ts", "rs", "go", "java"].iter().any(|known| it == *known)) {
            largest = largest.max(Some((path.metadata()?.len(), path)));
        }
    }
    Ok(largest)
}
