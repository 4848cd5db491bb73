//! A vector for each passage, and how close each is to a question.

mod embedder;
mod hub;
pub(crate) mod vectors;

use brain_base::{Cancellation, Error, Result};
use brain_encoder::packed::cosine;
use brain_index::facts::MODELS_FOLDER;
use brain_index::{Digest, Entry, Event, Observer, Snapshot};
use embedder::Role;
pub use embedder::{Embedder, Loaded};
use rustc_hash::{FxHashMap, FxHashSet};
use vectors::{Header, Vectors};

use crate::Shelf;
use crate::shelf::pending;

/// A question's vector.
pub struct Sense {
    embedder: Embedder,
    vector: Vec<u8>,
    /// A server's vector of the first of [`UNRELATED`], as it is now.
    probe: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Closeness {
    /// By entry: about 0 for an unrelated passage and 1 for the same text, with any model. NaN for one with no vector.
    pub by_entry: Vec<f32>,
    /// How many passages have no vector yet.
    pub waiting: usize,
}

/// Some models give any two texts a cosine of 0.7. These measure that, and show when a server has swapped its model.
const UNRELATED: [&str; 4] = [
    "The river froze early that winter.",
    "Payment is due within thirty days of the invoice.",
    "A hash table finds a value by its key.",
    "She played the second violin in a quartet.",
];
/// So many passages are stored at a time, which is all that an interruption loses.
const BATCH: usize = 32;

impl Embedder {
    /// Embeds the passages that have no vector from this model, and counts them in `done`.
    pub fn catch_up(
        &self,
        shelf: &Shelf,
        snapshot: &Snapshot,
        observer: &dyn Observer,
        done: &mut usize,
    ) -> Result<()> {
        let vectors = Vectors::prepare(&self.file(snapshot), self.header()?)?;
        let mut held = FxHashSet::default();
        vectors.scan(|digest, _| _ = held.insert(digest))?;
        let pending = pending(snapshot, held.clone());
        if pending.len() > BATCH {
            observer.notice(Event::Starting(&format!(
                "Embedding {} passages. Search works meanwhile, and a stopped sync goes on where it was.",
                pending.len()
            )));
            observer.notice(Event::Reading(pending.len()));
        }
        for batch in pending.chunks(BATCH).take_while(|_| !Cancellation::current().is_requested()) {
            self.add(shelf, &vectors, snapshot, batch, observer)?;
            *done += batch.len();
        }
        // Each search reads the whole file.
        if held.len() > 1000 + 2 * snapshot.text().passage_count() as usize {
            vectors::retain(&self.file(snapshot), &snapshot.text().digests().into_iter().collect())?;
        }
        Ok(())
    }

    /// How many passages have no vector from this model.
    pub fn waiting(&self, snapshot: &Snapshot) -> Result<usize> {
        let mut held = FxHashSet::default();
        Vectors::open(&self.file(snapshot))?
            .map(|vectors| vectors.scan(|digest, _| _ = held.insert(digest)))
            .transpose()?;
        Ok(pending(snapshot, held).len())
    }

    pub fn sense(self, question: &str) -> Result<Sense> {
        let mut texts = vec![(Role::Question, question)];
        texts.extend(self.is_server().then_some((Role::Passage, UNRELATED[0])));
        let mut vectors = self.embed(&texts)?.into_iter();
        Ok(Sense { vector: vectors.next().unwrap_or_default(), probe: vectors.next(), embedder: self })
    }

    fn add(
        &self,
        _: &Shelf,
        to: &Vectors,
        snapshot: &Snapshot,
        batch: &[(Entry, Digest)],
        observer: &dyn Observer,
    ) -> Result<()> {
        snapshot.erasures()?;
        let excerpts = batch.iter().map(|(entry, _)| snapshot.excerpt(*entry)).collect::<Result<Vec<_>>>()?;
        let texts: Vec<_> = excerpts.iter().map(|it| format!("{}\n{}", it.heading, it.passage.text)).collect();
        let vectors = self.embed(&Vec::from_iter(
            texts.iter().map(|text| (Role::Passage, text.trim().trim_start_matches(['#', ' ']))),
        ))?;
        to.append(batch.iter().map(|(_, digest)| *digest).zip(vectors))?;
        for excerpt in excerpts {
            observer.notice(Event::Read(&snapshot.item(excerpt.passage.id.item())?.path));
        }
        Ok(())
    }

    fn header(&self) -> Result<Header> {
        let texts = [Role::Passage, Role::Question].map(|role| UNRELATED.map(|text| (role, text)));
        let mut passages = self.embed(texts.as_flattened())?;
        let questions = passages.split_off(UNRELATED.len());
        let others = |(at, question): (usize, &Vec<u8>)| -> f32 {
            (1..passages.len()).map(|step| cosine(question, &passages[(at + step) % passages.len()])).sum()
        };
        let baseline =
            questions.iter().enumerate().map(others).sum::<f32>() / (UNRELATED.len() * (UNRELATED.len() - 1)) as f32;
        if !(-1.0..0.99).contains(&baseline) {
            return Err(
                Error::failed("it gives unrelated texts the same vector").hint("choose a model made for embeddings")
            );
        }
        Ok(Header { baseline, probe: passages.swap_remove(0) })
    }

    fn file(&self, snapshot: &Snapshot) -> std::path::PathBuf {
        snapshot.state().join(MODELS_FOLDER).join(vectors::name(self.identity()))
    }
}

impl Sense {
    /// A few passages that lack a vector get one now, so that an edit needs no sync to be found.
    pub fn closeness(&self, snapshot: &Snapshot) -> Result<Closeness> {
        let unready = |why: &str| Error::failed(why).hint("run `brain sync`");
        let vectors = Vectors::open(&self.embedder.file(snapshot))?
            .ok_or_else(|| unready("no passage has a vector from it yet"))?;
        if self.probe.as_ref().is_some_and(|probe| !vectors.header.agrees_with(probe)) {
            return Err(unready("the server now has another model under that name"));
        }
        let closeness = self.measure(&vectors, snapshot)?;
        if !(1..=BATCH).contains(&closeness.waiting) {
            return Ok(closeness);
        }
        let Some(shelf) = Shelf::try_take(snapshot.state())? else { return Ok(closeness) };
        let lacking = (0..).zip(snapshot.text().digests()).zip(closeness.by_entry);
        let lacking: Vec<_> =
            lacking.filter(|((_, digest), it)| *digest != 0 && it.is_nan()).map(|(one, _)| one).collect();
        let vectors = Vectors::prepare(&self.embedder.file(snapshot), vectors.header)?;
        self.embedder.add(&shelf, &vectors, snapshot, &lacking, &())?;
        self.measure(&vectors, snapshot)
    }

    fn measure(&self, vectors: &Vectors, snapshot: &Snapshot) -> Result<Closeness> {
        let (digests, baseline) = (snapshot.text().digests(), vectors.header.baseline);
        let mut known = FxHashMap::with_capacity_and_hasher(vectors.count()?, Default::default());
        vectors.scan(|digest, vector| {
            _ = known.insert(digest, (cosine(&self.vector, vector) - baseline) / (1.0 - baseline))
        })?;
        let by_entry: Vec<_> = digests.iter().map(|digest| known.get(digest).copied().unwrap_or(f32::NAN)).collect();
        let waiting = digests.iter().zip(&by_entry).filter(|(digest, it)| **digest != 0 && it.is_nan()).count();
        Ok(Closeness { by_entry, waiting })
    }
}
