//! Starting and ending an editor.

tools! {
    "editor";
}
