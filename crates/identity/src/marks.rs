//! Recognises one person in records and in prose. A mark is compared only for equality, so it can be kept as a hash.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::normalise::{self, is_in_address, is_role, phone_tail};
use crate::{Field, Record};

/// A name, an email address or a phone number, in a form that all its spellings share.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark {
    pub field: Field,
    pub value: String,
}

/// The marks of a record. Role mailboxes, and names of a single word, belong to too many others to be marks.
pub fn marks_of(record: &Record) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (field, value) in record.traits() {
        match field {
            Field::Email if !is_role(value) => marks.push(Mark { field, value: value.to_owned() }),
            Field::Phone => marks.push(phone_mark(value)),
            Field::Name => {
                let words: Vec<&str> = value.split(' ').collect();
                if let [first, .., last] = words[..] {
                    marks.extend([name_mark(words), name_mark(vec![first, last])]);
                }
            }
            _ => {}
        }
    }
    marks.sort_unstable();
    marks.dedup();
    marks
}

/// The places in a text that hold a mark that is `wanted`, by their start. They can overlap.
pub fn marks_in(text: &str, mut wanted: impl FnMut(&Mark) -> bool) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut offer = |range: Range<usize>, mark: Mark| {
        if wanted(&mark) {
            found.push(range);
        }
    };
    for run in runs(text, is_in_address) {
        if let Some(value) = normalise::email(&text[run.clone()]) {
            let end = run.start + text[run.clone()].trim_end_matches(['.', '\'', '-']).len();
            offer(run.start..end, Mark { field: Field::Email, value });
        }
    }
    let digits = runs(text, |letter| letter.is_ascii_digit());
    for (at, first) in digits.iter().enumerate() {
        for last in neighbours(text, &digits[at..], 7, " -./()\u{a0}") {
            if let Some(number) = normalise::phone(&text[first.start..last.end]) {
                offer(first.start..last.end, phone_mark(&number));
            }
        }
    }
    let mut words =
        runs(text, |letter| letter.is_alphanumeric() || matches!(letter, '\'' | '’' | '\u{300}'..='\u{36f}'));
    for word in &mut words {
        let written = &text[word.clone()];
        word.end = word.start + written.strip_suffix("'s").or(written.strip_suffix("’s")).unwrap_or(written).len();
    }
    let plain: Vec<String> = words.iter().map(|word| normalise::words(&text[word.clone()]).join(" ")).collect();
    for (at, first) in words.iter().enumerate() {
        for (count, last) in neighbours(text, &words[at..], 5, " ,.-_\u{a0}\t\r\n").enumerate() {
            let name: Vec<&str> = plain[at..=at + count].iter().flat_map(|word| word.split(' ')).collect();
            if name.len() > 1 {
                offer(first.start..last.end, name_mark(name));
            }
        }
    }
    found.sort_unstable_by_key(|range| (range.start, range.end));
    found
}

fn name_mark(mut words: Vec<&str>) -> Mark {
    words.sort_unstable();
    Mark { field: Field::Name, value: words.join(" ") }
}

fn phone_mark(number: &str) -> Mark {
    Mark { field: Field::Phone, value: phone_tail(number).to_owned() }
}

fn runs(text: &str, belongs: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let start = |run: &str| run.as_ptr().addr() - text.as_ptr().addr();
    text.split(|letter| !belongs(letter))
        .filter(|run| !run.is_empty())
        .map(|run| start(run)..start(run) + run.len())
        .collect()
}

/// The first run, and those after it that only a few `joiners` divide from it.
fn neighbours<'a>(
    text: &'a str,
    runs: &'a [Range<usize>],
    most: usize,
    joiners: &'a str,
) -> impl Iterator<Item = &'a Range<usize>> {
    let joined = runs.windows(2).take(most - 1).take_while(move |pair| {
        let between = &text[pair[0].end..pair[1].start];
        between.len() <= 3 && between.chars().all(|letter| joiners.contains(letter))
    });
    runs.first().into_iter().chain(joined.map(|pair| &pair[1]))
}
