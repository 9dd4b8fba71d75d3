//! Property values, in and out.

use crate::support::*;

tests! {
    shared: every_type_is_saved_and_can_be_sent_back, a_wrong_value_writes_nothing,
        handles_that_no_file_holds, every_spelling_converts, enums_and_flags_go_by_name,
        sub_paths_reach_inside, sets_several_at_once, lists_properties, a_huge_value_is_elided,
        built_in_nodes_take_back_what_they_give;
}

/// One line of `fixtures/values.json`, with the exported variable that has its type.
struct Case {
    name: String,
    sent: Json,
    read: Json,
    saved: String,
    wrong: Json,
}

/// Gives the scene's root one exported variable for each case.
fn cases(t: &Stage) -> Vec<Case> {
    let rows: Vec<(String, Json, Json, String, Json)> =
        serde_json::from_str(include_str!("../../fixtures/values.json")).unwrap();
    let mut source = "extends Node2D\n".to_owned();
    let mut cases = Vec::new();
    for (index, (declared, sent, read, saved, wrong)) in rows.into_iter().enumerate() {
        let name = format!("v{index}_{}", declared.replace(|c: char| !c.is_alphanumeric(), ""));
        source += &format!("@export var {name}: {declared}\n");
        cases.push(Case { name, sent, read, saved, wrong });
    }
    t.script(".", "~/values.gd", &source);
    t.add("Clock", "Timer");
    t.file("~/ramp.tres", "[gd_resource type=\"Gradient\" format=3]\n\n[resource]\n");
    cases
}

fn assignment(node: &str, property: &str, value: Json) -> Json {
    json!({"node_path": node, "property": property, "value": value})
}

fn every_type_is_saved_and_can_be_sent_back(t: &Stage) {
    let cases = cases(t);
    let all: Json = cases.iter().map(|case| (&case.name, case.sent.clone())).collect();
    t.edit("set_node_property", json!({"node_path": ".", "properties": all}));
    t.reopen();
    let text = t.saved();
    for Case { name, read, saved, .. } in cases {
        assert_holds(&text, &format!("\n{name} = {saved}"));
        let value = t.get(".", &name);
        assert_has(&value, read);
        assert_eq!(t.set(".", &name, value.clone())["new_value"], value, "{name}");
    }
    assert_eq!(t.saved(), text);
}

fn a_wrong_value_writes_nothing(t: &Stage) {
    let cases = cases(t);
    cases.iter().for_each(|case| drop(t.set(".", &case.name, case.sent.clone())));
    let before = (t.saved(), t.user("return user.history()"));
    for Case { name, wrong, .. } in cases {
        let error = t.err("set_node_property", assignment(".", &name, wrong), "invalid_value");
        assert!(error["hint"].is_string(), "{name}: {error}");
    }
    assert_eq!((t.saved(), t.user("return user.history()")), before);
    let slip = assignment(".", "positon", json!([1, 2]));
    assert_holds(&t.refused("set_node_property", slip, "property_not_found")["hint"], "position");
}

fn handles_that_no_file_holds(t: &Stage) {
    let source = "@tool\nextends Node2D\n@export var action: Callable\n@export var event: Signal\n\
                  @export var handle: RID\n";
    t.script(".", "~/handles.gd", source);
    for (name, value) in [
        ("action", json!({"node": ".", "method": "hide"})),
        ("event", json!({"node": ".", "signal": "hidden"})),
    ] {
        t.set(".", name, value.clone());
        assert_eq!(t.get(".", name), value);
    }
    let root = "var n = user.node('.')\n";
    assert_eq!(t.user(&format!("{root}return n.action == n.hide and n.event == n.hidden")), true);
    let id = t.user(&format!("{root}n.handle = n.get_canvas_item()\nreturn n.handle.get_id()"));
    assert_eq!(t.get(".", "handle"), id);
    assert_eq!(t.set(".", "handle", id.clone())["new_value"], id);
}

fn every_spelling_converts(t: &Stage) {
    t.add("Shape", "Polygon2D");
    let positions =
        json!([{"x": 3, "y": 1}, [3, 1], "{\"x\":3,\"y\":1}", "[3,1]", "Vector2(3, 1)"]);
    let polygons = json!([
        [{"x": 3, "y": 1}], [[3, 1]], "[[3,1]]", ["Vector2(3, 1)"], "PackedVector2Array(3, 1)",
    ]);
    let point = json!({"x": 3, "y": 1});
    for (property, spellings, read, saved) in [
        ("position", positions, point.clone(), "position = Vector2(3, 1)"),
        ("polygon", polygons, json!([point]), "polygon = PackedVector2Array(3, 1)"),
    ] {
        for spelling in spellings.as_array().unwrap() {
            assert_eq!(t.set("Shape", property, spelling.clone())["new_value"], read);
            assert_holds(t.saved(), saved);
            t.ok("undo", json!({}));
            assert_lacks(t.saved(), saved);
        }
    }
    t.set("Shape", "position", json!([1, 2]));
    let change = json!({"old_value": {"x": 1, "y": 2}, "new_value": {"x": 5, "y": 2}});
    assert_has(&t.set("Shape", "position", json!({"x": 5})), change);
}

