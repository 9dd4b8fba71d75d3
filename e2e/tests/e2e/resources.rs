//! Resource files, and autoloads.

use crate::support::*;

tests! {
    shared: a_rewritten_file_resets_what_it_leaves_out, creates_edits_reads_and_copies,
        outside_edits_are_taken_in_or_kept, a_failed_batch_restores_file_and_object,
        a_branch_lists_the_nodes_that_it_loses;
    own: an_autoload_is_there_for_the_next_script;
}

const PLAIN: &str = "[gd_resource type=\"StyleBoxFlat\" format=3]\n\n[resource]\n";

/// Puts `~/box.tres` on a panel, which keeps it loaded.
fn show_box(t: &Stage, lines: &str) {
    t.file("~/box.tres", &format!("{PLAIN}{lines}"));
    t.add("Panel", "Panel");
    t.set("Panel", "theme_override_styles/panel", json!("~/box.tres"));
}

fn shown(t: &Stage, property: &str) -> Json {
    t.get("Panel", &format!("theme_override_styles/panel:{property}"))
}

fn change(properties: Json) -> Json {
    json!({"resource_path": "~/box.tres", "properties": properties})
}

fn a_rewritten_file_resets_what_it_leaves_out(t: &Stage) {
    show_box(t, "shadow_size = 4\nmetadata/old = 1\n");
    assert_eq!(shown(t, "shadow_size"), 4);
    t.file("~/box.tres", PLAIN);
    assert_eq!(shown(t, "shadow_size"), 0);
    assert_eq!(t.user("return load('~/box.tres').has_meta('old')"), false);
    t.ok("undo", json!({}));
    assert_eq!(shown(t, "shadow_size"), 4);
}

fn creates_edits_reads_and_copies(t: &Stage) {
    let create = |path: &str, class: &str, properties: Json| json!({"resource_class": class, "resource_path": path, "properties": properties});
    t.edit("create_resource", create("~/ramp.tres", "Gradient", json!({})));
    for path in ["~/a.tres", "~/a.res"] {
        let texture = json!({"class": "GradientTexture1D", "gradient": "~/ramp.tres"});
        t.edit(
            "create_resource",
            create(
                path,
                "StandardMaterial3D",
                json!({"albedo_color": "red", "albedo_texture": texture}),
            ),
        );
        let properties = json!({"albedo_texture:width": 8, "roughness": 0.5, "roughnes": 1});
        let reply =
            t.edit("edit_resource", json!({"resource_path": path, "properties": properties}));
        assert_has(
            &reply,
            json!({"updated": ["albedo_texture:width", "roughness"], "skipped": ["roughnes"]}),
        );
        let fresh = format!(
            "var m = ResourceLoader.load('{path}', '', 0)\nreturn [m.roughness, m.albedo_texture.width]"
        );
        assert_has(&t.user(&fresh), json!([0.5, 8]));
        t.ok("undo", json!({}));
        let before = json!({"roughness": 1.0, "albedo_color": {"r": 1, "html": "#ff0000ff"}, "albedo_texture": {"width": null}});
        t.gives("read_resource", json!({"resource_path": path}), json!({"properties": before}));
    }
    let read = t.ok(
        "read_resource",
        json!({"resource_path": "~/a.tres", "names": ["albedo_color", "albedo_texture:gradient"]}),
    );
    assert_has(
        &read["properties"]["albedo_texture:gradient"],
        json!({"class": "Gradient", "path": "~/ramp.tres"}),
    );
    t.edit("edit_resource", json!({"resource_path": "~/a.tres", "properties": {"emission": read["properties"]["albedo_color"], "emission_enabled": true}}));
    assert_holds(t.read("~/a.tres"), "emission = Color(1, 0, 0, 1)");

    t.edit("save_resource", json!({"source_path": "~/a.res", "dest_path": "~/b.tres"}));
    assert_holds(t.read("~/b.tres"), "albedo_color = Color(1, 0, 0, 1)");
    t.refused(
        "save_resource",
        json!({"source_path": "~/a.res", "dest_path": "~/b.tres"}),
        "already_exists",
    );
    t.refused("create_resource", create("~/a.tres", "Curve", json!({})), "already_exists");
    t.refused(
        "create_resource",
        create("~/c.tres", "Curve", json!({"nope": 1})),
        "property_not_found",
    );
    let edit = |properties: Json| json!({"resource_path": "~/a.tres", "properties": properties});
    t.refused("edit_resource", edit(json!({"metallic": 1, "roughness": "x"})), "invalid_value");
    t.refused(
        "edit_resource",
        edit(json!({"albedo_texture:gradient:interpolation_mode": 1})),
        "not_editable",
    );
    t.gives(
        "edit_resource",
        edit(json!({"nope": 1})),
        json!({"success": false, "skipped": ["nope"]}),
    );
    let step = json!({"tool": "edit_resource", "args": edit(json!({"nope": 1}))});
    t.err("batch", json!({"calls": [step]}), "property_not_found");
}

