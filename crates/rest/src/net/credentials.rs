//! The only code that sees a secret. It adds secrets to a request as it leaves, and takes them out of what comes back.

use std::collections::BTreeMap;

use base64::Engine;
use brain_base::{Error, Result};
use percent_encoding::utf8_percent_encode;
use serde_json::Value;
use ureq::http::HeaderMap;
use url::Url;

use super::{Reply, Request, is_loopback, set_header};
use crate::Definition;
use crate::template::{RESERVED, Scope};

const HIDDEN: &str = "[secret]";
/// A shorter secret would be met by chance in records, and hiding it would damage them.
const SHORTEST_HIDDEN: usize = 6;

pub(super) struct Credentials {
    headers: HeaderMap,
    query: Vec<(String, String)>,
    /// Each way in which a secret is sent, and so may come back.
    spellings: Vec<String>,
}

impl Credentials {
    pub fn new(definition: &Definition, secrets: &BTreeMap<String, String>) -> Result<Self> {
        let (auth, base) = (&definition.file.auth, definition.base_url()?);
        let (mut names, mut spellings) = (definition.names.clone(), Vec::new());
        for (placeholder, item) in definition.secret_holes() {
            let secret = secrets.get(item).map(|secret| secret.trim()).filter(|secret| !secret.is_empty());
            let secret = secret.ok_or_else(|| {
                Error::failed(format!("the secret {item} is not set")).hint(format!("run `brain secret set {item}`"))
            })?;
            names[placeholder] = secret.into();
            let as_form = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            spellings.extend([secret.to_owned(), utf8_percent_encode(secret, RESERVED).to_string(), as_form]);
        }
        if !spellings.is_empty() && base.scheme() == "http" && !is_loopback(&base) && !auth.allow_http {
            let hint = "use https in BASE_URL or, on a network that you trust, write allow_http = true under [auth]";
            return Err(Error::failed("the secret would travel unencrypted").hint(hint));
        }
        let (scope, mut headers) = (Scope::new(&names), HeaderMap::new());
        if let Some(token) = &auth.bearer {
            set_header(&mut headers, "Authorization", &format!("Bearer {}", scope.text(token)?))?;
        }
        if let Some((user, password)) = &auth.basic {
            let pair = format!("{}:{}", scope.text(user)?, scope.text(password)?);
            let encoded = base64::engine::general_purpose::STANDARD.encode(pair);
            set_header(&mut headers, "Authorization", &format!("Basic {encoded}"))?;
            spellings.push(encoded);
        }
        for (name, value) in &auth.headers {
            set_header(&mut headers, name, &scope.text(value)?)?;
        }
        let query = auth.query.iter().map(|(name, value)| Ok((name.clone(), scope.text(value)?)));
        spellings.retain(|spelling| spelling.len() >= SHORTEST_HIDDEN);
        spellings.dedup();
        Ok(Self { headers, query: query.collect::<Result<_>>()?, spellings })
    }

    pub fn sign(&self, request: &Request) -> Request {
        let mut signed = request.clone();
        signed.headers.extend(self.headers.clone());
        if !self.query.is_empty() {
            // A next-page link repeats the parameter, with its value hidden.
            let others = request.url.query_pairs().filter(|(name, _)| self.query.iter().all(|own| own.0 != *name));
            signed.url.query_pairs_mut().clear().extend_pairs(others).extend_pairs(&self.query);
        }
        signed
    }

    /// Parses the body, and leaves no secret in any part of the reply. `asked` is the address before it was signed.
    pub fn open(&self, mut reply: Reply, asked: &Url) -> Reply {
        reply.url = asked.clone();
        reply.json =
            serde_json::from_slice(reply.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&reply.bytes)).ok();
        match &mut reply.json {
            Some(json) => {
                reply.bytes = Vec::new();
                self.hide_in(json);
            }
            None => reply.bytes = self.hidden(reply.text()).into_bytes(),
        }
        for value in reply.headers.values_mut() {
            let hidden = value.to_str().ok().filter(|text| self.is_in(text)).map(|text| self.hidden(text.to_owned()));
            if let Some(hidden) = hidden.and_then(|hidden| hidden.parse().ok()) {
                *value = hidden;
            }
        }
        reply
    }

    pub fn hidden(&self, text: String) -> String {
        self.spellings.iter().fold(text, |text, spelling| text.replace(spelling, HIDDEN))
    }

    fn is_in(&self, text: &str) -> bool {
        self.spellings.iter().any(|spelling| text.len() >= spelling.len() && text.contains(spelling))
    }

    fn hide_in(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.is_in(text) => *text = self.hidden(std::mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(members) => {
                if members.keys().any(|key| self.is_in(key)) {
                    *members =
                        std::mem::take(members).into_iter().map(|(key, value)| (self.hidden(key), value)).collect();
                }
                members.values_mut().for_each(|member| self.hide_in(member));
            }
            _ => {}
        }
    }
}
