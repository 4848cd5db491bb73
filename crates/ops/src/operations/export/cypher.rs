//! The statements that make a database equal to the brain. Users' text is only ever in their parameter.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use serde_json::{Value, json};

use super::records::{Record, Records, label, relationship};

pub(super) struct Statement {
    pub text: String,
    /// The value of `$batch`.
    pub batch: Value,
}

const BATCH: usize = 1_000;

/// What one run writes carries its stamp, and what this brain has under another stamp is deleted last. So a run that
/// is cut short loses nothing, and the next one finishes its work.
pub(super) fn statements(records: &Records) -> impl Iterator<Item = Statement> {
    let stamp = brain_base::digest(json!([records.nodes, records.edges]).to_string());
    let statement = move |text: String, rows: &[&Record]| Statement {
        text,
        batch: json!({"brain": records.brain, "stamp": stamp[..16], "rows": rows}),
    };
    let each = "WITH $batch AS batch UNWIND batch.rows AS row";
    let nodes = batches(&records.nodes, label).map(move |(label, rows)| {
        let merge = "MERGE (n:Brain {brain: batch.brain, id: row.id})";
        (format!("{each} {merge} SET n += row, n.stamp = batch.stamp, n:`{label}`"), rows)
    });
    let edges = batches(&records.edges, relationship).map(move |(kind, rows)| {
        let ends =
            "MATCH (a:Brain {brain: batch.brain, id: row.source}) MATCH (b:Brain {brain: batch.brain, id: row.target})";
        let set = "r.relation = row.relation, r.certainty = row.certainty, r.path = row.path, r.line = row.line";
        (format!("{each} {ends} MERGE (a)-[r:`{kind}`]->(b) SET {set}, r.stamp = batch.stamp"), rows)
    });
    let alone = |text: &str| (text.to_owned(), Vec::new());
    let index = "CREATE INDEX brain_node IF NOT EXISTS FOR (n:Brain) ON (n.brain, n.id)";
    let sweeps = [
        "WITH $batch AS batch MATCH (:Brain {brain: batch.brain})-[r]->() WHERE r.stamp <> batch.stamp DELETE r",
        "WITH $batch AS batch MATCH (n:Brain {brain: batch.brain}) WHERE n.stamp <> batch.stamp DETACH DELETE n",
    ];
    let all =
        [index, "CALL db.awaitIndexes()"].map(alone).into_iter().chain(nodes).chain(edges).chain(sweeps.map(alone));
    all.map(move |(text, rows)| statement(text, &rows))
}

/// A label or a relationship's type cannot be a parameter, so each has statements of its own.
fn batches(records: &[Record], sort: fn(&Record) -> String) -> impl Iterator<Item = (String, Vec<&Record>)> {
    let mut sorts = BTreeMap::<_, Vec<_>>::new();
    records.iter().for_each(|record| sorts.entry(sort(record)).or_default().push(record));
    sorts
        .into_iter()
        .flat_map(|(sort, rows)| rows.chunks(BATCH).map(|rows| (sort.clone(), rows.to_vec())).collect::<Vec<_>>())
}

pub(super) fn write(records: &Records, output: &mut dyn Write) -> Result<()> {
    statements(records).try_for_each(|it| writeln!(output, "{};", it.text.replacen("$batch", &literal(&it.batch), 1)))
}

/// Cypher's literals are JSON's, except that the keys of a map are bare.
fn literal(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(",\n  ")),
        Value::Object(fields) => {
            let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {}", literal(value))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        // Some versions read `\u0022` before they read strings, even after a backslash. A sum keeps the two apart.
        Value::String(text) if text.contains("\\u") => {
            let pieces: Vec<_> = text.split_inclusive('\\').map(|piece| json!(piece).to_string()).collect();
            pieces.join(" + ")
        }
        plain => plain.to_string(),
    }
}
