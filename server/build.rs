//! Rebuilds the server when a file is added to the addon that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=../addons/godot_mcp");
}
