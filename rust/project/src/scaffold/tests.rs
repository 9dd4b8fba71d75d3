//! The templates as data, and the options that callers give them.

use godot_mcp_protocol::{catalog, json};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn planned(template: &str, options: Json) -> Result<Part> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.tscn"), "").unwrap();
    let options = serde_json::from_value(options).unwrap();
    plan(&Project::new(folder.path()), template, options, |_| None)
}

#[test]
fn every_template_is_whole_and_is_named_by_the_tool() {
    let described = catalog::find("scaffold").unwrap().schema().to_string();
    for id in template_names() {
        assert!(described.contains(id.trim_end_matches("_2d").trim_end_matches("_3d")), "{id}");
        let mut options = json!({"folder": "res://parts/é b", "name": "mine"});
        for name in &MANIFEST.templates[id].required {
            options[name] = "level.tscn".into();
        }
        let part = planned(id, options).unwrap();
        for (index, (path, text)) in part.files.iter().enumerate() {
            for link in text.split('"').filter(|piece| piece.starts_with(FOLDER)) {
                let is_made = part.files[..index].iter().any(|(made, _)| made.as_str() == link);
                assert!(is_made, "{path} of {id} needs {link}");
            }
        }
    }
    let owned: usize = template_names().map(|id| files_of(id).len()).sum();
    assert_eq!(owned + 1, FILES.files().count(), "each file belongs to one template");
}

#[test]
fn options_are_converted_or_refused_with_what_would_do() {
    let loose = json!({"damage": "4", "chase_speed": 90, "view": "Top Down", "sight_range": null});
    let part = planned("Enemy 2D", loose).unwrap();
    let script = &part.files[1].1;
    for line in ["damage: int = 4\n", "chase_speed: float = 90.0\n", "String = \"top_down\"\n"] {
        assert!(script.contains(line), "{line}");
    }
    assert_eq!(part.options["sight_range"], 240.0);
    for (template, options, hint) in [
        ("enemy", json!({}), "enemy_2d, enemy_3d, first_person_3d"),
        ("health", json!({"max": 1}), "'maximum'? Choose from: folder, name, maximum, "),
        ("health", json!({"maximum": 0}), "a whole number from 1 to 100000"),
        ("health", json!({"maximum": 1.5}), "a whole number"),
        ("health", json!({"invulnerable_seconds": "nan"}), "a number from 0 to 60"),
        ("health", json!({"on_death": "explode"}), "one of free_parent, restart_scene, nothing"),
        ("health", json!({"name": "../a"}), "letters, digits"),
        ("health", json!({"folder": "res://../a"}), "inside the project"),
        ("health", json!({"folder": 1}), "Pass text"),
        ("hud", json!({"name": "health"}), "another name"),
        ("hud", json!({"score_label": "a".repeat(501)}), "up to 500 bytes"),
        ("main_menu", json!({"game_scene": ""}), "Pass it in options"),
        ("main_menu", json!({"game_scene": "levl.tscn"}), "res://level.tscn"),
    ] {
        let error = planned(template, options).unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
}

#[test]
fn a_file_saved_on_windows_is_still_the_same_file() {
    let folder = tempfile::tempdir().unwrap();
    let saved = format!("\u{feff}{}", text_of("health.gd").replace('\n', "\r\n"));
    std::fs::write(folder.path().join("health.gd"), saved).unwrap();
    let options = || Object::from_iter([("folder".into(), "res://".into())]);
    for template in ["health", "hud"] {
        let class = |_: &str| Some("res://health.gd".into());
        let part = plan(&Project::new(folder.path()), template, options(), class).unwrap();
        assert_eq!(part.reused[0].as_str(), "res://health.gd");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn text_stays_one_literal(title in "[\"\\\\\n\r\t#%$é\u{202e}a-c ]{0,20}") {
        let part = planned("pause_menu", json!({"title": title})).unwrap();
        let script = &part.files[0].1;
        prop_assert_eq!(script.lines().count(), text_of("pause_menu.gd").lines().count());
        let literal = script.lines().find_map(|line| line.strip_prefix("@export var title: String = "));
        prop_assert_eq!(serde_json::from_str::<String>(literal.unwrap()).unwrap(), title);
    }
}
