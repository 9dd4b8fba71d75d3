//! The official clients, pinned in `e2e/clients`, against the real server and an editor's window.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use godot_mcp_protocol::catalog;

use crate::support::*;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/clients");

/// What a command prints, once it has succeeded.
fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|why| panic!("Cannot start {command:?}: {why}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A folder in the cache, which `install` fills once for each version of `pins`.
fn cached(kind: &str, pins: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let folder = std::env::home_dir().unwrap().join(".cache/godot-mcp/clients").join(kind);
    fs::create_dir_all(&folder).unwrap();
    let turn = File::create(folder.with_extension("lock")).unwrap();
    turn.lock().unwrap();
    let (pins, installed) = (fs::read(Path::new(SOURCES).join(pins)).unwrap(), folder.join("pins"));
    if fs::read(&installed).ok().as_ref() != Some(&pins) {
        install(&folder);
        fs::write(installed, pins).unwrap();
    }
    folder
}

fn node_packages() -> PathBuf {
    cached("node", "package-lock.json", |folder| {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(Path::new(SOURCES).join(file), folder.join(file)).unwrap();
        }
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        run(npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder));
    })
}

/// `perform` makes a list of requests, each a method and its parameters, and gives the results.
fn check(t: &Stage, perform: impl FnOnce(&Json) -> Json) {
    let node = json!({"parent_path": ".", "node_type": "Timer", "node_name": "Added"});
    let requests = json!([
        ["tools/list", {}],
        ["tools/call", {"name": "add_node", "arguments": node}],
        ["tools/call", {"name": "take_screenshot", "arguments": {"width": 64}}],
        ["tools/call", {"name": "delete_node", "arguments": {"node_path": "None"}}],
        ["resources/list", {}],
        ["resources/read", {"uri": "godot://scene"}],
        ["resources/read", {"uri": "godot://log"}],
        ["prompts/list", {}],
        ["prompts/get", {"name": "gdscript"}],
    ]);
    t.user("print('For the log of ~/')");
    let results: [Json; 9] = serde_json::from_value(perform(&requests)).unwrap();
    let [tools, _, picture, failed, resources, scene, log, prompts, prompt] = results;

    assert_eq!(column(&tools["tools"], "name"), Json::from_iter(catalog::all().map(|it| it.name)));
    assert_eq!(t.children("."), json!(["Added"]));
    let image = entry(&picture["content"], "mimeType", "image/png")["data"].as_str().unwrap();
    let image = std::io::Cursor::new(BASE64_STANDARD.decode(image).unwrap());
    assert_eq!(png::Decoder::new(image).read_info().unwrap().info().width, 64);
    assert_eq!(failed["isError"], true);
    assert_holds(&failed["content"], "node_not_found");
    entry(&resources["resources"], "uri", "godot://scene");
    assert_holds(&scene["contents"][0]["text"], "Added");
    assert_holds(&log["contents"][0]["text"], &t.expand("For the log of ~/"));
    entry(&prompts["prompts"], "name", "gdscript");
    assert_holds(&prompt["messages"][0]["content"]["text"], "# GDScript");
}

fn check_script(t: &Stage, interpreter: &Path, script: &Path) {
    let sandbox = t.editor.sandbox();
    check(t, |requests| {
        let mut client = sandbox.command(interpreter);
        client.arg(script).arg(sandbox.server().get_program()).arg(requests.to_string());
        serde_json::from_slice(&run(&mut client)).unwrap()
    });
}

pub fn the_typescript_client(t: &Stage) {
    // Node looks for packages beside the script.
    let script = node_packages().join("client.mjs");
    fs::copy(Path::new(SOURCES).join("client.mjs"), &script).unwrap();
    check_script(t, Path::new("node"), &script);
}

pub fn the_python_client(t: &Stage) {
    let [system, own] =
        if cfg!(windows) { ["python", "Scripts/python.exe"] } else { ["python3", "bin/python"] };
    let folder = cached("python", "requirements.txt", |folder| {
        run(Command::new(system).args(["-m", "venv", "--clear"]).arg(folder));
        let install = ["-m", "pip", "install", "--quiet", "--requirement", "requirements.txt"];
        run(Command::new(folder.join(own)).args(install).current_dir(SOURCES));
    });
    check_script(t, &folder.join(own), &Path::new(SOURCES).join("client.py"));
}

pub fn the_inspector(t: &Stage) {
    let sandbox = t.editor.sandbox();
    let program = node_packages().join("node_modules/@modelcontextprotocol/inspector-cli/build");
    let inspect = |request: &Json| {
        let (method, params) = (request[0].as_str().unwrap(), &request[1]);
        let mut command = sandbox.command("node");
        // It finds its own package.json from the working directory.
        command.current_dir(&program).args(["cli.js", "--cli"]);
        command.arg(sandbox.server().get_program()).args(["--method", method]);
        let name = if method == "tools/call" { "--tool-name" } else { "--prompt-name" };
        for (flag, key) in [(name, "name"), ("--uri", "uri")] {
            command.args(params[key].as_str().into_iter().flat_map(|value| [flag, value]));
        }
        for (key, value) in params["arguments"].as_object().into_iter().flatten() {
            command.arg("--tool-arg").arg(format!("{key}={value}"));
        }
        serde_json::from_slice::<Json>(&run(&mut command)).unwrap()
    };
    check(t, |requests| requests.as_array().unwrap().iter().map(inspect).collect());
}
