//! One walk over every file, on all cores, that brings edges between parts down to ties between things.

use std::sync::atomic::{AtomicUsize, Ordering};

use brain_base::Result;
use brain_index::code::CODE;
use brain_index::tables::Table;
use brain_index::{Item, NodeId, Status, keys};
use brain_words::{Role, for_each_term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Landmark, Thing, Tie};
use crate::{Certainty, Edge, Graph, Vertex};

pub(super) struct Survey {
    pub things: Vec<Thing>,
    pub ties: Vec<Tie>,
    /// For each thing, a few of its words with spaces between.
    pub words: Vec<String>,
    pub landmarks: Vec<Landmark>,
}

/// A thing as one thread saw it, before the things have positions.
struct Sighting {
    vertex: Vertex,
    thing: Thing,
    words: String,
    ties: Vec<(Vertex, Tie)>,
    /// The symbols, documents, rows and names that it leads to.
    subjects: FxHashSet<Vertex>,
}

/// A longer table stands for its rows.
const MOST_ROWS: u32 = 5_000;
const MOST_WORDS: usize = 40;
const MOST_LANDMARKS: usize = 50;
/// With fewer, another thread costs more than it saves.
const FILES_PER_THREAD: usize = 200;

pub(super) fn survey(graph: &Graph) -> Result<Survey> {
    let mut sightings = sight_all(graph)?;
    let landmarks = landmarks(graph, &sightings)?;

    let targets = sightings.iter().flat_map(|sighting| &sighting.ties).map(|(target, _)| target);
    let placeless: FxHashSet<_> = targets.filter(|target| !matches!(target, Vertex::Node(_))).collect();
    let placeless = placeless.into_iter().map(|vertex| sight(graph, vertex.clone(), "", Vec::new()));
    sightings.extend(placeless.collect::<Result<Vec<_>>>()?);
    sightings.sort_unstable_by(|a, b| a.thing.id.cmp(&b.thing.id));

    let positions: FxHashMap<_, _> = sightings.iter().map(|sighting| sighting.vertex.clone()).zip(0..).collect();
    let mut survey = Survey { things: Vec::new(), ties: Vec::new(), words: Vec::new(), landmarks };
    for (from, Sighting { thing, words, ties, .. }) in sightings.into_iter().enumerate() {
        let placed = |(target, tie): (Vertex, Tie)| Some(Tie { from, to: *positions.get(&target)?, ..tie });
        survey.ties.extend(ties.into_iter().filter_map(placed));
        survey.things.push(thing);
        survey.words.push(words);
    }
    Ok(survey)
}

fn sight_all(graph: &Graph) -> Result<Vec<Sighting>> {
    let mut items = graph.snapshot().items()?;
    items.retain(|item| item.status == Status::Indexed);
    let next = AtomicUsize::new(0);
    let share = |graph: &Graph| {
        let mut sightings = Vec::new();
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            sightings.extend(sight_item(graph, item)?);
        }
        Ok::<_, brain_base::Error>(sightings)
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len() / FILES_PER_THREAD);
    let twins: Vec<_> = (1..threads).filter_map(|_| graph.snapshot().twin()).collect();
    std::thread::scope(|scope| {
        let others: Vec<_> = twins.into_iter().map(|twin| scope.spawn(move || share(&Graph::new(&twin)))).collect();
        let mut sightings = share(graph)?;
        for other in others {
            sightings.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(sightings)
    })
}

fn sight_item(graph: &Graph, item: &Item) -> Result<Vec<Sighting>> {
    let (snapshot, whole) = (graph.snapshot(), Vertex::Node(item.id.node()));
    let nodes = snapshot.nodes_of(item.id)?;
    let mut text: Vec<_> = nodes
        .iter()
        .skip(1)
        .filter(|node| node.kind != "impl")
        .take(MOST_WORDS)
        .map(|node| node.title.clone())
        .collect();
    if let Some(node) = nodes.first().filter(|_| item.format.as_deref() != Some(CODE)) {
        let first = *node.passages.start();
        let opening = snapshot.passages(&(first..=first.next().min(*node.passages.end())))?;
        text.extend(opening.into_iter().map(|passage| passage.text));
    }
    let (mut sightings, mut edges) = (Vec::new(), graph.outgoing(&whole)?);
    if nodes.iter().any(|node| node.kind == "table") {
        for table in snapshot.tables().of_item(item.id)? {
            if table.node != item.id.node() {
                edges.extend(graph.table_edges_from(table.node)?);
            }
            for row in snapshot.tables().rows(&table, 0, if shows_rows(&table) { MOST_ROWS } else { 0 })? {
                sightings.push(sight(graph, Vertex::Node(row.node), "", graph.table_edges_from(row.node)?)?);
            }
        }
    }
    sightings.push(sight(graph, whole, &text.join("\n"), edges)?);
    Ok(sightings)
}

