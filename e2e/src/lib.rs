//! Drives the real server against a real Godot editor, for the tests, the demo and the benchmark.
//!
//! A [`Sandbox`] holds a project and a private home. An [`Editor`] runs in it, and a [`Client`]
//! speaks MCP to a server that can discover no other editor.

mod client;
mod display;
mod editor;
mod log;
pub mod process;
mod sandbox;
pub mod usage;
mod user;

pub use client::{CallId, Client, Reply, succeeded_tools};
pub use editor::{Editor, Launch};
pub use sandbox::{Sandbox, godot};
pub use serde_json::{Value as Json, json};
