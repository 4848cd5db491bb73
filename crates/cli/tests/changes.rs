use serde_json::json;

use crate::support::{Client, Folder, column};

const DEALS: &str = "Deal,Owner,Stage\nRoof,Ana Ruiz,Proposal\nYard,Bo Lind,Proposal\nDock,Bo Lind,Proposal\n";

#[test]
fn a_question_finds_the_changes_without_a_sync() {
    let brain = Folder::synced(&[("deals.csv", DEALS), ("old.md", "Old.")]);
    brain.write("deals.csv", DEALS.replace("Proposal", "Won"));
    brain.remove("old.md");

    let run = brain.run(&["changes", "--since", "tuesday", "--limit", "2"]);
    assert!(
        run.stdout.contains("~ Roof  Stage: Proposal -> Won\n") && run.stdout.contains("removed old.md"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("3 rows edited") && run.stdout.contains("1 row left out"), "{}", run.stdout);
    assert!(run.stderr.contains("the history starts on"), "{}", run.stderr);

    let files = &brain.json(&["changes", "--since", "3d", "deals"])["files"];
    assert_eq!(column(files, "path"), ["deals.csv"]);
    let fields = [json!({"field": "Stage", "before": "Proposal", "after": "Won"})];
    let row = json!({"id": "deals.csv#Roof", "title": "Roof", "change": "edited", "fields": fields});
    assert_eq!(files[0]["tables"][0]["rows"][0], row);
    assert_eq!(brain.json(&["changes", "--since", "2999-01-01"])["files"], json!([]));
    assert_eq!(brain.run(&["changes", "--since", "whenever"]).status, 2);

    let mut agent = Client::of(&brain);
    assert!(agent.call("changes", json!({"since": "1d"})).expect("an answer").contains("Stage: Proposal -> Won"));
    let short = agent.call("changes", json!({"budget": 85})).expect("an answer");
    assert!(short.len() <= 340 && short.contains("left out"), "{short}");
}

#[test]
fn erase_names_the_files_that_are_left_and_can_be_undone() {
    let brain = Folder::synced(&[("deals.csv", DEALS), ("Ana Ruiz.md", "Plays the oboe."), ("other.md", "Nobody.")]);
    assert_eq!(column(&brain.json(&["erase", "Ana Ruiz", "--dry-run"])["files"], "path"), ["Ana Ruiz.md", "deals.csv"]);
    assert!(brain.stores("Ruiz"));
    for _ in 0..2 {
        assert_eq!(column(&brain.json(&["erase", "ruiz, ana"])["files"], "path"), ["Ana Ruiz.md", "deals.csv"]);
        assert!(!brain.stores("Ruiz") && !brain.stores("ruiz") && brain.found(&["oboe"]).is_empty());
    }
    assert_eq!(brain.run(&["erase", "Ana"]).status, 2);
    assert_eq!(brain.run(&["erase", "Bo Lind", "--undo"]).status, 4);
    brain.text(&["erase", "Ana Ruiz", "--undo"]);
    assert_eq!(brain.found(&["oboe"]), ["Ana Ruiz.md"]);
}
