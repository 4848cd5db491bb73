use serde_json::json;

use super::{Server, assert_warns};

const FILES: [(&str, &str); 4] = [
    ("memo.md", "We met on Monday.\nOdile Marchetti runs **Harbour Mills**, which\nsells flour to Crumb Bakery."),
    ("crumb.md", "# Crumb Bakery\n\nA shop."),
    ("tool.py", "def untold():\n    return 1\n"),
    ("rows.csv", "name,amount\nunsent,1\nunsent too,2\n"),
];

fn model() -> Server {
    Server::chat(|_| {
        let fact = |subject, relation, object, quote| json!({"passage": 9, "subject": subject, "subject_type": "Organization", "relation": relation, "object": object, "quote": quote});
        let facts = [
            fact("odile marchetti", "leads", "Harbour Mills", "Odile Marchetti runs Harbour Mills"),
            fact("Harbour Mills", "Supplies", "Crumb Bakery", "sells flour to Crumb Bakery."),
            fact("Harbour Mills", "owns", "Crumb Bakery", "Harbour Mills owns Crumb Bakery"),
            fact("Acme", "owns", "Crumb Bakery", "sells flour to Crumb Bakery"),
            fact("Harbour Mills", "owns", "Crumb Bakery", "We met on Monday"),
            json!("rubbish"),
        ];
        format!("Here {{you}} are:\n```json\n{}\n```", json!({"facts": facts}))
    })
}

#[test]
fn a_fact_needs_a_true_quote_joins_the_graph_and_goes_with_its_passage() {
    let server = model();
    let brain = server.brain(&FILES);
    let done = &brain.json(&["sync", "--backend", "local"])["extraction"];
    assert_eq!([&done["facts"], &done["rejected"], &done["waiting"]], [2, 4, 0]);
    let heard = server.heard();
    assert!(heard.contains("Monday") && !["untold", "unsent", "\"tools\""].iter().any(|word| heard.contains(word)));

    let supplies = "name:harbour-mills supplies crumb.md".to_owned();
    assert!(brain.edges().contains(&supplies), "{:?}", brain.edges());
    let card = brain.text(&["explain", "Crumb Bakery"]);
    assert!(card.contains("Supplied by (1)\n  Harbour Mills  memo.md:3 (inferred)"), "{card}");
    assert!(brain.text(&["explain", "Odile Marchetti"]).contains("Leads (1)"));
    assert!(brain.text(&["path", "Odile Marchetti", "Harbour Mills"]).contains("leads"));

    brain.json(&["sync", "--rebuild"]);
    assert!(brain.edges().contains(&supplies));
    brain.remove("memo.md");
    assert!(!brain.edges().iter().any(|edge| edge.contains("harbour")));
    assert_eq!(brain.run(&["explain", "Harbour Mills"]).status, 4);
    brain.write("back.md", FILES[0].1);
    brain.sync();
    assert!(brain.edges().contains(&supplies));
    assert_eq!(server.heard(), "");

    brain.json(&["erase", "Odile Marchetti"]);
    assert!(!brain.stores("Marchetti") && !brain.stores("marchetti"));
    assert_eq!(brain.sync()["extraction"]["facts"], 1);
    assert!(!server.heard().contains("Marchetti"));
}

#[test]
fn a_dry_run_estimates_and_neither_sends_nor_chooses() {
    let server = model();
    let brain = server.brain(&FILES);
    let estimate = || brain.json(&["sync", "--dry-run", "--backend", "local"])["extraction"].take();
    let first = estimate();
    assert!(first["calls"] == 1 && first["input_tokens"].as_u64() > Some(200), "{first}");
    assert!(brain.sync().get("extraction").is_none());
    assert_eq!((estimate(), server.heard()), (first.clone(), String::new()));
    assert_eq!(brain.json(&["sync", "--backend", "local"])["extraction"]["passages"], first["waiting"]);
    assert_eq!(estimate()["calls"], 0);
}

#[test]
fn a_model_that_talks_nonsense_is_given_up_and_fails_no_sync() {
    let server = Server::chat(|_| "I like bread.".to_owned());
    let brain = server.brain(&[]);
    (0..40).for_each(|note| brain.write(&format!("{note}.md"), format!("Note {note}. ").repeat(150)));
    let reply = brain.json(&["sync", "--backend", "local"]);
    assert_warns(&reply, "not the JSON");
    assert_eq!([&reply["indexed"], &reply["extraction"]["calls"], &reply["extraction"]["waiting"]], [40, 3, 40]);
    assert_warns(&brain.json(&["sync", "--backend", "nobody"]), "no agent named nobody");
}
