//! One web page or file. It is kept as a file beside the index, and read like any other of its kind.

use std::path::{Path, PathBuf};

use brain_base::{Context, Error, Result, files};
use brain_rest::{fetch, web_address};
use url::Url;

use super::{Poll, Pulled};
use crate::stored::create_private;

pub const PAGE_FOLDER: &str = "page";

/// Media types that say more than the address does: a login page is HTML whatever was asked for.
const EXTENSIONS: [(&str, &str); 12] = [
    ("text/html", "html"),
    ("application/xhtml+xml", "html"),
    ("text/markdown", "md"),
    ("text/csv", "csv"),
    ("text/tab-separated-values", "tsv"),
    ("text/calendar", "ics"),
    ("application/json", "json"),
    ("application/pdf", "pdf"),
    ("application/msword", "doc"),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"),
    ("application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"),
];

pub struct Page {
    pub url: Url,
}

impl Page {
    pub fn new(url: &str) -> Result<Self> {
        web_address(url).map(|url| Self { url })
    }

    pub fn pull(&self, poll: &Poll) -> Result<Pulled> {
        poll.check_streams([])?;
        let fetched = fetch(self.url.as_str())?;
        if fetched.bytes.is_empty() {
            return Err(Error::failed(format!("{} answered with nothing", self.url)).hint("check it in a browser"));
        }
        let folder = poll.folder.join(PAGE_FOLDER);
        let file = folder.join(self.file_name(fetched.content_type.as_deref().unwrap_or_default()));
        let is_same = std::fs::read(&file).is_ok_and(|bytes| bytes == fetched.bytes);
        if !is_same {
            create_private(&folder)?;
            files::write_atomically(&file, &fetched.bytes)?;
        }
        for other in folder.read_dir()?.flatten().map(|entry| entry.path()).filter(|other| *other != file) {
            std::fs::remove_file(&other).context(|| format!("cannot delete {}", other.display()))?;
        }
        let summary =
            format!("{} bytes from {}{}", fetched.bytes.len(), fetched.url, if is_same { ", as before" } else { "" });
        Ok(Pulled { streams: Vec::new(), summary: Some(summary) })
    }

    /// The last step of its path, or its host, with the extension that tells how to read it.
    fn file_name(&self, content_type: &str) -> PathBuf {
        let last = self.url.path_segments().into_iter().flatten().rfind(|step| !step.is_empty());
        let last = last.map(|step| percent_encoding::percent_decode_str(step).decode_utf8_lossy().into_owned());
        let name = last.unwrap_or_else(|| self.url.host_str().unwrap_or_default().replace('.', "-"));
        let name: String = name.chars().map(|c| if c.is_alphanumeric() || c == '.' { c } else { '-' }).collect();
        let name =
            Path::new(Some(name.trim_matches('.')).filter(|name| (1..=120).contains(&name.len())).unwrap_or("page"));
        let media_type = content_type.split(';').next().unwrap_or_default().trim();
        match EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(media_type)) {
            Some((_, extension)) => name.with_extension(extension),
            None => name.to_owned(),
        }
    }
}
