//! The graph as flat records, which GraphML, the import files and Cypher all spell in their own way.

use brain_base::Result;
use brain_query::atlas::Atlas;
use brain_query::{ExportedEdge, ExportedNode};
use serde_json::{Map, Value, json};

use super::Exported;
use crate::{Answer, Brain};

pub(super) struct Records {
    /// Tells this brain from others in one database.
    pub brain: String,
    pub nodes: Vec<Record>,
    pub edges: Vec<Record>,
}

/// Has the fields of [`NODE`] or of [`EDGE`], each text, a whole number or null.
pub(super) type Record = Map<String, Value>;

/// Each field's name, and its type as both GraphML and Neo4j call it.
pub(super) type Fields = [(&'static str, &'static str)];
pub(super) const NODE: &Fields = &[
    ("id", "string"),
    ("label", "string"),
    ("kind", "string"),
    ("path", "string"),
    ("line", "int"),
    ("community", "int"),
    ("community_name", "string"),
];
pub(super) const EDGE: &Fields = &[
    ("source", "string"),
    ("target", "string"),
    ("relation", "string"),
    ("certainty", "string"),
    ("path", "string"),
    ("line", "int"),
];

impl Records {
    pub fn of(brain: &Brain) -> Result<Answer<Self>> {
        brain.ask_of_all(|graph| {
            let (whole, atlas) = (brain_query::export(graph)?, brain.atlas(graph)?);
            Ok(Self {
                brain: format!("{}-{}", brain.name(), &brain.key()[..8]),
                nodes: whole.nodes.into_iter().map(|it| node(it, &atlas)).collect(),
                edges: whole.links.into_iter().map(edge).collect(),
            })
        })
    }

    pub fn sent_to(&self, to: String, next: Option<String>) -> Exported {
        Exported { to, nodes: self.nodes.len(), edges: self.edges.len(), next }
    }
}

fn node(node: ExportedNode, atlas: &Atlas) -> Record {
    let topic = atlas.holder(&node.id).map(|thing| atlas.topic(thing)).filter(|topic| topic.number > 0);
    let (path, line) = (Some(node.source_file).filter(|path| !path.is_empty()), node.source_location.and_then(line));
    let (number, name) = (topic.map(|topic| topic.number), topic.map(|topic| &topic.name));
    record(NODE, json!([node.id, node.label, node.node_kind, path, line, number, name]))
}

fn edge(edge: ExportedEdge) -> Record {
    let certainty = if edge.confidence == "EXTRACTED" { "stated" } else { "inferred" };
    record(
        EDGE,
        json!([edge.source, edge.target, edge.relation, certainty, edge.source_file, line(edge.source_location)]),
    )
}

fn line(location: String) -> Option<u32> {
    location.strip_prefix('L')?.parse().ok()
}

fn record(fields: &Fields, values: Value) -> Record {
    let values = if let Value::Array(values) = values { values } else { Vec::new() };
    fields.iter().map(|(name, _)| (*name).to_owned()).zip(values).collect()
}

pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}

/// `Function`. Like a relation it comes from this program's own words, and keeps only what needs no quoting.
pub(super) fn label(node: &Record) -> String {
    let kind = text(&node["kind"]);
    let words = kind.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// `LINKS_TO`.
pub(super) fn relationship(edge: &Record) -> String {
    text(&edge["relation"]).to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphabetic(), "_")
}