fn enums_and_flags_go_by_name(t: &Stage) {
    t.add("Text", "Label");
    t.add("Zone", "Area2D");
    let reply = t.set("Text", "process_mode", json!("when_paused"));
    assert_has(&reply, json!({"new_value": 2, "new_label": "When Paused"}));
    let read = t.ok("get_node_properties", json!({"node_path": "Text", "names": ["process_mode"]}));
    assert_has(&read["properties"], json!([{"value": 2, "label": "When Paused"}]));
    t.set("Text", "size_flags_horizontal", json!("Fill|Expand"));
    t.set("Zone", "collision_mask", json!([2, 3]));
    for line in ["process_mode = 2", "size_flags_horizontal = 3", "collision_mask = 6"] {
        assert_holds(t.saved(), line);
    }
    let wrong = assignment("Text", "process_mode", json!("Never"));
    assert_holds(t.refused("set_node_property", wrong, "invalid_value"), "Disabled");
}

fn sub_paths_reach_inside(t: &Stage) {
    t.add("Hit", "CollisionShape2D");
    t.set("Hit", "shape", json!({"class": "RectangleShape2D"}));
    for (path, value, saved) in [
        ("position:x", 4, "position = Vector2(4, 0)"),
        ("position.y", 5, "position = Vector2(4, 5)"),
        ("shape:size:x", 6, "size = Vector2(6, 20)"),
        ("shape.size.y", 7, "size = Vector2(6, 7)"),
        ("metadata/lives", 3, "metadata/lives = 3"),
    ] {
        t.edit("set_node_property", assignment("Hit", path, json!(value)));
        assert_holds(t.saved(), saved);
        assert_has(&t.get("Hit", path), json!(value));
    }
    t.refused(
        "set_node_property",
        assignment("Hit", "shape:radius", json!(1)),
        "property_not_found",
    );
    for property in ["shape", "metadata/lives"] {
        t.edit("set_node_property", assignment("Hit", property, Json::Null));
        assert_lacks(t.saved(), property);
    }
}

fn sets_several_at_once(t: &Stage) {
    let both = |z: Json| json!({"node_path": ".", "properties": {"visible": false, "z_index": z}});
    t.refused("set_node_property", both(json!("high")), "invalid_value");
    let changes = json!([
        {"property": "visible", "old_value": true, "new_value": false},
        {"property": "z_index", "old_value": 0, "new_value": 3},
    ]);
    assert_has(&t.edit("set_node_property", both(json!(3)))["properties"], changes);
    assert_holds(t.saved(), "visible = false\nz_index = 3");
}

fn lists_properties(t: &Stage) {
    let all = t.ok("get_node_properties", json!({"node_path": "."}));
    let scale = json!({"type": "Vector2", "value": {"x": 1, "y": 1}});
    assert_has(entry(&all["properties"], "name", "scale"), scale);
    let named = json!({"node_path": ".", "names": ["visible", "nothing"]});
    let some =
        json!({"node_type": "Node2D", "properties": [{"value": true}], "not_found": ["nothing"]});
    t.gives("get_node_properties", named, some);
}

fn a_huge_value_is_elided(t: &Stage) {
    t.add("Line", "Line2D");
    t.set("Line", "points", (0..5_000).map(|x| json!([x, 1])).collect());
    let all = t.ok("get_node_properties", json!({"node_path": "Line"}));
    let elided = entry(&all["properties"], "name", "points")["value"].clone();
    assert_eq!(elided["elided"], true);
    t.add("Other", "Line2D");
    t.refused("set_node_property", assignment("Other", "points", elided.clone()), "invalid_value");
    t.set("Line", "points", elided);
    assert_eq!(t.get("Line", "points")[4_999], json!({"x": 4_999, "y": 1}));
}

fn built_in_nodes_take_back_what_they_give(t: &Stage) {
    for class in ["Sprite2D", "CharacterBody2D", "Button", "Camera3D", "MeshInstance3D", "Timer"] {
        t.add(class, class);
        let read = || t.ok("get_node_properties", json!({"node_path": class}))["properties"].take();
        let before = read();
        for property in before.as_array().unwrap() {
            t.set(class, property["name"].as_str().unwrap(), property["value"].clone());
        }
        assert_eq!(read(), before);
    }
}
