#![allow(clippy::unwrap_used)]

mod code;
mod entities;
mod project;
mod sql;
mod tables;
