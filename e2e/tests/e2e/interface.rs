//! Themes, the layout of controls, and scenes made from other scenes.

use crate::support::*;

tests! {
    shared: a_theme_reaches_its_controls, anchors_and_containers_place_controls,
        a_branch_becomes_a_scene_and_keeps_its_links, a_scene_inherits_another;
}

fn a_theme_reaches_its_controls(t: &Stage) {
    let item = |mut fields: Json| {
        fields["theme_path"] = json!("~/ui.tres");
        fields["theme_type"] = json!("Button");
        fields
    };
    t.ok(
        "create_resource",
        json!({"resource_class": "FontVariation", "resource_path": "~/font.tres"}),
    );
    t.edit("create_theme", json!({"theme_path": "~/ui.tres", "default_font_size": 20}));
    t.refused("create_theme", json!({"theme_path": "~/ui.tres"}), "already_exists");
    t.add("Ok", "Button");
    t.set("Ok", "theme", json!("~/ui.tres"));
    let reply =
        t.edit("set_theme_color", item(json!({"color_name": "font_color", "color": "#f80"})));
    assert_has(&reply, json!({"color": "#ff8800ff", "warnings": null}));
    t.edit(
        "set_theme_font",
        item(json!({"font_name": "font", "font_path": "~/font.tres", "font_size": 30})),
    );
    t.edit("set_theme_constant", item(json!({"constant_name": "h_separation", "value": 9})));
    let properties = json!({"border_width_top": 5, "border_width": 2, "corner_radius": 3, "anti_aliased": false});
    t.edit("set_stylebox", item(json!({"stylebox_name": "normal", "properties": properties})));
    let slip = t.ok("set_theme_color", item(json!({"color_name": "font_colour", "color": "red"})));
    assert_holds(&slip["warnings"], "'font_color'");
    t.ok("undo", json!({}));
    t.refused(
        "set_theme_constant",
        item(json!({"constant_name": "a b", "value": 1})),
        "invalid_argument",
    );
    t.refused(
        "set_stylebox",
        item(json!({"stylebox_name": "hover", "properties": {"bg": 1}})),
        "property_not_found",
    );

    let button = json!({
        "colors": {"font_color": "#ff8800ff", "font_colour": null}, "fonts": {"font": "~/font.tres"},
        "font_sizes": {"font_size": 30}, "constants": {"h_separation": 9},
        "styleboxes": [{"name": "normal", "type": "StyleBoxFlat"}],
    });
    t.gives(
        "get_theme_info",
        json!({"theme_path": "~/ui.tres"}),
        json!({"types": {"Button": button}, "default_font_size": 20}),
    );
    let title = |base| json!({"theme_path": "~/ui.tres", "theme_type": "Title", "base_type": base, "font_name": "font", "font_size": 48});
    t.refused("set_theme_font", title("Lable"), "not_found");
    t.edit("set_theme_font", title("Label"));
    t.add("Ok/Title", "Label");
    t.set("Ok/Title", "theme_type_variation", json!("Title"));
    t.script(".", "~/main.gd", "extends Node2D\n\nfunc _ready() -> void:\n\tvar box: StyleBoxFlat = $Ok.get_theme_stylebox('normal')\n\tprints('themed', $Ok.get_theme_color('font_color').to_html(), $Ok.get_theme_font_size('font_size'), box.border_width_top, box.border_width_left, $Ok/Title.get_theme_font_size('font_size'))\n");
    t.ok("play_scene", json!({}));
    t.logged("themed ff8800ff 30 5 2 48");
}

