//! GDScript as text.

pub mod clauses;
mod declarations;
mod expressions;
mod mask;
pub mod outline;
pub mod patch;
mod script;
pub mod snippet;
mod source;

pub(crate) use mask::mask;
pub use script::{
    Call, Class, Expr, ExprId, ExprKind, Local, Member, MemberKind, Script, Typing, shorthand_path,
};
pub use source::{
    boot_source, check_line_ends, class_name, is_identifier, stub, with_head,
    without_tool_annotation,
};
