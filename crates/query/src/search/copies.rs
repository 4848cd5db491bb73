//! Which passages are one hit: those of a file and its copy, its export as a PDF, or the mail that it came with.

use brain_base::Result;
use brain_index::{Entry, ItemId, keys};

use crate::Graph;

/// Passages that share a likeness are copies.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Likeness {
    /// One position in files with the same words. Files with no words at all are alike, but no copies.
    Position(i64, u32, Option<ItemId>),
    /// One row of files with the same rows, by its anchor.
    Row(i64, String),
    /// A converted document's passage without its layout, after the document's name if they are few.
    Letters(String),
}

/// Fewer letters than this are the same in unrelated documents too.
const TELLING_LETTERS: usize = 200;

pub(super) fn likenesses(graph: &Graph, entry: Entry) -> Result<Vec<Likeness>> {
    let index = graph.snapshot().text();
    let id = index.passage(entry);
    let item = graph.item(id.item())?;
    if let Some(row) = id.row() {
        return Ok(vec![Likeness::Row(item.fingerprint, graph.node(row)?.anchor.clone())]);
    }
    let wordless = (index.unit_length(entry) == 0).then_some(item.id);
    let mut likenesses = vec![Likeness::Position(item.fingerprint, id.position(), wordless)];
    if matches!(item.format.as_deref(), Some("pdf" | "word" | "slides" | "book" | "mail")) {
        let passage = graph.passage(entry)?;
        let mut letters: String =
            passage.text.chars().filter(|letter| letter.is_alphanumeric() || ".,%".contains(*letter)).collect();
        if letters.len() < TELLING_LETTERS {
            let lineage = graph.lineage(passage.node)?;
            let attachment = lineage.iter().find(|node| node.kind == "attachment");
            letters.extend(["/", keys::stem(attachment.map_or(&item.path, |node| &node.title))]);
        }
        likenesses.push(Likeness::Letters(letters));
    }
    Ok(likenesses)
}
