//! Where documents speak of code, by its path or by its name.
//!
//! Nothing is stored for this. The text index finds the passages that hold a word, and the passage decides: a name
//! counts if it is written as code is, and only one symbol can be meant.

use std::collections::BTreeSet;

use brain_base::Result;
use brain_index::code::CODE;
use brain_index::{Entry, Field, Mark, NodeId, Passage, keys};
use brain_words::for_each_term;
use rustc_hash::FxHashSet;

use super::names::prefer;
use super::symbols::{Symbol, Symbols};
use crate::Evidence;

pub struct Mention {
    pub symbol: Symbol,
    /// The document or section.
    pub within: NodeId,
    pub evidence: Evidence,
}

impl Symbols<'_> {
    /// The mentions of any of these symbols and files.
    pub fn mentions_of(&self, symbols: &[Symbol]) -> Result<Vec<Mention>> {
        let names: FxHashSet<_> =
            symbols.iter().map(|it| if it.is_file() { keys::stem(it.path()) } else { it.name() }).collect();
        let ids: FxHashSet<_> = symbols.iter().map(|symbol| symbol.id).collect();
        let text = self.snapshot.text();
        let code = text.marked(Mark::Kind(CODE), usize::MAX)?;
        let mut entries = BTreeSet::new();
        for name in &names {
            entries.extend(self.entries_holding(name)?.into_iter().filter(|entry| code.binary_search(entry).is_err()));
        }
        let mut mentions = Vec::new();
        for entry in entries {
            let passage = self.snapshot.passage(text.passage(entry))?;
            let found = self.mentions(&passage, |written| names.iter().any(|name| written.contains(name)))?;
            mentions.extend(found.into_iter().filter(|mention| ids.contains(&mention.symbol.id)));
        }
        Ok(mentions)
    }

    /// The entries that may hold a name.
    pub fn entries_holding(&self, name: &str) -> Result<Vec<Entry>> {
        let mut terms = Vec::new();
        for_each_term(name, |term| terms.push(term.text.to_owned()));
        let Some(longest) = terms.iter().max_by_key(|term| term.len()) else { return Ok(Vec::new()) };
        Ok(self.snapshot.text().postings(Field::Text, longest)?.into_iter().map(|(entry, _)| entry).collect())
    }

    /// A test's data and the notes of a vendored library are not about this project's code.
    pub fn is_documentation(&self, passage: &Passage) -> Result<bool> {
        const ELSEWHERE: [&str; 6] = ["tests", "testdata", "fixtures", "__fixtures__", "vendor", "third_party"];
        let path = self.path(passage.id.item())?;
        Ok(!keys::folder(&path).split('/').any(|folder| ELSEWHERE.contains(&folder)))
    }

    /// The code that a passage mentions, of the words that are wanted.
    pub fn mentions(&self, passage: &Passage, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Mention>> {
        let (mut mentions, is_documentation) = (Vec::new(), self.is_documentation(passage)?);
        for word in code_words(&passage.text).filter(|word| is_documentation && is_wanted(word.text)) {
            if let Some(symbol) = self.meaning(&word, passage)? {
                let (item, line) = (passage.id.item(), passage.line_at(word.offset));
                let evidence = Evidence { item, line, place: passage.place.clone() };
                mentions.push(Mention { symbol, within: passage.node, evidence });
            }
        }
        Ok(mentions)
    }

    fn meaning(&self, word: &CodeWord, passage: &Passage) -> Result<Option<Symbol>> {
        let (path, within) = word.text.split_once([':', '#']).unwrap_or((word.text, ""));
        if brain_code::classify(path).is_some() {
            let from = self.path(passage.id.item())?;
            let beside = keys::join(&from, path).map(|path| self.at(&path, "")).transpose()?.flatten();
            if let Some(file) = beside.map_or_else(|| self.files_ending(path).map(only), |file| Ok(Some(file)))? {
                // A line number is left aside: the code has probably moved since it was written.
                let name = within.trim_start_matches(':').split(':').next().unwrap_or_default();
                let is_line = name.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
                let named = if is_line { None } else { only(self.named(&format!("{}#{name}", file.path()))?) };
                return Ok(Some(named.unwrap_or(file)));
            }
        }
        let mut found = self.named(word.text)?;
        found.retain(|symbol| symbol.name() == word.last_step() && !symbol.is_local());
        prefer(&mut found, Symbol::is_own_source);
        // A type that is written alone is the one that stands alone.
        prefer(&mut found, |symbol| symbol.title == word.text && word.text.starts_with(char::is_uppercase));
        if found.len() > 1 || word.is_plain {
            let is_placed = |symbol: &Symbol| {
                let owner = symbol.title.rsplit('.').nth(1);
                let is_named = |word: CodeWord| word.text.split(['.', ':']).any(|step| Some(step) == owner);
                passage.text.contains(keys::file_name(symbol.path())) || code_words(&passage.text).any(is_named)
            };
            found.retain(is_placed);
        }
        Ok(only(found))
    }
}

fn only(mut symbols: Vec<Symbol>) -> Option<Symbol> {
    symbols.pop().filter(|_| symbols.is_empty())
}

pub struct CodeWord<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// One word in backticks, such as `sync` or `PATH`, which could as well be a command or a value.
    pub is_plain: bool,
}

impl CodeWord<'_> {
    pub fn last_step(&self) -> &str {
        self.text.rsplit(['.', ':', '#']).next().unwrap_or_default()
    }
}

/// The words of a text that are written as paths and identifiers are, and not as prose is.
pub fn code_words(text: &str) -> impl Iterator<Item = CodeWord<'_>> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && !"_$./:#-".contains(c));
    runs.filter_map(move |run| {
        let word = run.trim_end_matches(['.', ':', '-', '/', '#']).trim_start_matches([':', '#', '-']);
        let offset = word.as_ptr() as usize - text.as_ptr() as usize;
        let (before, after) = (&text[..offset], &text[offset + word.len()..]);
        let is_quoted = before.trim_end_matches('~').ends_with('`') && after.starts_with(['`', '(', '<']);
        let has_hump = word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        let is_compound = has_hump || word.trim_matches('_').contains(['_', '.', ':', '#']);
        let is_call = after.starts_with("()") || is_quoted && after.starts_with('(');
        let is_type = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let is_plain = !is_compound && !is_call && !is_type;
        let is_code =
            (is_quoted || is_compound || is_call) && word.contains(char::is_alphabetic) && !word.contains("://");
        is_code.then_some(CodeWord { text: word, offset, is_plain })
    })
}
