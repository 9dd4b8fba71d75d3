//! The project's facts and settings.

use crate::support::*;

tests! {
    shared: describes_the_project, reads_settings, converts_uids, a_setting_changes_only_its_line,
        a_custom_setting_comes_and_goes, an_action_takes_several_bindings;
}

fn describes_the_project(t: &Stage) {
    let info = t.ok("get_project_info", json!({}));
    assert_has(&info, json!({"project_name": "Fixture é", "project_version": "1.2"}));
    assert_holds(&info["project_path"], "my game");
    assert_holds(&info["godot_version"], "\"4.");
    let size = json!({"width": 320, "height": 240});
    let facts = json!({"renderer": "gl_compatibility", "viewport_size": size});
    t.gives("get_project_metadata", json!({}), facts);
    t.gives("get_project_metadata", json!({}), json!({"physics_2d_gravity": 980}));
}

fn reads_settings(t: &Stage) {
    let width = "display/window/size/viewport_width";
    for path in [width, "display/window"] {
        let expected = json!({"settings": {width: 320, "application/config/name": null}});
        t.gives("get_project_settings", json!({"setting_path": path}), expected);
    }
    let common = json!({"settings": {"application/config/name": "Fixture é"}});
    t.gives("get_project_settings", json!({}), common);
    let slip = json!({"setting_path": "display/window/size/viewport_widht"});
    assert_holds(&t.err("get_project_settings", slip, "property_not_found")["hint"], width);
}

fn converts_uids(t: &Stage) {
    let uid = t.ok("convert_uid", json!({"path": "~/main.tscn"}))["uid"].clone();
    assert_holds(t.saved(), &format!("uid={uid}"));
    t.gives("convert_uid", json!({"uid": uid}), json!({"path": "~/main.tscn"}));
    t.err("convert_uid", json!({"uid": "uid://b1234"}), "file_not_found");
    t.err("convert_uid", json!({}), "invalid_argument");
}

fn a_setting_changes_only_its_line(t: &Stage) {
    let width = "display/window/size/viewport_width";
    let before = t.read("project.godot");
    let reply = t.edit("set_project_setting", json!({"setting_path": width, "value": 640.0}));
    assert_has(&reply, json!({"path": width, "value": 640}));
    assert_eq!(t.read("project.godot"), before.replace("width=320\n", "width=640\n"));
    let live = format!("return ProjectSettings.get_setting('{width}')");
    assert_eq!(t.user(&live), 640);
    let wide = json!({"setting_path": width, "value": "wide"});
    t.refused("set_project_setting", wide, "invalid_value");
    t.ok("undo", json!({}));
    assert_eq!(t.user(&live), 320);
}

fn a_custom_setting_comes_and_goes(t: &Stage) {
    let motto = |value: Json| json!({"setting_path": "game/rules/motto", "value": value});
    t.edit("set_project_setting", motto(json!("say \"hé\"\n[x]")));
    let stored = "var file := ConfigFile.new()\nfile.load('res://project.godot')\n\
                  return file.get_value('game', 'rules/motto')";
    assert_eq!(t.user(stored), "say \"hé\"\n[x]");
    t.edit("set_project_setting", motto(Json::Null));
    assert_lacks(t.read("project.godot"), "motto");
    let slip = json!({"setting_path": "application/config/nmae", "value": null});
    assert_holds(t.refused("set_project_setting", slip, "property_not_found"), "config/name");
}

fn an_action_takes_several_bindings(t: &Stage) {
    const TOOL: &str = "configure_input_mapping";
    let call = |operation: &str, events: Json| json!({"operation": operation, "action_name": "jump", "events": events});
    let slip = call("add", json!([{"key": "W"}, {"kye": "Up"}]));
    assert_holds(t.refused(TOOL, slip, "invalid_argument"), "events[1]");
    t.edit(TOOL, call("add", json!([{"physical_key": "W"}, {"key": "Space"}, {"joy_button": 0}])));
    t.ok(TOOL, call("add_event", json!([{"key": "Space"}, {"key": "Up"}])));
    assert_has(
        &t.user("return ProjectSettings.get_setting('input/jump').events.size()"),
        json!(4.0),
    );
    t.refused(TOOL, call("remove_event", json!([{"key": "Up"}])), "invalid_argument");
    t.ok("undo", json!({"steps": 2}));
}
