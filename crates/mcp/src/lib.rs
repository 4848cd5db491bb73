//! A brain's operations as Model Context Protocol tools. One server answers for one brain.

mod hints;
mod http;
mod schema;
mod server;
mod token;
mod tool;
mod tools;

pub use http::{Access, Http};
pub use server::Server;
pub use token::Token;
pub use tool::Tool;
