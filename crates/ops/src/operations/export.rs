use std::io::Write;

use brain_base::Result;

use crate::Brain;

#[derive(Debug, Clone, clap::Args)]
pub struct Export {
    #[arg(long, value_enum, default_value_t)]
    pub format: ExportFormat,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub enum ExportFormat {
    /// graphify's graph.json, which is NetworkX's node-link format
    #[default]
    Graphify,
}

impl Export {
    /// Writes the whole graph, which no budget applies to, and returns the warnings.
    pub fn write(&self, brain: &Brain, output: &mut impl Write) -> Result<std::io::Result<Vec<String>>> {
        let answer = match self.format {
            ExportFormat::Graphify => brain.ask(brain_query::export)?,
        };
        let written = serde_json::to_writer(&mut *output, &answer.reply).map_err(Into::into);
        Ok(written.and_then(|()| writeln!(output)).map(|()| answer.warnings))
    }
}
