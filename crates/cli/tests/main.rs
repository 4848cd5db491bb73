//! The product as users meet it: the built binary, real folders and a temporary home.

mod support;

mod affected;
mod changes;
mod code;
mod documents;
mod entities;
mod freshness;
mod graph;
mod incremental;
mod search;
mod serve;
mod sync;
mod tables;
