//! Importing assets from the disk, and from a stand-in for the two libraries on loopback.

mod stand_in;

use std::sync::Arc;

use anyhow::Result;
use godot_mcp_e2e::Sandbox;

use self::stand_in::{StandIn, TRIANGLE, corners, zip_of};
use crate::support::*;

tests! {
    alone: imports_and_credits;
}

fn imports_and_credits(sandbox: &Arc<Sandbox>) -> Result<()> {
    let unlisted = StandIn::start(String::new())?;
    let server = StandIn::start(unlisted.origin.clone())?;
    let editor = Launch::headless()
        .env("GODOT_MCP_ASSET_ORIGINS", &server.origin)
        .env("GODOT_MCP_POLYHAVEN_API", &server.origin)
        .env("GODOT_MCP_AMBIENTCG_API", &format!("{}/v2", server.origin))
        .with_user()
        .start(sandbox)?;
    let t = &Stage::new(&editor, "imports");
    from_the_disk(t);
    bad_local_sources(t);
    no_zip_entry_leaves_its_folder(t);
    assert!(server.asked().is_empty());
    from_the_libraries(t, &server);
    from_addresses(t, &server, &unlisted);
    editor.quit()
}

fn local(t: &Stage, name: &str, bytes: impl AsRef<[u8]>) -> Json {
    let path = t.editor.sandbox().home().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    json!({"source": path, "destination": "~/art"})
}

fn credit(t: &Stage, asset: &str) -> Json {
    t.read("asset_credits.json").parse::<Json>().unwrap()["assets"][asset].clone()
}

fn from_the_disk(t: &Stage) {
    let mut args = local(t, "é sheet.svg", SHEET);
    args["import_options"] = json!({"svg/scale": 2});
    args["author"] = json!("Me \"too\"");
    let reply = t.edit("import_asset", args.clone());
    let asset = "~/art/é sheet.svg";
    assert_has(&reply, json!({"assets": [{"path": asset, "class": "CompressedTexture2D"}]}));
    let width = || t.user(&format!("return load('{asset}').get_width()"));
    assert_has(&width(), json!(128.0));
    t.refused("import_asset", args, "already_exists");
    let uid = t.ok("convert_uid", json!({"path": asset}))["uid"].take();
    t.gives("import_asset", json!({"source": uid}), json!({"assets": [{"path": asset}]}));
    t.gives("audit_licenses", json!({}), json!({"unrecorded": [asset]}));
    t.gives("find_unused_resources", json!({}), json!({"unused": [asset]}));

    t.edit(
        "import_asset",
        json!({"source": asset, "license": "MIT", "import_options": {"svg/scale": 3}}),
    );
    assert_has(&width(), json!(192.0));
    assert_eq!(
        credit(t, asset),
        json!({"source": "é sheet.svg", "author": "Me \"too\"", "license": "MIT"})
    );
    t.gives("audit_licenses", json!({}), json!({"unrecorded": [], "licenses": {"MIT": 1}}));
    t.ok("undo", json!({}));
    assert_has(&width(), json!(128.0));
    assert!(credit(t, asset)["license"].is_null());

    let reply = t.edit(
        "import_asset",
        local(t, "pack.zip", zip_of(&["in/a.svg", "run.gd", "__MACOSX/._a.svg"])),
    );
    assert_has(&reply, json!({"assets": [{"path": "~/art/in/a.svg"}], "skipped": ["run.gd"]}));
    // Its credit is no use of it.
    assert_holds(t.ok("find_unused_resources", json!({})), "~/art/in/a.svg");
    t.ok("delete_file", json!({"path": "~/art/in/a.svg"}));
    local(t, "data/tri.bin", corners());
    t.gives(
        "import_asset",
        local(t, "tri.gltf", TRIANGLE),
        json!({"assets": [{"class": "PackedScene"}]}),
    );
    t.ok("instantiate_scene", json!({"scene_path": "~/art/tri.gltf", "parent_path": "."}));
}

fn bad_local_sources(t: &Stage) {
    t.refused("import_asset", local(t, "notes.txt", "private"), "unsupported");
    for name in ["../out.svg", "a/../../out.svg", "/out.svg", "..\\out.svg"] {
        t.refused("import_asset", local(t, "bad.zip", zip_of(&["fine.svg", name])), "invalid_path");
    }
    t.refused("import_asset", local(t, "empty.zip", zip_of(&["run.gd"])), "unsupported");
    let mut args = local(t, "b.svg", SHEET);
    args["import_options"] = json!({"svg/scal": 2});
    assert_holds(t.refused("import_asset", args, "property_not_found"), "'svg/scale'");
    for part in [
        "Error importing",
        "Failed loading resource",
        "Error loading",
        "ERR_FILE_CORRUPT",
        "Not a PNG",
        "Condition",
    ] {
        t.editor.expect_error(part);
    }
    t.refused("import_asset", local(t, "fake.png", "not an image"), "invalid_value");
    t.editor.check_output().unwrap();
}

