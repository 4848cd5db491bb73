//! What every other crate needs, and nothing about any of them.

mod cancel;
pub mod dates;
mod error;
pub mod files;
mod finding;
mod left_out;
pub mod process;
pub mod text;

pub use cancel::Cancellation;
pub use error::{Context, Error, ErrorKind, Result};
pub use finding::{Finding, Severity};
pub use left_out::LeftOut;
