//! Has Godot compile the product's scripts with every typing warning made an error.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

pub const ADDON: &str = "addons/godot_mcp";
pub const TEMPLATES: &str = "rust/project/templates";

/// Godot 4.6 reads `exclude_addons` too, into its directory rules.
const STRICT_PROJECT: &str = "config_version=5

[debug]

gdscript/warnings/exclude_addons=false
gdscript/warnings/untyped_declaration=2
gdscript/warnings/unsafe_property_access=2
gdscript/warnings/unsafe_method_access=2
gdscript/warnings/unsafe_cast=2
gdscript/warnings/unsafe_call_argument=2
gdscript/warnings/unsafe_void_return=2
";

/// Checks the scripts in `folder`, installed as the addon of an empty project.
pub fn check(godot: &Path, folder: &Path) -> Result<()> {
    let project = tempfile::tempdir()?;
    let installed = project.path().join(ADDON);
    fs::create_dir_all(&installed)?;
    fs::write(project.path().join("project.godot"), STRICT_PROJECT)?;
    let (mut scripts, mut classes) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "gd") {
            fs::copy(entry.path(), installed.join(entry.file_name()))?;
            let script = format!("res://{ADDON}/{}", entry.file_name().display());
            classes.extend(class_entry(&script, &fs::read_to_string(entry.path())?));
            scripts.push(script);
        }
    }
    ensure!(!scripts.is_empty(), "{} holds no scripts.", folder.display());

    fs::create_dir(project.path().join(".godot"))?;
    let class_list = format!("list=[{}]\n", classes.join(", "));
    fs::write(project.path().join(".godot/global_script_class_cache.cfg"), class_list)?;

    let mut faults = String::new();
    for script in &scripts {
        let output = Command::new(godot)
            .args(["--headless", "--check-only", "--script", script, "--path"])
            .arg(project.path())
            .arg("--log-file")
            .arg(project.path().join("godot.log"))
            .output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() || said.contains("SCRIPT ERROR") {
            faults += &format!("\n{script} ({}):\n{said}", output.status);
        }
    }
    ensure!(faults.is_empty(), "{} fails the type check.\n{faults}", folder.display());
    eprintln!("{} scripts in {} are fully typed", scripts.len(), folder.display());
    Ok(())
}

/// What an editor's scan would note, so that other scripts can use this one's `class_name`.
fn class_entry(path: &str, source: &str) -> Option<String> {
    let after = |keyword: &str| source.lines().find_map(|line| line.strip_prefix(keyword));
    let (class, base) = (after("class_name ")?, after("extends ")?);
    Some(format!(
        r#"{{"class": &"{class}", "base": &"{base}", "path": "{path}", "language": &"GDScript",
        "is_abstract": false, "is_tool": false}}"#
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_fully_typed_code_passes() {
        let godot = crate::godot::find().unwrap().executable;
        let check_body = |body: &str| {
            let folder = tempfile::tempdir().unwrap();
            let source =
                format!("extends Node\nfunc f(any: Variant, node: Node) -> void:\n\t{body}\n");
            fs::write(folder.path().join("a.gd"), source).unwrap();
            check(&godot, folder.path())
        };
        check_body("print(any, node.name)").unwrap();
        for (body, complaint) in [
            ("var loose = 1", "has no static type"),
            ("node.missing()", "The method \"missing()\" is not present"),
            ("print(node.missing)", "The property \"missing\" is not present"),
            ("node.add_child(any)", "requires the subtype"),
            ("print(any as Node)", "is unsafe"),
        ] {
            let error = check_body(body).unwrap_err().to_string();
            assert!(error.contains(complaint) && error.contains("a.gd:3"), "{body}: {error}");
        }
    }
}
