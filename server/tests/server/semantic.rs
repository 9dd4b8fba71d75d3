//! The embedding model. It is downloaded once, into Cargo's target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use godot_mcp_protocol::json;
use godot_mcp_server::semantic::Model;

use crate::support::{Home, assert_says, body, write};

const INSTALLED: &str = ".godot-mcp/models/all-MiniLM-L6-v2";

static MODEL: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model-home");
    if !home.join(INSTALLED).join("model.safetensors").exists() {
        let private = Home::new();
        let mut setup = private.server();
        setup.env("HOME", &home).env("USERPROFILE", &home).args(["setup", "--semantic"]);
        let output = setup.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    home.join(INSTALLED)
});

/// The figures are every 64th of those from ONNX Runtime and Hugging Face's tokenizer, in Python.
#[test]
fn semantic_embeddings_match_the_reference() {
    let model = Model::load(&MODEL).unwrap();
    let long = "hit point ".repeat(100);
    for (text, expected) in [
        (
            "where does the player take damage",
            [0.05194, 0.07253, 0.03517, -0.01652, -0.00824, -0.12808],
        ),
        (
            "Héllo, wörld! take_damage(3.5) 敌人 unsplittablewordzq 🙂",
            [-0.04431, 0.05054, -0.0346, 0.05033, -0.08574, -0.05576],
        ),
        (&long, [-0.01882, 0.01989, -0.04054, -0.05308, 0.10644, -0.1272]),
    ] {
        let actual: Vec<f32> = model.embed(text).into_iter().step_by(64).collect();
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(is_close, "{text}: {actual:?}");
    }
}

#[test]
fn semantic_search_finds_what_shares_no_word_with_the_question() {
    let home = Home::new();
    let project = home.project("game");
    let source = "func purchase():\n\tgold -= price\nfunc leap():\n\tvelocity.y = -9\n";
    write(&project.join("hero.gd"), source);
    let search = || {
        let mut client = crate::support::Client::start(home.server().current_dir(&project));
        body(&client.call("search_code", json!({"query": "buying things with money"})))
    };
    let setup = |from: &Path| {
        home.server().args(["setup", "--semantic", "--model-folder"]).arg(from).output().unwrap()
    };

    write(&home.path.join("wrong/vocab.txt"), "[PAD]\n");
    let refused = setup(&home.path.join("wrong"));
    assert!(!refused.status.success());
    assert_says(String::from_utf8_lossy(&refused.stderr), &["vocab.txt is not that of"]);
    assert_eq!(search(), json!({"results": [], "ranking": "words"}));

    assert!(setup(&MODEL).status.success());
    let found = search();
    assert_eq!(found["ranking"], "words and meaning");
    assert_eq!(found["results"][0]["function"], "purchase");

    // A later server reads the embeddings instead of making them: blanked, they match nothing.
    let cache = fs::read_dir(home.path.join(".godot-mcp/cache")).unwrap().next().unwrap().unwrap();
    let mut records = fs::read(cache.path()).unwrap();
    records.chunks_mut(8 + 4 * 384).for_each(|record| record[8..].fill(0));
    fs::write(cache.path(), records).unwrap();
    assert_eq!(search()["results"], json!([]));

    let editor = home.editor("game");
    let mut client = crate::support::Client::start(home.server().current_dir(&project));
    let call = client.begin("search_code", json!({"query": "money"}));
    let mut paused = editor.accept();
    let (id, failure) =
        (paused.next()["id"].take(), json!({"code": "not_allowed", "message": "Paused."}));
    paused.send(json!({"type": "tool_result", "id": id, "failure": failure}));
    assert_eq!(crate::support::failure(&client.result(call))["code"], "not_allowed");
}
