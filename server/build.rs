//! Prepares what the server embeds. `cargo install` keeps only the program, so there the editor
//! library is built too, and goes inside it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}

fn main() {
    println!("cargo::rerun-if-changed=../addons/godot_mcp");
    println!("cargo::rerun-if-changed=skills");
    let out = PathBuf::from(variable("OUT_DIR"));
    // Cargo leaves this file in the checkouts that it makes itself.
    let is_install = Path::new("../.cargo-ok").exists();
    let library = if is_install { build_library(&out.join("target")) } else { Vec::new() };
    fs::write(out.join("library"), library).expect("OUT_DIR can be written");
}

/// In a target folder of its own, since the outer build has locked the usual one.
fn build_library(target_dir: &Path) -> Vec<u8> {
    let profile = variable("PROFILE");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--package", "godot-mcp-extension"]);
    // Naming the host as the target would build twice all that macros share with the library.
    let foreign = Some(variable("TARGET")).filter(|target| *target != variable("HOST"));
    cargo.env_remove("CARGO_BUILD_TARGET").args(foreign.iter().flat_map(|it| ["--target", it]));
    cargo.args((profile == "release").then_some("--release"));
    cargo.env("CARGO_TARGET_DIR", target_dir).env("CARGO_BUILD_BUILD_DIR", target_dir);
    let status = cargo.stdout(std::io::stderr()).status().expect("Cargo can be started");
    assert!(status.success(), "The editor library did not build.");
    let name = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => "godot_mcp.dll",
        "macos" => "libgodot_mcp.dylib",
        _ => "libgodot_mcp.so",
    };
    let folder = target_dir.join(foreign.unwrap_or_default()).join(profile);
    fs::read(folder.join(name)).expect("Cargo made the library")
}