fn shows_rows(table: &Table) -> bool {
    table.rows <= MOST_ROWS
}

fn sight(graph: &Graph, vertex: Vertex, text: &str, edges: Vec<Edge>) -> Result<Sighting> {
    let summary = graph.summary(&vertex)?;
    let path = summary.citation.map(|citation| citation.path).unwrap_or_default();
    let title = if summary.title == keys::file_name(&path) { keys::stem(&path) } else { &summary.title };
    let words = first_words(&[title, text]);
    let thing = Thing { id: summary.id, kind: summary.kind, title: summary.title, path, community: 0 };

    let (mut ties, mut subjects) = (Vec::<(Vertex, Tie)>::new(), FxHashSet::default());
    let mut seen = FxHashMap::default();
    for edge in edges {
        let Some(target) = holder(graph, &edge.target)?.filter(|target| *target != vertex) else { continue };
        let is_symbol = graph.symbol(&edge.target)?.map(|symbol| !symbol.is_file() && symbol.is_own_source());
        match is_symbol {
            Some(true) => _ = subjects.insert(edge.target.clone()),
            None if !matches!(target, Vertex::Tag(_)) => _ = subjects.insert(target.clone()),
            _ => {}
        }
        let at = *seen.entry((target.clone(), edge.relation)).or_insert(ties.len());
        if let Some((_, tie)) = ties.get_mut(at) {
            tie.count += 1;
            continue;
        }
        let part = |end: &Vertex, whole: &Vertex| match end {
            Vertex::Node(id) if end != whole => graph.node(*id).map(|node| Some(node.title.clone())),
            _ => Ok(None),
        };
        let tie = Tie {
            from: 0,
            to: 0,
            relation: edge.relation.to_owned(),
            is_inferred: edge.certainty == Certainty::Inferred,
            count: 1,
            witness: None,
            line: edge.evidence.line,
            parts: [part(&edge.source, &vertex)?, part(&edge.target, &target)?],
            place: edge.evidence.place,
        };
        ties.push((target, tie));
    }
    Ok(Sighting { vertex, thing, words, ties, subjects })
}

/// The vertex of the thing that another is, or is a part of.
fn holder(graph: &Graph, vertex: &Vertex) -> Result<Option<Vertex>> {
    let is_shown = |id: NodeId| Ok::<_, brain_base::Error>(id.is_row() && shows_rows(&graph.row(id)?.table));
    Ok(match vertex {
        Vertex::Node(id) => Some(Vertex::Node(if is_shown(*id)? { *id } else { id.item().node() })),
        Vertex::Tag(_) | Vertex::Name(_) => Some(vertex.clone()),
        _ => None,
    })
}

fn first_words(texts: &[&str]) -> String {
    /// In bytes.
    const LONGEST: usize = 400;
    let mut words = Vec::new();
    for text in texts.iter().map(|text| &text[..text.floor_char_boundary(LONGEST)]) {
        for_each_term(text, |term| {
            let written = &text[term.range];
            let is_word = matches!(term.role, Role::Word | Role::Part) && written.len() > 2 || term.role == Role::Pair;
            if is_word && words.len() < MOST_WORDS && written.chars().all(char::is_alphabetic) {
                words.push(written);
            }
        });
    }
    words.join(" ").to_lowercase()
}

fn landmarks(graph: &Graph, sightings: &[Sighting]) -> Result<Vec<Landmark>> {
    let mut sources: FxHashMap<&Vertex, usize> = FxHashMap::default();
    for subject in sightings.iter().flat_map(|sighting| &sighting.subjects) {
        *sources.entry(subject).or_default() += 1;
    }
    let mut counts: Vec<_> = sources.values().copied().collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let least = counts.get(MOST_LANDMARKS - 1).copied().unwrap_or(0).max(2);
    let mut landmarks = Vec::new();
    for (vertex, sources) in sources.into_iter().filter(|(_, sources)| *sources >= least) {
        let summary = graph.summary(vertex)?;
        landmarks.push(Landmark { id: summary.id, kind: summary.kind, title: summary.title, sources });
    }
    landmarks.sort_unstable_by(|a, b| (b.sources, &a.id).cmp(&(a.sources, &b.id)));
    landmarks.truncate(MOST_LANDMARKS);
    Ok(landmarks)
}
