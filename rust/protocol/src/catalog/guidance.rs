//! Finding tools, skills and notes.

tools! {
    "project";
}
