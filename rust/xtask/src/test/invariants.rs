//! Holds the tree to `docs/architecture.md`, where the compiler does not.

use std::process::Command;

use crate::build::cargo;
use crate::host;

/// The path and text of each Rust file under `folder`.
fn sources(folder: &str) -> Vec<(String, String)> {
    let mut git = Command::new("git");
    git.current_dir(host::repository()).args(["ls-files", "-co", "--exclude-standard", folder]);
    let listed = host::read(&mut git).unwrap();
    let read = |path: &str| {
        Some((path.to_owned(), std::fs::read_to_string(host::repository().join(path)).ok()?))
    };
    let files = Vec::from_iter(listed.lines().filter(|it| it.ends_with(".rs")).filter_map(read));
    assert!(!files.is_empty(), "{folder} holds no Rust");
    files
}

#[test]
fn no_crate_links_what_it_must_not_know() {
    for (package, strangers) in [
        ("godot-mcp-protocol", &["godot-ffi", "rmcp", "tokio", "tungstenite"][..]),
        ("godot-mcp-project", &["godot-ffi", "rmcp"]),
        ("godot-mcp", &["godot-ffi"]),
        ("godot-mcp-extension", &["rmcp"]),
        ("godot-mcp-e2e", &["godot-ffi", "rmcp"]),
    ] {
        let options = ["--package", package, "--edges", "normal,dev", "--prefix", "none"];
        let tree = host::read(cargo("tree").args(options)).unwrap();
        let mut linked = tree.lines().filter_map(|line| line.split(' ').next());
        assert_eq!(linked.next(), Some(package));
        assert_eq!(linked.find(|name| strangers.contains(name)), None, "in {package}");
    }
}

#[test]
fn the_bridge_never_touches_godot() {
    for (path, text) in sources("rust/extension/src/bridge") {
        assert!(!text.contains("godot::"), "{path} uses the engine");
        // These two have a side that other threads may use.
        for used in text.split("crate::").skip(1) {
            let is_shared = used.starts_with("dispatch") || used.starts_with("log");
            assert!(is_shared, "{path} uses crate::{used:.20}");
        }
    }
}

#[test]
fn the_history_and_the_network_each_have_one_door() {
    let files = sources("rust/extension/src");
    for (word, door) in [("create_action", "/edit/step.rs"), ("HttpClient", "/assets/web.rs")] {
        let users = files.iter().filter(|(_, text)| text.contains(word)).map(|(path, _)| path);
        let users = Vec::from_iter(users);
        assert!(matches!(users[..], [only] if only.ends_with(door)), "{word} is in {users:?}");
    }
}

#[test]
fn each_file_says_what_its_job_is_and_stays_short() {
    for (path, text) in sources(".").iter().filter(|(path, _)| !path.ends_with("/tests.rs")) {
        assert!(text.starts_with("//!"), "{path} has no //! line");
        assert!(text.lines().count() <= 500, "{path} has over 500 lines");
    }
}
