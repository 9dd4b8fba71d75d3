//! Seeded random renames and moves, none of which may bring a new engine error.
//!
//! `SHUFFLE_PROJECT` names another project to work on a copy of, and `SHUFFLE_STEPS` a count.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use godot_mcp_e2e::Sandbox;
use godot_mcp_project::Project;
use godot_mcp_project::index::{FileId, Index, Kind};
use rand::prelude::*;

use crate::support::*;

tests! {
    alone: random_renames_and_moves_break_nothing;
}

/// Loads every script and resource, and builds every scene.
const LOAD_ALL: &str = "extends SceneTree
func _initialize() -> void:
	visit('res://')
	quit()
func visit(folder: String) -> void:
	for entry in ResourceLoader.list_directory(folder):
		if entry.ends_with('/') and entry != 'addons/':
			visit(folder + entry)
		elif entry.get_extension() in ['gd', 'tres', 'tscn', 'gdshader']:
			var loaded := load(folder + entry)
			if loaded is PackedScene:
				loaded.instantiate().free()
";

/// The engine's complaints in loading everything and in a short run, without the names in them.
fn complaints(game: &Game) -> BTreeSet<String> {
    let loader = game.sandbox.home().join("load_all.gd");
    std::fs::write(&loader, LOAD_ALL).unwrap();
    let output = game.play(&["--script", loader.to_str().unwrap()]) + "\n" + &game.play(&[]);
    // Whether a sound is still playing at exit is a matter of timing.
    let counts = |line: &&str| {
        ["ERROR", "WARNING", "round "].iter().any(|word| line.contains(word))
            && !line.contains("at exit")
    };
    let nameless = |line: &str| {
        Vec::from_iter(line.split(' ').filter(|word| !word.contains(['/', '"', '\'']))).join(" ")
    };
    output.lines().filter(counts).map(nameless).collect()
}

/// A call. `None` if the project has nothing of the kind drawn.
fn draw(index: &Index, random: &mut StdRng, fresh: &str) -> Option<(&'static str, Json)> {
    let own = index.ids().filter(|id| !index[*id].path.starts_with("res://addons/"));
    let mut file = |is_wanted: fn(&Index, FileId) -> bool| {
        let files: Vec<FileId> = own.clone().filter(|id| is_wanted(index, *id)).collect();
        files.choose(random).copied()
    };
    let script = file(|index, id| index[id].kind == Kind::Script);
    let scene = file(|index, id| index[id].kind == Kind::Scene);
    let any =
        file(|index, id| !index[id].links.is_empty() && index[id].path != "res://project.godot")?;
    let any = &index[index.principal(any)].path;
    let (folder, name) = any.rsplit_once('/')?;
    match random.random_range(0..10) {
        0..4 => {
            let (file, script) = (&index[script?], index[script?].script.as_ref()?);
            let names =
                script.members.iter().map(|member| member.name).chain(script.classes[0].name);
            let symbol = file.slice(names.choose(random)?);
            Some((
                "rename_symbol",
                json!({"script_path": file.path, "symbol": symbol, "new_name": fresh}),
            ))
        }
        4..6 => {
            Some(("move_file", json!({"path": any, "new_path": format!("{fresh}/{fresh}_{name}")})))
        }
        6 => {
            folder.contains("//").then(|| ("move_file", json!({"path": folder, "new_path": fresh})))
        }
        kind => {
            let scene = scene?;
            let (node, _) = index.own_places(scene).skip(1).choose(random)?;
            let mut args = json!({"scene": index[scene].path, "node_path": index.path_of(node)});
            if kind < 9 {
                args["new_name"] = fresh.into();
                return Some(("rename_node", args));
            }
            // Bodies, shapes and the like need a parent of the class that they had.
            let parent = index.node(node).parent?;
            let class = |place| index.class_of(place);
            let old = index.places(scene).nth(parent)?;
            let alike = index
                .own_places(scene)
                .map(|(place, _)| place)
                .filter(|p| *p != old && class(*p) == class(old));
            args["new_parent_path"] = index.path_of(alike.choose(random)?).into();
            Some(("move_node", args))
        }
    }
}

fn random_renames_and_moves_break_nothing(_: &Arc<Sandbox>) -> Result<()> {
    let source = std::env::var("SHUFFLE_PROJECT").unwrap_or(ARENA.into());
    let steps: usize = std::env::var("SHUFFLE_STEPS").map_or(Ok(12), |steps| steps.parse())?;
    let game = Game::open(Sandbox::copy_of(&source)?)?;
    let project = Project::new(game.sandbox.project());
    let known = complaints(&game);
    let mut random = StdRng::seed_from_u64(5);
    let (mut done, mut refused, mut unproved) = (0, 0, 0);
    // A node that nothing else names changes in memory alone, until its scene is saved.
    let files_once_saved = || {
        game.client.ok("save_scene", json!({"all": true}));
        game.files()
    };
    for attempt in 0..steps * 10 {
        let drawn = draw(&project.index(), &mut random, &format!("fresh_{attempt}"));
        let Some((tool, args)) = drawn.filter(|_| done < steps) else { continue };
        if let Some(scene) = args["scene"].as_str() {
            game.client.ok("open_scene", json!({"scene_path": scene}));
            game.client.ok("save_scene", json!({}));
        }
        let before = game.files();
        let reply = game.client.call(tool, args.clone());
        if let Err(error) = &reply {
            let is_failure = ["internal", "failed", "io", "transport", "timeout"]
                .map(Json::from)
                .contains(&error["code"]);
            assert!(!is_failure, "{tool} {args} gave {error}");
            assert_eq!(game.changed_since(&before), [""; 0], "after refusing {tool} {args}");
            println!("refused: {tool} {args}: {}", error["message"]);
            // A rename that would not compile is tried, so the compiler has had its say.
            if error["code"] == "compile_error" {
                drop(game.editor.check_output());
            }
        }
        let Ok(reply) = reply else {
            refused += 1;
            continue;
        };
        let after = files_once_saved();
        game.editor.check_output().with_context(|| format!("At or before {tool} {args}"))?;
        let new = Vec::from_iter(complaints(&game).difference(&known).cloned());
        game.client.ok("undo", json!({}));
        files_once_saved();
        assert_eq!(game.changed_since(&before), [""; 0], "after undoing {tool} {args}");
        // The caller is told to see to these by hand, so such a step may well break something.
        if reply.get("unproved").is_some() {
            println!("unproved, with {} new errors: {tool} {args}", new.len());
            unproved += 1;
            continue;
        }
        assert_eq!(new, [""; 0], "after {tool} {args}, which gave {reply}");
        game.client.ok("redo", json!({}));
        files_once_saved();
        assert_eq!(game.changed_since(&after), [""; 0], "after redoing {tool} {args}");
        done += 1;
    }
    assert_eq!(done, steps);
    println!("{source}: {done} made, {unproved} with unproved uses, {refused} refused");
    game.editor.quit()
}
