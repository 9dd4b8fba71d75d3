//! A Godot project as files on disk. Links to no engine, so its tests take milliseconds.

pub mod address;
pub mod backups;
pub mod child;
pub mod config;
pub mod credits;
pub mod disk;
pub mod document;
pub mod gdscript;
pub mod godot;
pub mod guidance;
pub mod index;
mod lock;
mod paths;
pub mod refactor;
pub mod scaffold;
pub mod search;
pub mod shader;
pub mod span;
pub mod testing;
pub mod text;
pub mod tools;
mod walk;
pub mod watch;

pub use lock::lock;
pub use paths::{Project, ResPath};
