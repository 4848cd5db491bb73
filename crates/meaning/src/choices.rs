//! The models that this user chose for one brain. They are kept in the user's data folder, so no clone or pull can
//! send a brain's text anywhere, and one person's choice costs their teammates nothing.

use std::path::PathBuf;

use brain_base::Result;
use brain_index::Location;
use brain_sources::{Connectors, Machine, stored};
use serde::{Deserialize, Serialize};

/// In place of a model's name, it switches that model off.
pub const OFF: &str = "none";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub embeddings: Option<EmbeddingModel>,
    /// The agent that extracts facts.
    pub extraction: Option<String>,
    /// The agent that answers in words.
    pub answers: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EmbeddingModel {
    pub name: String,
    /// Where its files are. Without one, the name is an agent's.
    pub folder: Option<PathBuf>,
}

impl Choices {
    pub fn of(machine: &Machine, location: &Location) -> Result<Self> {
        stored::load(&file(machine, location))
    }

    pub fn update(connectors: &Connectors, change: impl FnOnce(&mut Self)) -> Result<()> {
        stored::update(&file(connectors.machine(), connectors.location()), change)
    }
}

fn file(machine: &Machine, location: &Location) -> PathBuf {
    machine.home.join("models").join(format!("{}.json", location.key()))
}
