//! Resource files, and autoloads.

use crate::support::*;

tests! {
    shared: a_rewritten_file_resets_what_it_leaves_out;
}

const PLAIN: &str = "[gd_resource type=\"StyleBoxFlat\" format=3]\n\n[resource]\n";

fn a_rewritten_file_resets_what_it_leaves_out(t: &Stage) {
    t.file("~/box.tres", &format!("{PLAIN}shadow_size = 4\nmetadata/old = 1\n"));
    t.add("Panel", "Panel");
    t.set("Panel", "theme_override_styles/panel", json!("~/box.tres"));
    let size = || t.get("Panel", "theme_override_styles/panel:shadow_size");
    assert_eq!(size(), 4);
    t.file("~/box.tres", PLAIN);
    assert_eq!(size(), 0);
    assert_eq!(t.user("return load('~/box.tres').has_meta('old')"), false);
    t.ok("undo", json!({}));
    assert_eq!(size(), 4);
}
