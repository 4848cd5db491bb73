#![allow(clippy::unwrap_used)]

mod code;
