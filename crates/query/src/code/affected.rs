//! What a change reaches: the code that depends on it, the tests to run, and the documents that may now be wrong.

use std::path::Path;

use brain_base::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Symbol;
use super::diff::{Difference, differences};
use super::mentions::{Mention, code_words};
use super::reach::Dependency;
use crate::{Citation, Edge, Evidence, Graph, Summary, Vertex};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Impact {
    pub changed: Vec<Changed>,
    /// Nearest first, as are the tests.
    pub dependents: Vec<Dependent>,
    pub tests: Vec<TestFile>,
    pub documents: Vec<Dependent>,
    /// Calls that bear the name of something changed or removed, but were not followed to anything.
    pub unresolved: Vec<UnresolvedCall>,
    /// How many more bear the name of a dependent.
    pub unresolved_further: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Changed {
    pub id: String,
    /// `added`, `edited` or `removed`, if it comes from a diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<&'static str>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Dependent {
    pub node: Summary,
    /// 1 for what refers to the changed thing itself.
    pub depth: usize,
    pub relation: &'static str,
    /// The title of what it refers to.
    pub target: String,
    pub evidence: Citation,
}

#[derive(Debug, Clone, Serialize)]
pub struct TestFile {
    pub path: String,
    /// Of its nearest test; 0 if that is itself changed.
    pub depth: usize,
    /// Empty if only the file as a whole is known to be reached.
    pub tests: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct UnresolvedCall {
    pub name: String,
    pub caller: String,
    pub evidence: Citation,
}

/// For code, up to `depth` steps away. For anything else, what leads to it and the code that it speaks of.
pub fn affected(graph: &Graph, vertex: &Vertex, depth: usize) -> Result<Impact> {
    let mut impact = match graph.symbol(vertex)? {
        Some(symbol) => of_code(graph, &symbol.with_inner(), depth)?,
        None => of_document(graph, vertex)?,
    };
    impact.changed.push(Changed { id: graph.summary(vertex)?.id, change: None });
    Ok(impact)
}

/// For what differs in git, in the repository around `root`. `revisions` are as for `git diff`.
pub fn affected_by_diff(graph: &Graph, root: &Path, revisions: &str, depth: usize) -> Result<Impact> {
    let differences = differences(root, graph.snapshot(), revisions)?;
    let (mut present, mut gone) = (Vec::new(), Vec::new());
    for difference in &differences {
        match graph.symbols().at(&difference.path, &difference.anchor)? {
            Some(symbol) => present.push(symbol),
            None if difference.change == "removed" => gone.push(difference),
            None => {}
        }
    }
    let mut impact = of_code(graph, &present, depth)?;
    add_removed(graph, &gone, &mut impact)?;
    impact.changed = differences.iter().map(|it| Changed { id: it.id(), change: Some(it.change) }).collect();
    Ok(impact)
}

fn of_code(graph: &Graph, changed: &[Symbol], depth: usize) -> Result<Impact> {
    let symbols = graph.symbols();
    let mut impact = Impact::default();
    let mut tests = Vec::from_iter(changed.iter().filter(|symbol| symbol.is_for_tests()).map(|test| (test, 0)));
    let levels = symbols.reach(changed, depth)?;
    for (dependency, depth) in levels.iter().zip(1..).flat_map(|(level, depth)| level.iter().map(move |it| (it, depth)))
    {
        if dependency.source.is_for_tests() {
            tests.push((&dependency.source, depth));
        } else {
            let target = dependency.through.as_ref().unwrap_or(&dependency.target).title.clone();
            impact.dependents.push(Dependent::new(graph, &dependency.edge(), depth, target)?);
        }
    }
    impact.tests = by_file(tests);

    let mut counted = FxHashSet::default();
    for symbol in changed.iter().filter(|symbol| symbol.is_callable() && counted.insert(symbol.name())) {
        for (caller, line) in symbols.unresolved_callers(symbol)? {
            impact.unresolved.push(UnresolvedCall::new(graph, symbol.name(), &caller, line)?);
        }
    }
    let further = levels.iter().flatten().map(|dependency: &Dependency| &dependency.source);
    for symbol in further.filter(|symbol| symbol.is_callable() && counted.insert(symbol.name())) {
        impact.unresolved_further += graph.snapshot().unresolved_named(symbol.name())?.len();
    }

    let mut subjects = changed.to_vec();
    subjects.extend(changed.iter().map(Symbol::whole_file));
    let mut mentions = symbols.mentions_of(&subjects)?;
    mentions.sort_by_key(|mention| mention.symbol.is_file());
    for edge in graph.first_of_each_source(mentions.iter().map(Mention::edge).collect())? {
        impact.documents.push(Dependent::new(graph, &edge, 1, graph.summary(&edge.target)?.title)?);
    }
    Ok(impact)
}

/// No edge leads to what is gone, so only its name can say who still counts on it.
fn add_removed(graph: &Graph, gone: &[&Difference], impact: &mut Impact) -> Result<()> {
    let symbols = graph.symbols();
    let names: Vec<_> = gone.iter().map(|difference| difference.name.as_str()).collect();
    let calls = symbols.in_order(graph.snapshot().unresolved_among(&names)?)?;
    for (name, caller, line) in &calls {
        impact.unresolved.push(UnresolvedCall::new(graph, name, caller, *line)?);
    }
    let mut tests = by_file(calls.iter().filter(|call| call.1.is_for_tests()).map(|call| (&call.1, 1)).collect());
    tests.retain(|file| impact.tests.iter().all(|listed| listed.path != file.path));
    impact.tests.extend(tests);
    impact.tests.sort_by_key(|file| file.depth);

    let mut edges = Vec::new();
    for difference in gone {
        let name = if difference.anchor.is_empty() { &difference.path } else { &difference.name };
        // A name that something else still bears may be about that.
        for passage in if symbols.named(name)?.is_empty() { symbols.prose_holding([&**name])? } else { Vec::new() } {
            let mut words = code_words(&passage.text).filter(|word| !word.is_plain);
            if let Some(word) = words.find(|word| word.text == name || word.last_step() == name) {
                let (item, line) = (passage.id.item(), passage.line_at(word.offset));
                let evidence = Evidence { item, line, place: passage.place.clone() };
                edges.push(Mention::edge_to(passage.node, Vertex::Missing(name.clone()), evidence));
            }
        }
    }
    for edge in graph.first_of_each_source(edges)? {
        let target = format!("{}, which is gone", graph.summary(&edge.target)?.title);
        impact.documents.push(Dependent::new(graph, &edge, 1, target)?);
    }
    Ok(())
}

fn of_document(graph: &Graph, vertex: &Vertex) -> Result<Impact> {
    let mut impact = Impact::default();
    for edge in graph.first_of_each_source(graph.incoming(vertex)?)? {
        if graph.subject(&edge.source)? != graph.subject(vertex)? {
            impact.documents.push(Dependent::new(graph, &edge, 1, graph.summary(&edge.target)?.title)?);
        }
    }
    let mut seen = FxHashSet::default();
    for edge in graph.outgoing(vertex)? {
        if graph.symbol(&edge.target)?.is_some() && seen.insert(edge.target.clone()) {
            let target = graph.summary(&edge.source)?.title;
            let described = Edge { source: edge.target.clone(), relation: "described_in", ..edge };
            impact.dependents.push(Dependent::new(graph, &described, 1, target)?);
        }
    }
    Ok(impact)
}

fn by_file(tests: Vec<(&Symbol, usize)>) -> Vec<TestFile> {
    let (mut files, mut positions, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
    for (test, depth) in tests {
        let position = *positions.entry(test.path()).or_insert_with(|| {
            files.push(TestFile { path: test.path().to_owned(), depth, tests: Vec::new() });
            files.len() - 1
        });
        let is_new_test = test.is_test() && test.is_function() && seen.insert(test.id);
        files[position].tests.extend(is_new_test.then(|| test.title.clone()));
    }
    files
}

impl Dependent {
    fn new(graph: &Graph, edge: &Edge, depth: usize, target: String) -> Result<Self> {
        let (node, evidence) = (graph.summary(&edge.source)?, graph.cite(&edge.evidence)?);
        Ok(Self { node, depth, relation: edge.relation, target, evidence })
    }
}

impl UnresolvedCall {
    fn new(graph: &Graph, name: &str, caller: &Symbol, line: u32) -> Result<Self> {
        Ok(Self { name: name.to_owned(), caller: caller.title.clone(), evidence: graph.cite(&caller.evidence(line))? })
    }
}
