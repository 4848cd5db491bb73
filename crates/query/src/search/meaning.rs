//! What a model's vectors add to the ranking: passages with none of the question's words, and a weight on all.

use brain_index::{Entry, TextIndex};

use super::question::{Question, Term};
use super::words::WordScores;

/// Without a model it changes nothing.
#[derive(Default)]
pub(super) struct Nearness<'a> {
    /// By entry, from about 0 for an unrelated passage to 1. NaN for one with no vector.
    closeness: &'a [f32],
    best: f32,
    /// The entries that are found by meaning alone, in order.
    pub nearest: Vec<Entry>,
    /// The terms that a passage must all hold to be an exact match, if the question has such.
    exact: Vec<usize>,
    stretch: f32,
}

const NEAREST: usize = 50;
/// A passage that is less close than this, or further than `BAND` behind the closest, needs a word of the question.
const RELATED: f32 = 0.18;
const BAND: f32 = 0.2;
/// A passage this close answers the question, though it may hold few of its words.
const CLOSE: f32 = 0.35;
/// How far behind a passage with no vector and no fitting word is taken to be.
const USUAL_LAG: f32 = 0.3;
/// If the best words cover less of the question than this, meaning counts for more, up to `MOST_STRETCH` times.
const GOOD_COVERAGE: f32 = 0.5;
const MOST_STRETCH: f32 = 2.5;
/// A longer question may need several passages, so it says little that no one of them covers it.
const MOST_WORDS_OF_ONE_THING: usize = 4;
/// A question of so few words is a name or a term, and a passage that holds them all has it.
const MOST_WORDS_OF_A_NAME: usize = 2;

impl<'a> Nearness<'a> {
    pub fn new(index: &TextIndex, question: &Question, scores: &WordScores, closeness: &'a [f32]) -> Self {
        if closeness.is_empty() || question.needs_phrase {
            return Self::default();
        }
        let of = |entry: &Entry| closeness[*entry as usize];
        let known = || (0..index.end()).filter(|entry| !of(entry).is_nan() && scores.admits(*entry));
        let best = known().map(|entry| of(&entry)).fold(RELATED, f32::max);

        let words: Vec<_> = (0..question.terms.len()).filter(|at| question.terms[*at].is_word).collect();
        let ids: Vec<_> = words.iter().copied().filter(|at| is_id(question, &question.terms[*at])).collect();
        let is_short = words.len() <= MOST_WORDS_OF_A_NAME;
        // To a model, one invoice's number is much like another's.
        let floor = if is_short && !ids.is_empty() { f32::INFINITY } else { f32::max(RELATED, best - BAND) };
        let mut nearest: Vec<_> = known().filter(|entry| of(entry) >= floor).collect();
        if nearest.len() > NEAREST {
            let order = |a: &Entry, b: &Entry| {
                of(b).total_cmp(&of(a)).then_with(|| index.tiebreak(*a).cmp(&index.tiebreak(*b)))
            };
            nearest.select_nth_unstable_by(NEAREST, order);
            nearest.truncate(NEAREST);
            nearest.sort_unstable();
        }
        let fittest = scores.matching().iter().map(|entry| (scores.total(*entry), *entry));
        let fittest =
            fittest.max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| index.tiebreak(b.1).cmp(&index.tiebreak(a.1))));
        let coverage = fittest.map_or(0.0, |(_, entry)| scores.coverage(&[entry]));
        let most = if words.len() <= MOST_WORDS_OF_ONE_THING { MOST_STRETCH } else { 1.0 };
        let stretch = (GOOD_COVERAGE / coverage).clamp(1.0, most);
        Self { closeness, best, nearest, exact: if is_short { words } else { ids }, stretch }
    }

    /// How far a passage is behind the closest: zero or less. An exact match is never behind.
    pub fn lag(&self, scores: &WordScores, entry: Entry) -> f32 {
        let is_exact = || !self.exact.is_empty() && self.exact.iter().all(|term| scores.holds(*term, entry));
        self.stretch
            * match self.closeness.get(entry as usize) {
                None => 0.0,
                Some(_) if is_exact() => 0.0,
                Some(own) if own.is_nan() => USUAL_LAG * (scores.total(entry) - 1.0).min(0.0),
                Some(own) => own - self.best,
            }
    }

    pub fn is_near(&self, entry: Entry) -> bool {
        self.nearest.binary_search(&entry).is_ok()
    }

    pub fn answers(&self, entry: Entry) -> bool {
        self.is_near(entry) && self.closeness[entry as usize] >= CLOSE
    }

    /// What a passage loses for being one more of its document, which keeps `kept` of its words' score.
    pub fn repeat_cost(&self, kept: f32) -> f32 {
        self.stretch * BAND * (1.0 - kept)
    }
}

/// `INV-20931`, `B12x7`, `send_invoice` or `sendInvoice`, but no year or small number.
fn is_id(question: &Question, term: &Term) -> bool {
    let written = &question.text[term.range.clone()];
    let has_hump =
        written.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let follows_code = question.text[..term.range.start]
        .strip_suffix(['-', '#'])
        .is_some_and(|rest| !rest.ends_with(char::is_lowercase));
    (written.contains(char::is_numeric) && (written.len() > 4 || follows_code)) || written.contains('_') || has_hump
}
