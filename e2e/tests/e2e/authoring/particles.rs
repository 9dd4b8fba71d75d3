//! Emitters, their materials and the stock effects.

use super::*;

tests! {
    shared: builds_an_emitter, loads_every_preset, changes_a_material_where_it_is_saved;
}

fn info(t: &Stage, node: &str) -> Json {
    t.reopen();
    t.ok("get_particle_info", json!({"node_path": node}))
}

fn builds_an_emitter(t: &Stage) {
    let made = t.edit("create_particle_system", json!({"node_name": "Dust"}));
    assert_has(&made, json!({"amount": 100, "lifetime": 1, "dimension": "3d"}));
    assert_holds(&made["warnings"], "no material");
    let ramp = json!({"node_path": "Dust", "colors": [{"offset": 1, "color": "#00f"}, {"offset": 0, "color": "red"}]});
    t.refused("set_particle_gradient", ramp.clone(), "invalid_argument");
    let set = t.edit(
        "set_particle_material",
        json!({"node_path": "Dust", "spread": 10, "emission_shape": "ring"}),
    );
    assert_has(&set, json!({"emission_shape": "ring", "warnings": null}));
    t.edit(
        "set_particle_material",
        json!({"node_path": "Dust", "initial_velocity_min": 2, "initial_velocity_max": 5}),
    );
    t.edit("set_particle_gradient", ramp);
    let material = json!({"spread": 10, "initial_velocity_min": 2, "initial_velocity_max": 5, "has_color_ramp": true});
    assert_has(&info(t, "Dust"), json!({"amount": 100, "material": material}));
    assert_has(
        &t.get("Dust", "process_material:color_ramp:gradient:colors"),
        json!([{"r": 1}, {"b": 1}]),
    );
}

fn loads_every_preset(t: &Stage) {
    t.ok("create_particle_system", json!({"node_name": "Flat", "dimension": "2d"}));
    t.ok("create_particle_system", json!({"node_name": "Deep"}));
    for preset in ["fire", "smoke", "sparks", "snow", "explosion", "magic"] {
        let expected = json!({"one_shot": preset == "explosion", "warnings": null});
        t.gives("load_particle_preset", json!({"node_path": "Deep", "preset": preset}), expected);
    }
    for (node, down) in [("Flat", 1), ("Deep", -1)] {
        t.edit("load_particle_preset", json!({"node_path": node, "preset": "rain"}));
        assert_has(&info(t, node), json!({"amount": 500, "material": {"direction": {"y": down}}}));
    }
}

fn changes_a_material_where_it_is_saved(t: &Stage) {
    let part = instance_of(t, || {
        t.ok("create_particle_system", json!({"node_name": "Dust"}));
        t.ok("load_particle_preset", json!({"node_path": "Dust", "preset": "fire"}));
    });
    t.edit("set_particle_material", json!({"node_path": "Part/Dust", "spread": 77}));
    assert_has(&info(t, "Part/Dust"), json!({"material": {"spread": 77, "has_color_ramp": true}}));
    assert_eq!(t.read("~/part.tscn"), part);

    t.file(
        "~/dust.tres",
        "[gd_resource type=\"ParticleProcessMaterial\" format=3]\n\n[resource]\n",
    );
    t.set("Part/Dust", "process_material", json!("~/dust.tres"));
    t.edit("set_particle_material", json!({"node_path": "Part/Dust", "spread": 66}));
    assert_holds(t.read("~/dust.tres"), "spread = 66");
}
