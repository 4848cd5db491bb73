//! Files inside a document. Each is read as it would be alone, and one that cannot be read costs only itself.

use std::collections::BTreeMap;

use brain_base::LeftOut;
use brain_convert::limits::ATTACHMENT_DEPTH;
use brain_extract::secrets::Syntax;
use brain_extract::{Attachment, Document};
use rayon::prelude::*;

use super::{Kind, documents, notes, skipped, tables};
use crate::erase::{ERASED, Trace};
use crate::sync::read::Reader;

/// How many attachments a warning names. The text of each message names all of its own.
const MOST_NAMED: usize = 10;

pub struct Attached {
    pub place: Option<String>,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn add(reader: &Reader, holder: &mut Document, attached: Vec<Attached>, depth: usize) {
    let read = |file: Attached| (read(reader, &file, depth + 1), file.name, file.place);
    let (mut readable, mut left_out) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for (document, name, place) in attached.into_par_iter().map(read).collect::<Vec<_>>() {
        match document {
            Ok(document) => readable.push(Attachment { name, place, document }),
            Err(why) => {
                let name = place.map_or_else(|| name.clone(), |place| format!("{name} in {place}"));
                left_out.entry(why.reason().to_owned()).or_default().push(name);
            }
        }
    }
    holder.attach(readable);
    holder.warnings.extend(left_out.into_iter().map(|(reason, names)| warning(&names, &reason)));
}

fn read(reader: &Reader, file: &Attached, depth: usize) -> Result<Document, LeftOut> {
    if depth > ATTACHMENT_DEPTH {
        return Err(skipped(format!("attached more than {ATTACHMENT_DEPTH} files deep; save it beside them")));
    }
    if file.name.contains(ERASED) {
        return Err(skipped(Trace::NamedFor.to_string()));
    }
    match Kind::of(&file.name, file.bytes.len() as u64)? {
        Kind::Canvas(_) | Kind::Code => super::plain_text(reader, &file.bytes, Syntax::Prose).map(Document::plain),
        Kind::Note(format) => notes::document(reader, format, &file.bytes),
        Kind::Document(format) => documents::document(reader, format, &file.bytes, depth),
        Kind::Table => tables::document(reader, &file.name, &file.bytes, depth),
    }
}

fn warning(names: &[String], reason: &str) -> String {
    let named = names[..names.len().min(MOST_NAMED)].join(", ");
    match names.len() {
        1 => format!("the attachment {named} is left out: {reason}"),
        ..=MOST_NAMED => format!("the attachments {named} are left out: {reason}"),
        all => format!("the attachments {named} and {} more are left out: {reason}", all - MOST_NAMED),
    }
}
