//! Drives the real server against a real Godot editor, for the tests, the demo and the benchmark.
//!
//! A [`Sandbox`] holds a project and a private home. An [`Editor`] runs in it, and a [`Client`]
//! speaks MCP to a server that can discover no other editor.

mod calls;
mod client;
mod display;
mod editor;
mod log;
pub mod process;
mod sandbox;
pub mod usage;
mod user;

pub use calls::Calls;
pub use client::{CallId, Client, Reply};
pub use display::Display;
pub use editor::{Editor, Launch, seed_script_docs};
pub use sandbox::{Sandbox, godot};
pub use serde_json::{Value as Json, json};