/// Seeded names of every doubtful shape. The entries are buffers, which cost no import.
fn no_zip_entry_leaves_its_folder(t: &Stage) {
    const PARTS: [&str; 12] =
        ["a", "b", "é c", "d", "..", ".", "", ".. ", " ..", "C:", ".git", "%2e%2e"];
    let sandbox = t.editor.sandbox();
    let buffers = || -> Vec<_> {
        let all = walkdir::WalkDir::new(sandbox.project().parent().unwrap()).into_iter().flatten();
        all.map(|entry| entry.into_path()).filter(|path| path.ends_with("entry.bin")).collect()
    };
    let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..40 {
        let folders = (0..random.usize(1..4))
            .map(|_| format!("{}{}", PARTS[random.usize(..12)], ["/", "\\"][random.usize(..2)]));
        let name = folders.collect::<String>() + "entry.bin";
        let mut args = local(t, "any.zip", zip_of(&[&name, "fine.svg"]));
        args["destination"] = json!(format!("~/zips/{round}"));
        let (before, folder) = (buffers(), sandbox.path(&t.expand(&format!("~/zips/{round}"))));
        let outcome = t.client.call("import_asset", t.args(args));
        let new: Vec<_> = buffers().into_iter().filter(|path| !before.contains(path)).collect();
        assert!(new.iter().all(|path| path.starts_with(&folder)), "{name:?} gave {new:?}");
        if let Err(error) = outcome {
            assert!(error["code"] == "invalid_path" && !folder.exists(), "{name:?} gave {error}");
        }
        taken += new.len();
    }
    assert!((5..35).contains(&taken), "{taken} were taken");
}

fn from_the_libraries(t: &Stage, server: &StandIn) {
    let found = t.ok("find_asset", json!({"query": "Rock stone", "type": "model"}));
    assert_eq!(
        column(&found["results"], "source"),
        json!(["polyhaven:boulder", "polyhaven:mossy_rock", "ambientcg:Rock1"])
    );
    assert_holds(&server.asked()[1], "q=Rock%20stone&type=3DModel");
    t.refused("import_asset", json!({"source": "polyhaven:boulder"}), "invalid_argument");
    assert_eq!(server.asked().len(), 2);

    let fetch = |source: &str| json!({"source": source, "license_acknowledged": true});
    t.gives("import_asset", fetch("polyhaven:boulder"), json!({"assets": [{"path": "res://assets/boulder/boulder_1k.gltf", "class": "PackedScene"}]}));
    let expected = json!({"source": "https://polyhaven.com/a/boulder", "author": "A. Mason", "license": "CC0-1.0"});
    assert_eq!(credit(t, "res://assets/boulder/boulder_1k.gltf"), expected);
    t.gives(
        "import_asset",
        fetch("ambientcg:Rock1"),
        json!({"count": 2, "skipped": ["Rock1.usdc"]}),
    );
    assert!(server.asked().contains(&"/get?file=Rock1_1K-JPG.zip".into()));
    t.err(
        "import_asset",
        json!({"source": "ambientcg:Rock1", "license_acknowledged": true, "resolution": "9k"}),
        "not_found",
    );
}

fn from_addresses(t: &Stage, server: &StandIn, unlisted: &StandIn) {
    let fetch = |origin: &str, path: &str| json!({"source": format!("{origin}/{path}"), "destination": "~/web", "license": "CC-BY-4.0", "license_acknowledged": true});
    t.edit("import_asset", fetch(&server.origin, "near.svg?token=secret"));
    assert_eq!(t.read("~/web/near.svg"), SHEET);
    assert_lacks(t.read("asset_credits.json"), "secret");
    for (path, code) in [
        ("away.svg", "invalid_path"),
        ("loop.svg", "io"),
        ("huge.svg", "too_large"),
        ("cut.svg", "io"),
        ("none.svg", "io"),
        ("a.gd", "unsupported"),
    ] {
        t.refused("import_asset", fetch(&server.origin, path), code);
    }
    t.refused("import_asset", fetch(&unlisted.origin, "near.svg"), "invalid_path");
    assert!(unlisted.asked().is_empty());

    let stalled = t.client.send("import_asset", t.args(fetch(&server.origin, "stall.svg")));
    t.wait_until("the request", || server.asked().contains(&"/stall.svg".into()));
    t.another("other").add("Meanwhile", "Node");
    t.client.cancel(stalled);
    assert_holds(t.children("."), "Meanwhile");
}
