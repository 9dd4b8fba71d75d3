//! GDScript as text.

mod mask;
pub mod snippet;
mod source;

pub use source::{class_name, is_identifier, stub, with_head, without_tool_annotation};
