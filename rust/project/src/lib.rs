//! A Godot project as files on disk. Knows nothing of the engine, so its tests take milliseconds.

pub mod config;
pub mod disk;
pub mod gdscript;
mod paths;
pub mod text;
pub mod tools;
mod walk;

pub use paths::{Project, ResPath};