fn outside_edits_are_taken_in_or_kept(t: &Stage) {
    show_box(t, "shadow_size = 4\n");
    let outside = format!("{PLAIN}; by hand\ncorner_detail = 3\n");
    t.write_outside("~/box.tres", &outside);
    t.edit("edit_resource", change(json!({"border_width_top": 2})));
    assert_holds(t.read("~/box.tres"), "border_width_top = 2\ncorner_detail = 3\n");
    assert_lacks(t.read("~/box.tres"), "shadow_size");
    t.ok("undo", json!({}));
    assert_eq!((t.read("~/box.tres"), shown(t, "border_width_top")), (outside, json!(0)));

    t.set("Panel", "theme_override_styles/panel:shadow_size", json!(9));
    t.write_outside("~/box.tres", PLAIN);
    t.err("edit_resource", change(json!({"corner_detail": 5})), "conflict");
    assert_eq!((t.read("~/box.tres"), shown(t, "shadow_size")), (PLAIN.into(), json!(9)));
    t.ok("save_resource", json!({"source_path": "~/box.tres"}));
    assert_holds(t.read("~/box.tres"), "shadow_size = 9");
}

fn a_failed_batch_restores_file_and_object(t: &Stage) {
    show_box(t, "");
    let step = |value: Json| json!({"tool": "edit_resource", "args": change(json!({"shadow_size": value}))});
    t.refused(
        "batch",
        json!({"calls": [step(json!(1)), step(json!(2)), step(json!("x"))]}),
        "invalid_value",
    );
    assert_eq!(shown(t, "shadow_size"), 0);
    t.edit("batch", json!({"calls": [step(json!(1)), step(json!(2))]}));
    assert_eq!(shown(t, "shadow_size"), 2);
}

fn an_autoload_is_there_for_the_next_script(t: &Stage) {
    t.editor.expect_error("Parse Error");
    t.file("~/score.gd", "extends Node\n\nvar points: int = 7\n");
    t.file("~/other.gd", "extends Node\n\nvar points: int = 8\n");
    t.file("~/plain.gd", "extends RefCounted\n");
    let add = |name: &str, path: &str| json!({"name": name, "path": path});
    for name in ["Node", "func", "a b"] {
        t.refused("set_autoload", add(name, "~/score.gd"), "invalid_argument");
    }
    t.refused("set_autoload", add("Score", "~/plain.gd"), "invalid_argument");
    t.edit("set_autoload", add("Score", "~/score.gd"));
    let source = "extends Node2D\n\nfunc _ready() -> void:\n\tprint(\"points \", Score.points)\n";
    t.gives(
        "create_script",
        json!({"script_path": "~/main.gd", "content": source}),
        json!({"valid": true}),
    );
    t.refused("set_autoload", add("Score", "~/other.gd"), "already_exists");
    t.edit("set_autoload", json!({"name": "Score", "action": "modify", "path": "~/other.gd"}));
    let listed = json!([{"name": "Score", "path": "~/other.gd", "is_singleton": true}]);
    t.gives("get_project_autoloads", json!({}), json!({"autoloads": listed, "count": 1}));
    t.ok("attach_script", json!({"node_path": ".", "script_path": "~/main.gd"}));
    t.ok("play_scene", json!({}));
    t.logged("points 8");

    t.edit("set_autoload", json!({"name": "Score", "action": "remove"}));
    t.err("validate_syntax", json!({"source_code": source}), "compile_error");
    assert_holds(t.read("project.godot"), "; A comment that no tool may lose.");
}

fn a_branch_lists_the_nodes_that_it_loses(t: &Stage) {
    ["Post", "Foe", "Foe/Eye"].iter().for_each(|path| t.add(path, "Node2D"));
    t.script("Foe", "~/foe.gd", "extends Node2D\n@export var stops: Array[Node2D]\n");
    t.set("Foe", "stops", json!(["Post", "Foe/Eye"]));
    let branch = json!({"node_path": "Foe", "scene_path": "~/foe.tscn"});
    t.gives("save_branch_as_scene", branch, json!({"cleared": ["Foe:stops"]}));
    assert_holds(t.read("~/foe.tscn"), "stops = [NodePath(\"Eye\")]");
}
