//! Which operations are tools. Agents pay for this list in every conversation, so it is kept under 16 kB.

use brain_base::{Error, Result};
use brain_ops::operations::{Affected, Changes, Explain, Path, Read, Schema, Search, Sql, Status};
use brain_ops::{Audience, Brain, Format, Operation};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const TOOLS: &[Tool] = &[
    Tool::of::<Search>(
        "search",
        "Find the passages that answer a question, each quoted with its place and why it was found. Ask in plain \
         words: it follows links and names, so an answer that spans two files returns both.",
    ),
    Tool::of::<Read>("read", "The text of a file, section or symbol. Code over the budget comes as an outline.")
        .with_budget(4000),
    Tool::of::<Explain>(
        "explain",
        "The card of a file, section, tag or name: what it is, where it comes from, and what leads to and from it. \
         For a symbol: signature, callers, callees, implementations, tests, documents and commits. \
         For a person or company: all their rows, the documents that name them, and where sources disagree.",
    ),
    Tool::of::<Affected>(
        "affected",
        "What breaks if a symbol, file or git diff changes: dependents nearest first, tests to run, documents to check.",
    ),
    Tool::of::<Path>(
        "path",
        "The shortest chain of links and mentions between two things, with evidence for each step.",
    ),
    Tool::of::<Changes>(
        "changes",
        "What changed since a moment: files added, edited, moved and removed, their sections, and rows field by field.",
    ),
    Tool::of::<Schema>(
        "schema",
        "The tables made from spreadsheets and apps: columns, types, sample values and references. Read it before `sql`.",
    )
    .with_budget(4000),
    Tool::of::<Sql>(
        "sql",
        "One read-only SQLite query over those tables. Use it for any total, count or complete list: search only \
         quotes a few rows. Rows about one person or company share their `_entity`, in any table.",
    ),
    Tool::of::<Status>("status", "What the brain holds, which files it left out and why, and whether it is current."),
];

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// In tokens, for a call that gives none.
    budget: usize,
    schema: fn() -> JsonObject,
    run: fn(&Brain, JsonObject, usize) -> Result<String>,
}

impl Tool {
    const fn of<O: Operation + DeserializeOwned + JsonSchema>(name: &'static str, description: &'static str) -> Self {
        Self { name, description, budget: 2000, schema: schema::<O>, run: run::<O> }
    }

    const fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let mut schema = (self.schema)();
        let budget =
            json!({"type": "integer", "description": format!("Most tokens to reply (default {})", self.budget)});
        schema.entry("properties").or_insert_with(|| json!({}))["budget"] = budget;
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }

    pub fn call(&self, brain: &Brain, mut arguments: JsonObject) -> Result<String> {
        arguments.retain(|_, value| !value.is_null());
        let budget = arguments.remove("budget").map_or(Some(self.budget), |budget| budget.as_u64()?.try_into().ok());
        let budget = budget.ok_or_else(|| Error::usage("`budget` must be a whole number of tokens"))?;
        (self.run)(brain, arguments, budget)
    }
}

fn run<O: Operation + DeserializeOwned>(brain: &Brain, arguments: JsonObject, budget: usize) -> Result<String> {
    let operation: O = serde_json::from_value(Value::Object(arguments)).map_err(|error| {
        Error::usage(format!("the arguments do not fit: {error}")).hint("correct them by this tool's input schema")
    })?;
    let rendered = operation.run(brain)?.render(Format::Text(Audience::Agent), budget)?;
    Ok(rendered.remarks + &rendered.body)
}

/// The schema without what tells a model nothing: titles, number formats, and that an optional value may be null.
fn schema<O: JsonSchema>() -> JsonObject {
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<O>().as_object().cloned().unwrap_or_default();
    schema.retain(|key, _| matches!(key.as_str(), "type" | "properties" | "required"));
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter();
    for property in properties.flat_map(|properties| properties.values_mut()).filter_map(Value::as_object_mut) {
        property.retain(|key, _| !matches!(key.as_str(), "format" | "minimum" | "default"));
        if let Some(kind) = property.get("type").and_then(|kinds| kinds.get(0)).cloned() {
            property.insert("type".into(), kind);
        }
    }
    schema
}
