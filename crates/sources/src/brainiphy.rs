//! What brainiphy left on a machine and in a folder. Its scripts are read as text, never imported.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use brain_base::{Error, Result};
use jiff::Timestamp;
use regex::Regex;
use serde_json::Value;

use crate::stored::read_text;
use crate::{Machine, brains, names};
use brain_base::process;

/// The objects that its GoHighLevel script pulls as generated.
const GOHIGHLEVEL_OBJECTS: [&str; 10] = [
    "location",
    "custom-fields",
    "tags",
    "users",
    "contacts",
    "pipelines",
    "opportunities",
    "conversations",
    "calendars",
    "forms",
];
const BLANK: &str = "REPLACE_ME";
const STRING: &str = r#"(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"#;

/// The text of a `sync.py`.
pub struct Script<'a>(pub &'a str);

impl Script<'_> {
    pub fn needs_its_package(&self) -> bool {
        let imports = |line: &str| line.starts_with("from brainiphy_cli") || line.starts_with("import brainiphy_cli");
        self.0.lines().map(str::trim_start).any(imports)
    }

    /// The value of a line `NAME = "text"`, perhaps wrapped in `Path(...)`.
    pub fn constant(&self, name: &str) -> Option<String> {
        static PLAIN: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"^(?:Path\()?({STRING})(?:\)(?:\.expanduser\(\))?)?\s*(?:#.*)?$")));
        let (_, value) = self.assignments().filter(|(found, _)| *found == name).last()?;
        PLAIN.captures(value).map(|found| unquote(&found[1]))
    }

    pub fn secret_item(&self) -> Option<String> {
        self.constant("SECRET_ITEM").filter(|item| !item.starts_with(BLANK))
    }

    /// The first constant that is still to be filled in.
    pub fn blank(&self) -> Option<&str> {
        self.assignments()
            .find(|(_, value)| value.trim_start_matches(['"', '\'']).starts_with(BLANK))
            .map(|(name, _)| name)
    }

    /// The folder and the exclusions of a generated mirror.
    pub fn mirror(&self) -> Option<(String, Vec<String>)> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{STRING}|#.*|[\])]")));
        let folder = self.constant("MIRROR_SOURCE")?;
        let list = self.0.split_once("\nEXCLUDES").and_then(|(_, rest)| rest.split_once('=')).map_or("", |cut| cut.1);
        let tokens = TOKEN.find_iter(list).map(|token| token.as_str()).take_while(|token| !matches!(*token, "]" | ")"));
        Some((folder, tokens.filter(|token| !token.starts_with('#')).map(unquote).collect()))
    }

    /// The variables of a generated GoHighLevel script. One with objects of the user's own stays a script.
    pub fn gohighlevel(&self) -> Option<Vec<(String, String)>> {
        static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(Collector|HttpClient)\(\s*({STRING})")));
        self.constant("SOURCE_SYSTEM").filter(|system| system == "gohighlevel")?;
        let mut variables =
            vec![("LOCATION_ID".to_owned(), self.constant("LOCATION_ID").filter(|id| !id.starts_with(BLANK))?)];
        for call in CALL.captures_iter(self.0) {
            match (&call[1], unquote(&call[2])) {
                ("HttpClient", url) => variables.push(("BASE_URL".to_owned(), url)),
                (_, object) if GOHIGHLEVEL_OBJECTS.contains(&object.as_str()) => {}
                _ => return None,
            }
        }
        Some(variables)
    }

    fn assignments(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_constant = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let pairs = self.0.lines().filter_map(|line| line.split_once('='));
        let pairs = pairs.map(|(name, value)| (name.split(':').next().unwrap_or(name).trim_end(), value.trim()));
        pairs.filter(move |(name, _)| !name.is_empty() && is_constant(name))
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

/// A Python string literal's value.
fn unquote(literal: &str) -> String {
    let (mut value, mut rest) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(c) = rest.next() {
        if c != '\\' {
            value.push(c);
            continue;
        }
        match rest.next() {
            Some(kind @ ('x' | 'u' | 'U')) => {
                let digits: String = rest
                    .by_ref()
                    .take(if kind == 'x' {
                        2
                    } else if kind == 'u' {
                        4
                    } else {
                        8
                    })
                    .collect();
                value.extend(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32));
            }
            Some('t') => value.push('\t'),
            Some('n') => value.push('\n'),
            Some(escaped @ ('\\' | '"' | '\'')) => value.push(escaped),
            other => value.extend(['\\'].into_iter().chain(other)),
        }
    }
    value
}

/// Whether it scaffolded this folder.
pub fn made(root: &Path) -> bool {
    read_text(&root.join(".graphifyignore"))
        .ok()
        .flatten()
        .is_some_and(|rules| rules.lines().any(|rule| rule.trim() == "connectors/"))
}

/// The item that holds a connector's secret when its script names none.
pub fn secret_item(root: &Path, connector: &str) -> String {
    let namespace = json_text(&root.join("connectors/identity.json"), "namespace");
    format!("graphify-{}-{connector}", namespace.unwrap_or_else(|| names::folder_slug(root)))
}

/// When it last ran a connector to the end. A time with no zone does not parse, and the connector is due.
pub fn last_run(root: &Path, connector: &str) -> Option<Timestamp> {
    json_text(&root.join(format!("connectors/state/{connector}.json")), "last_run")?.parse().ok()
}

fn json_text(file: &Path, key: &str) -> Option<String> {
    let json: Value = serde_json::from_str(&read_text(file).ok()??).ok()?;
    json[key].as_str().map(str::to_owned)
}

pub fn secrets_folder(machine: &Machine) -> PathBuf {
    machine.place("BRAINIPHY_SECRETS_DIR").unwrap_or_else(|| machine.config().join("brainiphy/secrets"))
}

pub fn brains(machine: &Machine) -> Result<Vec<PathBuf>> {
    let file =
        machine.place("BRAINIPHY_HOME").unwrap_or_else(|| machine.config().join("brainiphy")).join("brains.yaml");
    let Some(text) = read_text(&file)? else { return Ok(Vec::new()) };
    let list = crate::registry::parse_yaml(&text, &file.to_string_lossy())?;
    let entries = list["brains"].as_array().into_iter().flatten();
    let paths = entries.filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
    Ok(paths.map(|path| brains::canonical(&machine.resolve(&machine.user_home(), path))).collect())
}

/// A Python that can import `brainiphy_cli`: the one behind brainiphy's own command, a tool installer's, or any other.
pub fn python(machine: &Machine) -> Result<PathBuf> {
    let behind_command =
        machine.programs("brain").filter_map(|program| crate::poll::shebang(&program)?.into_iter().next());
    let installers = [".local/share/pipx/venvs", ".local/pipx/venvs", ".local/share/uv/tools"];
    let installed =
        (installers.iter().flat_map(|folder| machine.user_home().join(folder).read_dir()).flatten().flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("brainiphy"))
            .map(|entry| entry.path().join("bin/python"));
    let mut on_path = Vec::new();
    for name in ["python3".to_owned(), "python".to_owned()].into_iter().chain((9..20).map(|n| format!("python3.{n}"))) {
        on_path.extend(machine.programs(&name));
    }
    let has_package = |python: &PathBuf| {
        let mut command = machine.command(python);
        command.args(["-c", "import brainiphy_cli"]).current_dir("/");
        process::tool(&mut command, b"").is_ok_and(|ended| ended.failure.is_none())
    };
    let behind_command = behind_command.filter(|program| program.contains("python")).map(PathBuf::from);
    behind_command.chain(installed).chain(on_path).find(has_package).ok_or_else(|| {
        Error::failed("its script imports brainiphy_cli, and no Python on this machine has that package")
            .hint("install brainiphy with pip or pipx, or put the Python that has it on the PATH")
    })
}
