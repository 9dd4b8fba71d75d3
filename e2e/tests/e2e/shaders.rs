//! Shader code, visual shaders and their materials.

use crate::support::*;

tests! {
    shared: errors_come_from_the_engine, materials_take_uniforms, a_graph_is_built_and_compiled,
        an_open_tab_follows_the_file;
    windowed: errors_come_from_a_real_renderer, shaders_change_the_pixels;
}

const TINT: &str = "uniform vec4 tint : source_color;\nuniform float amount = 1.0;\n\nvoid fragment() {\n\tCOLOR = tint * amount;\n}\n";

fn create_tint(t: &Stage) -> Json {
    t.edit("create_shader", json!({"shader_path": "~/tint.gdshader", "shader_type": "canvas_item", "code": TINT, "material_path": "~/tint.tres"}))
}

fn errors_come_from_a_real_renderer(t: &Stage) {
    t.editor.expect_error("fog not supported");
    let fog = t.ok("validate_shader", json!({"code": "shader_type fog;"}));
    assert_holds(&fog["issues"], "not supported");
    errors_come_from_the_engine(t);
}

fn errors_come_from_the_engine(t: &Stage) {
    for part in ["SHADER ERROR", "Shader compilation failed"] {
        t.editor.expect_error(part);
    }
    let check = |code: &str| {
        t.ok("validate_shader", json!({"code": code, "shader_path": "~/new.gdshader"}))
    };
    let good = check(&format!("// shader_type sky;\r\nshader_type canvas_item;\n{TINT}"));
    let uniforms = json!([{"name": "tint", "type": "Color"}, {"name": "amount", "type": "float"}]);
    assert_has(
        &good,
        json!({"valid": true, "declared_type": "canvas_item", "uniforms": uniforms, "issues": []}),
    );
    let bad = check("shader_type spatial;\n\nvoid fragment() {\n\tALBEDO = nope;\n}\n");
    assert_has(
        &bad,
        json!({"valid": false, "diagnostics": [{"line": 4, "file": null}], "engine_errors": null}),
    );
    assert_holds(&bad["issues"][0], "line 4: Unknown identifier");
    for code in ["", "void fragment() {}", "shader_type nope;"] {
        assert_has(&check(code), json!({"valid": false}));
    }

    t.file("~/part.gdshaderinc", "float half_of(float x) {\n\treturn x / 2.0;\n}\n");
    let including = "shader_type spatial;\n#include \"part.gdshaderinc\"\nvoid fragment() { ALPHA = half_of(1.0); }\n";
    assert_has(&check(including), json!({"valid": true}));
    t.ok(
        "edit_shader",
        json!({"shader_path": "~/part.gdshaderinc", "code": "float broken = ;\n", "append": true}),
    );
    assert_has(
        &check(including),
        json!({"diagnostics": [{"file": "~/part.gdshaderinc", "line": 4}]}),
    );
    assert_holds(check(&including.replace("part.", "none.")), "#include path");

    for kind in ["spatial", "canvas_item", "particles", "sky"] {
        t.gives(
            "create_shader",
            json!({"shader_path": format!("~/{kind}.gdshader"), "shader_type": kind}),
            json!({"valid": true, "shader_type": kind}),
        );
    }
    let appended = t.ok(
        "edit_shader",
        json!({"shader_path": "~/sky.gdshader", "code": "oops", "append": true}),
    );
    assert_has(&appended, json!({"valid": false, "diagnostics": [{"line": 5}]}));
    t.gives("validate_shader", json!({"shader_path": "~/sky.gdshader"}), json!({"valid": false}));
}

fn materials_take_uniforms(t: &Stage) {
    assert_has(&create_tint(t), json!({"valid": true}));
    let param = |node: &str, name: &str, value: Json| json!({"node_path": node, "param_name": name, "param_value": value});
    for (node, source) in [
        ("Own", json!({"shader_path": "~/tint.gdshader"})),
        ("Shared", json!({"material_path": "~/tint.tres"})),
    ] {
        t.add(node, "ColorRect");
        t.refused("set_shader_param", param(node, "tint", json!("red")), "not_found");
        let mut args = source;
        args["node_path"] = json!(node);
        t.edit("assign_material", args);
        assert_has(
            &t.edit("set_shader_param", param(node, "amount", json!([0.5]))),
            json!({"new_value": 0.5}),
        );
        let tinted = t.edit("set_shader_param", param(node, "tint", json!([0, 1, 0, 1])));
        assert_has(&tinted, json!({"new_value": {"r": 0, "g": 1, "b": 0, "a": 1}}));
        assert_holds(
            t.refused("set_shader_param", param(node, "tin", json!(1)), "property_not_found"),
            "'tint'",
        );
        t.refused("set_shader_param", param(node, "amount", json!("much")), "invalid_value");
    }
    assert_holds(t.read("~/tint.tres"), "shader_parameter/amount = 0.5");
    t.reopen();
    t.edit(
        "edit_shader",
        json!({"shader_path": "~/tint.gdshader", "code": "// more", "append": true}),
    );
    let info = t.ok("get_shader_info", json!({"node_path": "Own"}));
    assert_has(
        &info,
        json!({"shader_path": "~/tint.gdshader", "shader_type": "canvas_item", "param_values": {"amount": 0.5, "tint": {"r": 0, "g": 1}}}),
    );
    assert_holds(&info["code"], "// more");

    t.add("Mesh", "MeshInstance3D");
    t.ok(
        "create_shader",
        json!({"shader_path": "~/solid.gdshader", "code": "uniform vec3 offset;"}),
    );
    let solid = json!({"node_path": "Mesh", "shader_path": "~/solid.gdshader", "save_material_path": "~/solid.tres"});
    t.refused("assign_material", solid.clone(), "invalid_argument");
    t.set("Mesh", "mesh", json!({"class": "BoxMesh"}));
    t.refused(
        "assign_material",
        json!({"node_path": "Mesh", "material_path": "~/tint.tres"}),
        "invalid_argument",
    );
    t.edit("assign_material", solid);
    t.edit("set_shader_param", param("Mesh", "offset", json!([1, 2, 3])));
    assert_holds(t.saved(), "surface_material_override/0 = ExtResource");
    assert_holds(t.read("~/solid.tres"), "Vector3(1, 2, 3)");
}

