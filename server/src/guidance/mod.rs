//! What guides an assistant and spares its context: finding tools, skills, and short replies.

mod find;
mod more;
pub mod skills;
mod split;

pub use more::{Rests, names_a_limit, shorten};
