//! Markdown, reStructuredText and plain text.

use brain_base::LeftOut;
use brain_extract::Document;
use brain_extract::secrets::Syntax;

use super::plain_text;
use crate::keys;
use crate::sync::Content;
use crate::sync::read::Reader;

#[derive(Clone, Copy)]
pub enum Format {
    Markdown,
    Rst,
    Text,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        match keys::extension(path).as_str() {
            "md" | "markdown" | "mdx" | "qmd" | "skill" => Some(Self::Markdown),
            "rst" => Some(Self::Rst),
            "" if keys::file_name(path).starts_with('.') => None,
            "txt" | "text" | "" => Some(Self::Text),
            _ => None,
        }
    }
}

pub fn read(reader: &Reader, format: Format, path: &str, bytes: &[u8]) -> Result<Content, LeftOut> {
    let name = match format {
        Format::Markdown => "markdown",
        Format::Rst => "rst",
        Format::Text => "text",
    };
    Ok(Content::new(path, name, document(reader, format, bytes)?))
}

pub fn document(reader: &Reader, format: Format, bytes: &[u8]) -> Result<Document, LeftOut> {
    let text = plain_text(reader, bytes, Syntax::Prose)?;
    Ok(match format {
        Format::Markdown => brain_extract::markdown(text),
        Format::Rst | Format::Text => brain_extract::rst(text),
    })
}
