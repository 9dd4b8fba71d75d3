//! The program that MCP clients start. Knows nothing of the engine but its files and its bridge.

pub mod check;
pub mod cli;
mod filter;
mod guidance;
mod handlers;
mod launch;
pub mod link;
pub mod mcp;
mod project;
mod rate;
pub mod semantic;
mod session;
pub mod setup;
mod status;
pub mod testing;

pub use session::Session;
