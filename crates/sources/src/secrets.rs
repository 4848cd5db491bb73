//! Tokens and passwords: in the system's keychain, or in private files where there is none.

use std::path::{Path, PathBuf};

use brain_base::{Error, Result, hex};
use serde_json::Value;

use crate::stored::read_text;
use crate::{Machine, brainiphy};
use brain_base::process::tool;

const LONGEST: usize = 16 << 10;

/// Has no `Debug` or `Display`, so that it cannot slip into a message.
pub struct Secret(String);

pub struct Secrets<'a> {
    machine: &'a Machine,
}

enum Store {
    /// Through `security`, which made brainiphy's items and so may read them without asking.
    Keychain(PathBuf),
    /// Through `secret-tool`.
    SecretService(PathBuf),
    Files(PathBuf),
}

impl<'a> Secrets<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self { machine }
    }

    /// Saves a secret, reads it back, and says where it is.
    pub fn set(&self, item: &str, value: &str) -> Result<String> {
        check_item(item)?;
        let value = value.trim_start_matches('\u{feff}').trim();
        if value.is_empty() || value.len() > LONGEST || value.contains(char::is_control) {
            return Err(Error::failed(format!("a secret is one line of 1 to {LONGEST} bytes; nothing was saved"))
                .hint("paste the token alone"));
        }
        let store = self.stores().swap_remove(0);
        let saved = store.write(self.machine, item, value).and_then(|()| store.read(self.machine, item));
        let problem = match saved {
            Ok(Some(read)) if read == value => return Ok(store.describe(item)),
            Ok(_) => "it did not read back as it was given".to_owned(),
            Err(error) => error.message.replace(value, "[secret]").replace(&hex(value.as_bytes()), "[secret]"),
        };
        Err(Error::failed(format!("cannot save {item} in {}: {problem}", store.describe(item)))
            .hint("unlock the keychain, or set BRAIN_SECRETS_DIR to a private folder to keep secrets there"))
    }

    pub fn get(&self, item: &str) -> Result<Secret> {
        self.find(item)?.ok_or_else(|| {
            Error::failed(format!("the secret {item} is not set")).hint(format!("run `brain secret set {item}`"))
        })
    }

    /// A store that cannot be asked is an error only if no later one has the item.
    pub fn find(&self, item: &str) -> Result<Option<Secret>> {
        check_item(item)?;
        let mut failure = None;
        for store in self.stores() {
            match store.read(self.machine, item) {
                Ok(Some(value)) if !value.is_empty() => return Ok(Some(Secret(value))),
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// Reads no secret and runs nothing, so it cannot tell where there is a keychain.
    pub fn is_surely_unset(&self, item: &str) -> bool {
        self.stores().iter().all(|store| matches!(store, Store::Files(folder) if !folder.join(item).exists()))
    }

    /// Every folder in which a secret may lie as a file.
    pub(crate) fn folders(&self) -> [PathBuf; 2] {
        let own = self.machine.place("BRAIN_SECRETS_DIR").unwrap_or_else(|| self.machine.home.join("secrets"));
        [own, brainiphy::secrets_folder(self.machine)]
    }

    pub(crate) fn is_macos_keychain(&self) -> bool {
        matches!(self.system_store(), Some(Store::Keychain(_)))
    }

    /// In the order in which they are asked. The first takes new secrets.
    fn stores(&self) -> Vec<Store> {
        self.system_store().into_iter().chain(self.folders().map(Store::Files)).collect()
    }

    fn system_store(&self) -> Option<Store> {
        let machine = Some(self.machine).filter(|machine| machine.variable("BRAIN_SECRETS_DIR").is_none())?;
        let service = || machine.variable("DBUS_SESSION_BUS_ADDRESS").and_then(|_| machine.find("secret-tool"));
        machine.find("security").map(Store::Keychain).or_else(|| service().map(Store::SecretService))
    }
}

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub(crate) fn hide_in(&self, text: &str) -> String {
        text.replace(&self.0, "[secret]")
    }

    pub(crate) fn hide_in_json(&self, value: &mut Value) {
        match value {
            Value::String(text) if text.contains(&self.0) => *text = self.hide_in(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_in_json(field)),
            _ => {}
        }
    }
}

impl Store {
    fn read(&self, machine: &Machine, item: &str) -> Result<Option<String>> {
        const NO_SUCH_KEYCHAIN_ITEM: i32 = 44;
        let value = match self {
            Self::Keychain(program) => {
                let ended = tool(machine.command(program).args(["find-generic-password", "-s", item, "-w"]), b"")?;
                (ended.code != Some(NO_SUCH_KEYCHAIN_ITEM)).then(|| ended.output("security")).transpose()?
            }
            Self::SecretService(program) => {
                let ended = tool(machine.command(program).args(["lookup", "service", item]), b"")?;
                let is_absent = ended.code == Some(1) && brain_base::process::tail(&ended.stderr).is_empty();
                (!is_absent).then(|| ended.output("secret-tool")).transpose()?
            }
            Self::Files(folder) => {
                check_private(&folder.join(item))?;
                read_text(&folder.join(item))?
            }
        };
        Ok(value.map(|value| value.trim().to_owned()))
    }

    /// The value goes through standard input: any process can read another's arguments.
    fn write(&self, machine: &Machine, item: &str, value: &str) -> Result<()> {
        match self {
            Self::Keychain(program) => {
                let (user, value) = (machine.user().replace(['"', '\\'], ""), hex(value.as_bytes()));
                let order = format!("add-generic-password -U -a \"{user}\" -s {item} -X {value}\n");
                tool(machine.command(program).arg("-i"), order.as_bytes())?.output("security").map(drop)
            }
            Self::SecretService(program) => {
                let arguments = ["store", "--label", item, "service", item];
                tool(machine.command(program).args(arguments), value.as_bytes())?.output("secret-tool").map(drop)
            }
            Self::Files(folder) => write_private(folder, item, value),
        }
    }

    fn describe(&self, item: &str) -> String {
        match self {
            Self::Keychain(_) => "the macOS Keychain".to_owned(),
            Self::SecretService(_) => "the desktop's keyring".to_owned(),
            Self::Files(folder) => folder.join(item).display().to_string(),
        }
    }
}

pub(crate) fn write_private(folder: &Path, item: &str, value: &str) -> Result<()> {
    brain_base::files::write_private(&folder.join(item), value.as_bytes())
}

/// The message does not repeat the name, which may be a token given in its place.
pub(crate) fn check_item(item: &str) -> Result<()> {
    let is_plain = item.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c));
    if is_plain && item.starts_with(char::is_alphanumeric) && item.len() <= 200 {
        return Ok(());
    }
    Err(Error::usage(
        "a secret's name is up to 200 letters, digits, `-`, `_`, `.` and `@`, and starts with a letter or digit",
    )
    .hint("give the name here; the value is asked for, or read from standard input"))
}

#[cfg(unix)]
fn check_private(file: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    if std::fs::metadata(file).is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0) {
        let path = crate::names::quoted(&file.to_string_lossy());
        return Err(Error::failed(format!("other users can open {path}")).hint(format!("run `chmod 600 {path}`")));
    }
    Ok(())
}

/// A user's own folders are private by default there.
#[cfg(not(unix))]
fn check_private(_: &Path) -> Result<()> {
    Ok(())
}
