//! Markdown, reStructuredText and plain text.

use brain_base::LeftOut;
use brain_extract::secrets::Syntax;

use super::plain_text;
use crate::keys;
use crate::sync::Content;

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

pub fn read(format: Format, path: &str, bytes: &[u8]) -> Result<Content, LeftOut> {
    let text = plain_text(bytes, Syntax::Prose)?;
    Ok(match format {
        Format::Markdown => Content::new(path, "markdown", brain_extract::markdown(text)),
        Format::Rst => Content::new(path, "rst", brain_extract::rst(text)),
        Format::Text => Content::new(path, "text", brain_extract::rst(text)),
    })
}
