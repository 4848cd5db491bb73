use brain_base::Result;
use brain_sources::Secrets;
use serde::Serialize;

use crate::{Host, Page, Reply};

#[derive(Debug, Clone, Serialize)]
pub struct SecretSaved {
    pub item: String,
    /// The keychain or the file.
    pub place: String,
}

impl Host {
    /// Succeeds only once the secret has been read back.
    pub fn set_secret(&self, item: &str, value: &str) -> Result<SecretSaved> {
        Ok(SecretSaved { item: item.to_owned(), place: self.secrets().set(item, value)? })
    }

    pub fn secrets(&self) -> Secrets<'_> {
        Secrets::new(&self.machine)
    }
}

impl Reply for SecretSaved {
    fn write(&self, page: &mut Page) {
        page.good("Saved ").text(format_args!("{} in {}", self.item, self.place)).end();
    }
}
