//! Working parts of a game, from templates.

tools! {
    "scene";
}
