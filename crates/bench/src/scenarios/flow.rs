//! What the workflow's status and hooks cost in a project with a long past.

use std::fs::File;

use anyhow::{Result, ensure};
use brain_flow::{Artifact, Flow, State};
use brain_journal::{Journal, Person};
use serde_json::json;

use crate::bench::{Bench, row, write};
use crate::cost::Cost;

const REQUIREMENTS: &str = include_str!("../../../flow/tests/fixtures/requirements.md");
const DOCUMENTS: [(Artifact, &str); 4] = [
    (Artifact::Plan, include_str!("../../../flow/tests/fixtures/plan.md")),
    (Artifact::Architecture, include_str!("../../../flow/tests/fixtures/architecture.md")),
    (Artifact::Uiux, include_str!("../../../flow/tests/fixtures/uiux.md")),
    (Artifact::Backlog, include_str!("../../../flow/tests/fixtures/backlog.md")),
];

pub fn status_and_hooks(bench: &Bench) -> Result<()> {
    for sprints in [100, 1000] {
        let root = bench.folder(&sprints.to_string())?.canonicalize()?;
        let (state, home) = (root.join(".brain"), bench.folder("approvals")?);
        let flow = Flow::new(Journal {
            root: root.clone(),
            state,
            home,
            actor: "bench".into(),
            now: jiff::ZonedDateTime::now,
        });
        for number in 1..=sprints {
            design_a_sprint(&flow)?;
            if number < sprints {
                flow.force(&flow.validate()?, Some(State::Idle), "Next", &Person::at_terminal())?;
            }
        }
        for number in 1..=sprints {
            let lesson = format!("# Lesson {number}\n\n## Problem\nA fault.\n\n[code](../../docs/{number}.md)\n");
            write(&root.join(format!("docs/lessons/sprint-{number}.md")), lesson)?;
        }

        let time = |arguments: &[&str], rounds| Cost::median(rounds, |_| Cost::of(&mut bench.brain(&root, arguments)));
        row(&format!("{sprints}: status"), time(&["flow", "status"], 101)?);
        let edit = |path: &str| json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": path}});
        for (label, event) in [
            ("session start", json!({"hook_event_name": "SessionStart"})),
            ("refused edit", edit("src/till.sh")),
            ("allowed edit", edit("docs/7.md")),
            ("stop", json!({"hook_event_name": "Stop", "last_assistant_message": "All done."})),
        ] {
            let payload = bench.folder("payloads")?.join("event.json");
            write(&payload, event.to_string())?;
            let cost = Cost::median(101, |_| Cost::of(bench.brain(&root, &["hook"]).stdin(File::open(&payload)?)));
            row(&format!("{sprints}: hook, {label}"), cost?);
        }
        row(&format!("{sprints}: audit"), time(&["flow", "audit"], 5)?);
    }
    Ok(())
}

fn design_a_sprint(flow: &Flow) -> Result<()> {
    let journal = flow.journal();
    let sprint =
        flow.start("requirements.md", REQUIREMENTS)?.status.sprint.map(|id| id.to_string()).unwrap_or_default();
    for (artifact, text) in DOCUMENTS {
        write(&journal.root.join(flow.template(artifact)?), text)?;
    }
    flow.advance(None)?;
    for asked in journal.read(&sprint)?.requests() {
        journal.lock()?.approve(&asked, &Person::at_terminal())?;
    }
    ensure!(flow.advance(None)?.state == State::Designing, "{sprint} did not reach its design");
    Ok(())
}
