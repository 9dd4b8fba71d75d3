//! Small games made of nothing but parts and boxes, for the playtests in `fixtures/parts`.

use godot_mcp_project::scaffold::template_names;

use crate::support::*;

/// A part's scene, its node's name, and where it stands.
type Placed<'a> = (&'a str, &'a str, &'a [f64]);

/// A box's centre and size.
type Solid<'a> = (&'a [f64], &'a [f64]);

const TITLE: &str = "The \"Big\" \\ Game\n#é\u{202e}";

pub fn build(t: &Stage) {
    for template in template_names().filter(|name| !name.ends_with("_menu")) {
        t.gives("scaffold", json!({"template": template}), json!({"engine_errors": null}));
    }
    for (player, parent, gun) in [
        ("platformer_2d", ".", "projectile_2d_gun"),
        ("top_down_2d", ".", "projectile_2d_gun"),
        ("first_person_3d", "Head", "projectile_3d_gun"),
    ] {
        t.open(&scene_of(player));
        let gun = json!({"scene_path": scene_of(gun), "parent_path": parent, "node_name": "Gun"});
        t.ok("instantiate_scene", gun);
        t.ok("save_scene", json!({}));
    }

    let hud: Placed = ("hud", "HUD", &[]);
    let side: &[Placed] = &[
        ("platformer_2d", "Player", &[0.0, -16.0]),
        ("follow_camera_2d", "Camera", &[]),
        ("enemy_2d", "Enemy", &[400.0, -12.0]),
        ("collectible_2d", "Coin", &[100.0, -16.0]),
        hud,
    ];
    level(t, "Side", &[(&[0.0, 20.0], &[1200.0, 40.0]), (&[-200.0, -50.0], &[4.0, 100.0])], side);
    let menu = json!({"game_scene": "res://side.tscn", "title": TITLE});
    t.ok("scaffold", json!({"template": "main_menu", "options": menu}));
    let pause = json!({"menu_scene": scene_of("main_menu")});
    t.ok("scaffold", json!({"template": "pause_menu", "options": pause}));
    place(t, ("pause_menu", "Pause", &[]));
    t.ok("save_scene", json!({}));

    let top: &[Placed] = &[("top_down_2d", "Player", &[]), ("enemy_2d", "Enemy", &[400.0, 0.0])];
    level(t, "Top", &[(&[450.0, -60.0], &[300.0, 8.0])], top);

    let yard: &[Solid] =
        &[(&[0.0, -0.5, 0.0], &[60.0, 1.0, 60.0]), (&[-10.0, 3.0, 0.0], &[0.2, 6.0, 60.0])];
    let first: &[Placed] = &[
        ("first_person_3d", "Player", &[]),
        ("enemy_3d", "Enemy", &[0.0, 0.0, -14.0]),
        ("collectible_3d", "Coin", &[0.0, 0.9, -3.0]),
        hud,
    ];
    level(t, "First", yard, first);
    let third: Placed = ("third_person_3d", "Player", &[]);
    level(t, "Third", yard, &[third]);
    level(t, "Follow", yard, &[third, ("follow_camera_3d", "Camera", &[])]);
}

fn scene_of(part: &str) -> String {
    format!("res://parts/{part}.tscn")
}

fn level(t: &Stage, name: &str, solids: &[Solid], parts: &[Placed]) {
    let (dimension, shape) =
        if solids[0].0.len() == 2 { ("2D", "RectangleShape2D") } else { ("3D", "BoxShape3D") };
    let path = format!("res://{}.tscn", name.to_lowercase());
    let root = format!("Node{dimension}");
    t.ok("create_scene", json!({"name": name, "root_type": root, "path": path}));
    for (position, size) in solids {
        let properties = json!({"position": position, "shape": {"class": shape, "size": size}});
        let shape = json!({"type": format!("CollisionShape{dimension}"), "properties": properties});
        let body = format!("StaticBody{dimension}");
        t.ok("add_node", json!({"parent_path": ".", "node_type": body, "children": [shape]}));
    }
    parts.iter().for_each(|part| place(t, *part));
    t.ok("save_scene", json!({}));
}

fn place(t: &Stage, (part, name, position): Placed) {
    let scene = json!({"scene_path": scene_of(part), "parent_path": ".", "node_name": name});
    t.ok("instantiate_scene", scene);
    if !position.is_empty() {
        t.set(name, "position", json!(position));
    }
}