fn an_open_tab_follows_the_file(t: &Stage) {
    t.ok("create_shader", json!({"shader_path": "~/a.gdshader"}));
    t.user("EditorInterface.edit_resource(load('~/a.gdshader'))\nawait user.frames()");
    let append = json!({"shader_path": "~/a.gdshader", "code": "// kept\n", "append": true});
    t.ok("edit_shader", append.clone());
    t.saved();
    assert_holds(t.read("~/a.gdshader"), "// kept");
    let tab = "var tabs = EditorInterface.get_base_control().find_children('*', 'CodeEdit', true, false)\nvar tab = tabs.filter(func(tab): return '// kept' in tab.text)[0]\n";
    t.user(&format!("{tab}tab.insert_text('// typed\\n', 0, 0)"));
    t.err("edit_shader", append, "conflict");
    t.write_outside("~/a.gdshader", "shader_type spatial;\n// outside\n");
    assert_holds(t.err("save_scene", json!({}), "conflict"), "~/a.gdshader");
    assert_holds(t.read("~/a.gdshader"), "// outside");
    t.ok("save_scene", json!({"overwrite": true}));
    assert_holds(t.read("~/a.gdshader"), "// typed");
}

fn blue_graph(t: &Stage) -> Json {
    let nodes = json!([{"id": 2, "type": "ColorConstant", "properties": {"constant": "blue"}}]);
    t.edit("edit_visual_shader", json!({"shader_path": "~/graph.tres", "shader_type": "canvas_item", "nodes": nodes, "connect": ["2:0>0:COLOR"]}))
}

fn a_graph_is_built_and_compiled(t: &Stage) {
    let reply = blue_graph(t);
    assert_has(
        &reply,
        json!({"valid": true, "connections": ["2:0>0:0"], "nodes": [{"id": 0}, {"type": "ColorConstant", "outputs": ["value"]}]}),
    );
    assert_eq!(reply["nodes"][0]["inputs"][1], "COLOR.a");
    let graph = |mut args: Json| {
        args["shader_path"] = json!("~/graph.tres");
        args
    };
    let nodes = json!([
        {"id": 3, "type": "FloatParameter", "properties": {"parameter_name": "fade"}},
        {"id": 4, "type": "VisualShaderNodeFloatOp", "properties": {"operator": "Multiply"}, "inputs": {"1": 0.25}},
        {"id": 5, "type": "Texture2DParameter", "properties": {"parameter_name": "picture"}},
    ]);
    let reply = t.edit(
        "edit_visual_shader",
        graph(json!({"nodes": nodes, "connect": ["3>4:0", "4>0:COLOR.a"]})),
    );
    let product = json!({"id": 4, "inputs": [0.0, 0.25], "outputs": ["value"]});
    assert_has(&reply["nodes"], json!([{"id": 3}, product, {"outputs": ["sampler"]}]));
    assert_holds(&reply["uniforms"], "fade");
    assert_holds(t.user("return ResourceLoader.load('~/graph.tres', '', 0).code"), "0.25");
    for (link, code) in [
        ("5>4:1", "invalid_argument"),
        ("4>4", "invalid_argument"),
        ("9>0", "not_found"),
        ("2>0:ALBEDO", "invalid_argument"),
    ] {
        t.refused("edit_visual_shader", graph(json!({"remove": [3], "connect": [link]})), code);
    }
    let reply =
        t.edit("edit_visual_shader", graph(json!({"remove": [3], "disconnect": ["2>0:0"]})));
    assert_has(&reply, json!({"connections": ["4:0>0:1"], "nodes": null}));
    t.ok("undo", json!({}));
    let listed = t.ok("edit_visual_shader", graph(json!({})));
    assert_eq!(listed["connections"].as_array().unwrap().len(), 3);
    assert_eq!(column(&listed["nodes"], "id"), json!([0, 2, 3, 4, 5]));
}

const PIXELS: &str = "\
extends Node2D

func _ready() -> void:
\tawait RenderingServer.frame_post_draw
\tvar image: Image = get_viewport().get_texture().get_image()
\tprints('pixels', image.get_pixel(10, 10).to_html(), image.get_pixel(50, 10).to_html(), image.get_pixel(90, 10).to_html())
";

fn shaders_change_the_pixels(t: &Stage) {
    create_tint(t);
    blue_graph(t);
    for (name, x) in [("Plain", 0), ("Coded", 40), ("Drawn", 80)] {
        t.ok("add_node", json!({"parent_path": ".", "node_type": "ColorRect", "node_name": name, "properties": {"position": [x, 0], "size": [40, 40]}}));
    }
    t.ok("assign_material", json!({"node_path": "Coded", "material_path": "~/tint.tres"}));
    t.ok(
        "set_shader_param",
        json!({"node_path": "Coded", "param_name": "tint", "param_value": "#00ff00"}),
    );
    t.ok("assign_material", json!({"node_path": "Drawn", "shader_path": "~/graph.tres"}));
    t.script(".", "~/main.gd", PIXELS);
    t.ok("play_scene", json!({}));
    assert_holds(t.logged("pixels "), "pixels ffffffff 00ff00ff 0000ffff");
}
