//! The whole graph in graphify's `graph.json` format, which is NetworkX's node-link format.

use std::collections::BTreeMap;

use brain_base::Result;
use brain_index::Status;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Certainty, Edge, Graph, Vertex};

#[derive(Debug, Serialize)]
pub struct Export {
    directed: bool,
    multigraph: bool,
    graph: Value,
    pub nodes: Vec<ExportedNode>,
    pub links: Vec<ExportedEdge>,
    hyperedges: [Value; 0],
}

#[derive(Debug, Serialize)]
pub struct ExportedNode {
    pub id: String,
    pub label: String,
    pub file_type: &'static str,
    pub node_kind: String,
    pub source_file: String,
    pub source_location: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ExportedEdge {
    pub source: String,
    pub target: String,
    pub relation: &'static str,
    pub confidence: &'static str,
    pub confidence_score: f32,
    pub source_file: String,
    pub source_location: String,
}

/// The same files give the same bytes. There is one edge for each pair and relation, with its first evidence.
pub fn export(graph: &Graph) -> Result<Export> {
    let mut vertices = FxHashSet::default();
    let mut links = BTreeMap::new();
    for edge in graph.all_facts()? {
        let link = exported_edge(graph, &edge)?;
        links.entry((link.source.clone(), link.target.clone(), link.relation)).or_insert(link);
        vertices.extend([edge.source, edge.target]);
    }
    for item in graph.snapshot().items()?.iter().filter(|item| item.status == Status::Indexed) {
        let nodes = graph.snapshot().nodes_of(item.id)?;
        vertices.extend(nodes.iter().map(|node| Vertex::Node(node.id)));
        let mut edges = graph.outgoing(&Vertex::Node(item.id.node()))?;
        edges.extend(nodes.iter().filter_map(|node| graph.containment(node)));
        edges.extend(graph.all_table_edges(item.id)?);
        for edge in edges.into_iter().filter(|edge| !matches!(edge.target, Vertex::Url(_))) {
            let link = exported_edge(graph, &edge)?;
            links.entry((link.source.clone(), link.target.clone(), link.relation)).or_insert(link);
            vertices.insert(edge.target);
        }
    }
    let mut nodes = vertices.iter().map(|vertex| exported_node(graph, vertex)).collect::<Result<Vec<_>>>()?;
    nodes.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    Ok(Export {
        // As graphify writes it, though source and target do carry the direction.
        directed: false,
        multigraph: false,
        graph: json!({"schema_version": 1}),
        nodes,
        links: links.into_values().collect(),
        hyperedges: [],
    })
}

fn exported_node(graph: &Graph, vertex: &Vertex) -> Result<ExportedNode> {
    let summary = graph.summary(vertex)?;
    let symbol = graph.symbol(vertex)?;
    let file_type = match (&symbol, &summary.citation) {
        (Some(_), _) => "code",
        (None, Some(_)) => "document",
        (None, None) => "concept",
    };
    Ok(ExportedNode {
        file_type,
        source_location: summary.citation.as_ref().map(|citation| format!("L{}", citation.line)),
        source_file: summary.citation.map(|citation| citation.path).unwrap_or_default(),
        id: summary.id,
        label: summary.title + if symbol.is_some_and(|symbol| symbol.is_function()) { "()" } else { "" },
        node_kind: summary.kind,
    })
}

fn exported_edge(graph: &Graph, edge: &Edge) -> Result<ExportedEdge> {
    let (confidence, confidence_score) = match edge.certainty {
        Certainty::Stated => ("EXTRACTED", 1.0),
        Certainty::Inferred => ("INFERRED", 0.55),
    };
    Ok(ExportedEdge {
        source: graph.id(&edge.source)?,
        target: graph.id(&edge.target)?,
        relation: edge.relation,
        confidence,
        confidence_score,
        source_file: graph.cite(&edge.evidence)?.path,
        source_location: format!("L{}", edge.evidence.line),
    })
}
