//! The product as users meet it: the built binary, real folders and a temporary home.

mod pty;
mod storage;
mod support;

mod affected;
mod app;
mod auto;
mod brainstorm;
mod canvas;
mod changes;
mod code;
mod connect;
mod consulting;
mod documents;
mod engineer;
mod entities;
mod faults;
mod flow;
mod formats;
mod freshness;
mod graph;
mod guide;
mod help;
mod hook;
mod http;
mod incremental;
mod manual;
mod models;
mod pictures;
mod search;
mod serve;
mod skills;
mod sources;
mod sync;
mod tables;
mod view;
