//! Builds a preset in a second, headless engine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_project::child::Tail;
use godot_mcp_project::disk;
use godot_mcp_protocol::catalog::export::ExportProject;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::wire::GAME_VARIABLE;
use godot_mcp_protocol::{Code, Error, Json, Result, json};
use tempfile::TempDir;
use tokio::sync::Mutex;

use super::presets::templates::how_to_get_templates;
use super::presets::{Preset, check_artifact_name, check_name};
use super::project::MAIN_SCENE;
use super::scene::save_all;
use super::{EditorTool, off_main_thread};
use crate::child;
use crate::dispatch::Hold;
use crate::editor::{Cx, backups, files};
use crate::engine::{project, setting_text};

/// Two exports at once would share the project's cache of converted files.
static TURN: Mutex<()> = Mutex::const_new(());

impl EditorTool for ExportProject {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let name = self.preset_name.trim();
        let output = output_of(name, self.output_path)?;
        let is_pack = output.extension().is_some_and(|ending| ending == "pck");
        if !is_pack && setting_text(MAIN_SCENE).is_empty() {
            return Err(Error::new(
                Code::NoScene,
                "The project has no main scene, so its build would not start.",
            )
            .hint(format!("Set {MAIN_SCENE} with set_project_setting.")));
        }
        let saved = save_all(cx).await?;
        cx.release(Hold::Nobody);
        let _turn = TURN.lock().await;

        let failed = |cause| Error::io(format!("export to {}", output.display()), cause);
        let staging = Arc::new(staging_for(&output).map_err(failed)?);
        let staged = staging.path().join(output.file_name().unwrap_or_default());
        let mode = match (is_pack, self.debug) {
            (true, _) => "--export-pack",
            (_, true) => "--export-debug",
            _ => "--export-release",
        };
        let mut command = Command::new(Os::singleton().get_executable_path().to_string());
        command
            .arg("--headless")
            .arg("--path")
            .arg(project().root())
            .args([mode, name])
            .arg(&staged);
        command.env_remove("GODOT_MCP_PORT").env_remove(GAME_VARIABLE);

        let (mut tail, mut errors) = (Tail::<4_000>::default(), Vec::new());
        let hear = |lines: Vec<String>| {
            let (steps, said): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| is_step(line));
            steps.into_iter().last().into_iter().for_each(|step| cx.progress(step));
            for line in said.into_iter().filter(|line| !line.is_empty() && !is_banner(line)) {
                let is_new_error = line.contains("ERROR:") && !errors.contains(&line);
                errors.extend((is_new_error && errors.len() < 10).then(|| line.clone()));
                tail.push(line);
            }
        };
        let status = child::follow(command, staging.clone(), hear).await.map_err(failed)?;
        let said = tail.text();
        if !status.success() || !staged.exists() {
            let (cause, hint) = if said.contains("export_templates") {
                ("its export templates are not installed".into(), how_to_get_templates())
            } else {
                let cause =
                    if status.success() { "nothing was built".into() } else { status.to_string() };
                (cause, "Mend what the output names. An earlier build is untouched.".into())
            };
            let error =
                Error::new(Code::Failed, format!("The preset '{name}' did not export: {cause}."));
            return Err(error.hint(hint).detail("output", said));
        }

        let folder = output.parent().unwrap_or(project().root()).to_owned();
        protect_replaced(staging.path(), &folder)?;
        let files =
            off_main_thread(move || move_into(staging.path(), &folder)).await?.map_err(failed)?;
        let reply = json!({"preset": name, "output_path": output.to_string_lossy(), "debug": self.debug, "files": files, "output": said});
        Ok(reply.with("errors", errors).with("saved", saved))
    }
}

/// What the engine and this library print whenever they start, which says nothing of the build.
fn is_banner(line: &str) -> bool {
    ["Godot Engine v", "Initialize godot-rust"].iter().any(|start| line.starts_with(start))
}

/// Such as `[  42% ] savepack | Storing File`.
fn is_step(line: &str) -> bool {
    line.starts_with('[') && line.get(6..8) == Some(" ]")
}

fn output_of(name: &str, asked: Option<String>) -> Result<PathBuf> {
    let presets = Preset::all()?;
    let preset = presets.iter().find(|preset| preset.text("name") == name).ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is no export preset '{name:.80}'."))
            .suggest(name, presets.iter().map(|preset| preset.text("name")))
            .or_hint("create_export_preset adds one.")
    })?;
    check_name(name)?;
    let path =
        asked.as_deref().filter(|path| !path.is_empty()).unwrap_or(preset.text("export_path"));
    if path.is_empty() {
        return Err(Error::argument(format!("The preset '{name}' has no export path."))
            .hint("Pass output_path."));
    }
    if path != preset.text("export_path") {
        check_artifact_name(path)?;
    }
    Ok(project().root().join(path.trim().trim_start_matches("res://")))
}

/// A hidden folder beside the output, so that a failed or cancelled export spoils no earlier build.
fn staging_for(output: &Path) -> io::Result<TempDir> {
    let made = disk::make_parents(output)?;
    // Or the editor would import the build's icons, and the next export would pack them.
    if let Some(folder) =
        made.first().filter(|folder| folder.canonicalize().is_ok_and(|real| is_in_project(&real)))
    {
        fs::write(folder.join(".gdignore"), "")?;
    }
    tempfile::Builder::new().prefix(".export").tempdir_in(output.parent().unwrap_or(output))
}

fn is_in_project(real: &Path) -> bool {
    project().root().canonicalize().is_ok_and(|root| real.starts_with(root))
}

/// Refuses to replace a read-only file, and backs up those of the project's own.
fn protect_replaced(staging: &Path, to: &Path) -> Result<()> {
    /// A larger file is an earlier build, which would push all other backups out.
    const BACKED_UP_BYTES: u64 = 16 * 1024 * 1024;
    for built in disk::entries(staging) {
        let target = to.join(built.strip_prefix(staging).unwrap_or(&built));
        disk::check_writable(&target).map_err(|cause| {
            Error::io(format!("replace {}", target.display()), cause)
                .hint("Choose another output_path.")
        })?;
        let is_small = target.metadata().is_ok_and(|file| file.len() <= BACKED_UP_BYTES);
        let own = project().resolve(&target.to_string_lossy()).ok();
        own.filter(|file| is_small && files::is_indexed(file))
            .iter()
            .try_for_each(backups::keep_file)?;
    }
    Ok(())
}

/// Moves each entry of `from` into `to`, merging folders, and lists them.
fn move_into(from: &Path, to: &Path) -> io::Result<Vec<Json>> {
    let mut moved = Vec::new();
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (about, target) = (entry.metadata()?, to.join(entry.file_name()));
        if about.is_dir() && target.is_dir() {
            move_into(&entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), target)?;
        }
        let name = json!({"name": entry.file_name().to_string_lossy()});
        moved.push(name.with("bytes", about.is_file().then_some(about.len())));
    }
    moved.sort_by_key(|file| file["name"].to_string());
    Ok(moved)
}