fn anchors_and_containers_place_controls(t: &Stage) {
    for (path, class) in [
        ("Ui", "CanvasLayer"),
        ("Ui/Screen", "Control"),
        ("Ui/Screen/Badge", "Panel"),
        ("Ui/Screen/Row", "HBoxContainer"),
        ("Ui/Screen/Row/A", "Panel"),
        ("Loose", "Panel"),
    ] {
        t.add(path, class);
    }
    let rect = |[x, y, w, h]: [i32; 4]| json!({"rect": {"x": x, "y": y, "w": w, "h": h}, "warnings": null});
    let place =
        |args: Json, expected| assert_has(&t.edit("set_control_layout", args), rect(expected));
    place(json!({"node_path": "Ui/Screen", "preset": "full_rect"}), [0, 0, 320, 240]);
    place(
        json!({"node_path": "Ui/Screen/Badge", "preset": "BottomRight", "margin": 10, "min_size": [40, 20]}),
        [270, 210, 40, 20],
    );
    place(
        json!({"node_path": "Ui/Screen/Row", "preset": "top_wide", "offsets": {"left": 20, "bottom": 30}}),
        [20, 0, 300, 30],
    );
    place(
        json!({"node_path": "Ui/Screen/Row/A", "size_flags_horizontal": "expand_fill"}),
        [0, 0, 300, 30],
    );
    assert_holds(
        t.ok("set_control_layout", json!({"node_path": "Ui/Screen/Row/A", "preset": "center"})),
        "container overrides",
    );
    assert_holds(
        t.ok("set_control_layout", json!({"node_path": "Loose", "preset": "center"})),
        "no size",
    );
    t.refused(
        "set_control_layout",
        json!({"node_path": "Ui", "preset": "center"}),
        "invalid_argument",
    );
    t.reopen();
    t.gives(
        "set_control_layout",
        json!({"node_path": "Ui/Screen/Badge"}),
        rect([270, 210, 40, 20]),
    );
}

fn a_branch_becomes_a_scene_and_keeps_its_links(t: &Stage) {
    for (path, class) in [("Door", "Node2D"), ("Door/Timer", "Timer"), ("Last", "Node2D")] {
        t.add(path, class);
    }
    t.script(".", "~/main.gd", "extends Node2D\n\n@export var door: Node\n");
    t.set(".", "door", json!("Door"));
    t.set("Door", "position", json!([3, 4]));
    for (source, signal, target) in [("Door/Timer", "timeout", "Door"), ("Door", "hidden", "Last")]
    {
        t.ok("connect_signal", json!({"source_node_path": source, "signal_name": signal, "target_node_path": target, "callback_name": "hide"}));
    }
    let branch = |node: &str, path: &str| json!({"node_path": node, "scene_path": path});
    t.refused("save_branch_as_scene", branch(".", "~/door.tscn"), "not_editable");
    let reply = t.edit("save_branch_as_scene", branch("Door", "~/door.tscn"));
    assert_has(&reply, json!({"node_path": "Door", "cleared": null, "disconnected": null}));
    assert_holds(
        t.read("~/door.tscn"),
        "[connection signal=\"timeout\" from=\"Timer\" to=\".\" method=\"hide\"]",
    );
    t.reopen();
    assert_holds(t.saved(), "instance=ExtResource");
    assert_holds(
        t.saved(),
        "[connection signal=\"hidden\" from=\"Door\" to=\"Last\" method=\"hide\"]",
    );
    assert_lacks(t.saved(), "Timer");
    assert_eq!((t.children("."), t.get(".", "door")), (json!(["Door", "Last"]), json!("Door")));
    assert_eq!(t.get("Door", "position"), json!({"x": 3, "y": 4}));
    t.refused("save_branch_as_scene", branch("Door", "~/again.tscn"), "invalid_argument");
}

fn a_scene_inherits_another(t: &Stage) {
    t.add("Body", "Sprite2D");
    t.saved();
    t.edit("create_scene", json!({"name": "Boss", "inherits": "~/main.tscn", "path": "~/boss.tscn", "open_after_create": false}));
    t.open("~/boss.tscn");
    t.set("Body", "flip_h", json!(true));
    t.ok("save_scene", json!({}));
    let text = t.read("~/boss.tscn");
    assert_holds(&text, "instance=ExtResource");
    assert_holds(&text, "flip_h = true");
    assert_lacks(&text, "Sprite2D");
    t.err("create_scene", json!({"name": "Loop", "inherits": "~/boss.tscn", "path": "~/main.tscn", "overwrite": true}), "invalid_argument");
    t.err("create_scene", json!({"name": "Neither"}), "invalid_argument");
}
