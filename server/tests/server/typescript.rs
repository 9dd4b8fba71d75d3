//! The official TypeScript SDK's client against the real server.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use godot_mcp_protocol::{Json, catalog, json};

use crate::support::{Home, SERVER, body, failure};

#[test]
fn the_official_client_lists_and_calls_tools() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/typescript");
    let package = tempfile::tempdir().unwrap();
    for file in ["package.json", "package-lock.json", "client.mjs"] {
        fs::copy(source.join(file), package.path().join(file)).unwrap();
    }
    let installed = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"])
        .current_dir(&package)
        .output()
        .expect("this test needs Node.js 20 or later, with npm");
    assert!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));

    let home = Home::new();
    let editor = home.editor("game");
    let mut node = home.command("node");
    let node = node.arg(package.path().join("client.mjs")).arg(SERVER).stdout(Stdio::piped());
    let node = node.spawn().unwrap();
    let mut connection = editor.accept();
    let call = connection.next();
    let images = json!([{"mime_type": "image/png", "data": "AAAA"}]);
    let result = json!({"width": call["args"]["width"]});
    connection
        .send(json!({"type": "tool_result", "id": call["id"], "result": result, "images": images}));

    let output = node.wait_with_output().unwrap();
    assert!(output.status.success());
    let seen: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(seen["tools"], catalog::all().map(|spec| spec.name).collect::<Json>());
    assert_eq!(body(&seen["screenshot"]), json!({"width": 64}));
    assert_eq!(seen["screenshot"]["content"][1]["mimeType"], "image/png");
    assert_eq!(failure(&seen["unknown"])["code"], "unknown_tool");
}
