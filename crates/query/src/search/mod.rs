//! Ranking passages for a question. `docs/search.md` gives the method and its reasons.
//!
//! Words give each passage a score ([`words`]), which names and phrases raise ([`pool`]). The best passages then look
//! along the graph for others that complete them ([`hops`]).

mod filter;
mod hops;
mod pool;
mod question;
mod quote;
mod spelling;
mod words;

use brain_base::Result;
use brain_index::Entry;
pub use filter::Filter;
use hops::{Ranked, Tie};
use question::Question;
pub use quote::Quote;
use rustc_hash::FxHashMap;
use serde::Serialize;
pub use spelling::Spelling;
use words::WordScores;

use crate::{Citation, Evidence, Graph, Vertex};

#[derive(Debug, Clone, Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// How many passages match in all.
    pub matches: usize,
    /// The words of the question that are nowhere in the brain.
    pub unknown: Vec<String>,
    pub spelling: Option<Spelling>,
    /// Whether even the best hits hold little of the question.
    pub is_weak: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    pub id: String,
    pub kind: String,
    /// The document's title and the headings down to the passage.
    pub title: String,
    #[serde(flatten)]
    pub citation: Citation,
    #[serde(flatten)]
    pub quote: Quote,
    /// Why it was found.
    pub via: String,
    /// Other files with the same text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<String>,
}

/// Below this share of the question's weight, a hit is no real answer.
const WEAK_COVERAGE: f32 = 0.34;

pub fn search(graph: &Graph, text: &str, filter: &Filter, limit: usize) -> Result<Found> {
    let question = Question::new(text);
    let allowed = filter.prepare(graph)?;
    let scores = WordScores::new(graph.snapshot(), &question, &allowed)?;
    let pool = pool::gather(graph, &question, &scores, limit)?;
    let ranked = hops::rank(graph, &question, &scores, &pool)?;

    let mut found = Found { matches: pool.matches.max(ranked.len()), ..Found::default() };
    let best = ranked.iter().take(3).map(|ranked| ranked.entry).collect::<Vec<_>>();
    found.is_weak = !ranked.is_empty() && scores.coverage(&best) < WEAK_COVERAGE;
    let unknown: Vec<_> = question.terms.iter().enumerate().filter(|(term, _)| scores.is_unknown(*term)).collect();
    let unknown: Vec<_> = unknown.into_iter().map(|(_, term)| term).filter(|term| term.is_word).collect();
    found.spelling = spelling::offer(graph, text, &unknown)?;
    found.unknown = unknown.iter().map(|term| text[term.range.clone()].to_owned()).collect();

    let mut shown: FxHashMap<_, usize> = FxHashMap::default();
    let index = graph.snapshot().text();
    for ranked in &ranked {
        let passage = index.passage(ranked.entry);
        let item = graph.item(passage.item())?;
        // Files with no words at all are alike, but no copies.
        let content = (item.fingerprint, passage.position(), (index.unit_length(ranked.entry) == 0).then_some(item.id));
        if let Some(&original) = shown.get(&content) {
            found.hits[original].copies.push(item.path.clone());
            found.matches -= 1;
        } else if found.hits.len() < limit {
            shown.insert(content, found.hits.len());
            found.hits.push(hit(graph, &question, &scores, ranked)?);
        }
    }
    Ok(found)
}

fn hit(graph: &Graph, question: &Question, scores: &WordScores, ranked: &Ranked) -> Result<Hit> {
    let passage = graph.passage(ranked.entry)?;
    let lineage = graph.lineage(passage.node)?;
    let (start, quote) = Quote::best(&passage.text, question, scores.weights());
    let evidence = Evidence { item: passage.id.item(), line: passage.line_at(start), place: passage.place.clone() };
    Ok(Hit {
        id: graph.id(&Vertex::Node(passage.node))?,
        kind: lineage[0].kind.clone(),
        title: lineage.iter().rev().map(|node| node.title.as_str()).collect::<Vec<_>>().join(" > "),
        citation: graph.cite(&evidence)?,
        quote,
        via: reason(graph, question, scores, ranked)?,
        copies: Vec::new(),
    })
}

fn reason(graph: &Graph, question: &Question, scores: &WordScores, ranked: &Ranked) -> Result<String> {
    let mut reasons = Vec::new();
    if ranked.is_named {
        reasons.push("named in the question".to_owned());
    }
    let held = question.terms.iter().enumerate().filter(|(at, term)| term.is_word && scores.holds(*at, ranked.entry));
    let words: Vec<_> = held.map(|(_, term)| &question.text[term.range.clone()]).collect();
    if !words.is_empty() {
        reasons.push(format!("matches {}", words.join(", ")));
    }
    if let Some((from, tie)) = &ranked.reached {
        let path = |entry: Entry| graph.item(graph.snapshot().text().passage(entry).item());
        let from = &path(*from)?.path;
        reasons.push(match tie {
            Tie::Link => format!("linked from {from}"),
            Tie::Mention(name) => format!("{from} mentions \"{name}\""),
            Tie::Shared(name) => format!("shares \"{name}\" with {from}"),
        });
    }
    Ok(if reasons.is_empty() { "matches part of a word".to_owned() } else { reasons.join("; ") })
}
