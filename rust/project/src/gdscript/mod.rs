//! GDScript as text.

mod mask;
pub mod snippet;
mod source;

pub use source::{class_name, stub, without_tool_annotation};
