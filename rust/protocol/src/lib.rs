//! What the server, the editor and the game agree on. Knows nothing of the engine or of sockets.

pub mod args;
pub mod catalog;
pub mod discovery;
mod error;
mod fields;
pub mod godot3;
pub mod input;
pub mod limits;
pub mod log;
pub mod playtest;
pub mod reply;
pub mod value;
pub mod wire;

pub use error::{Code, Error, Result, nearest};
pub use serde_json::{Value as Json, json};

/// A JSON object, in insertion order.
pub type Object = serde_json::Map<String, Json>;

/// The version shared by the server and the addon.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
