//! `cargo xtask dist`: the archive that users download, and a trial of each way to install.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::{Sandbox, process};
use godot_mcp_protocol::VERSION;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::build::{self, cargo};
use crate::{godot, host};

/// A new user's way to a first edit, as the README gives it.
const FIRST_COMMANDS: [&str; 2] = [
    "setup --new my_game --client claude-code",
    "call --project my_game --launch create_scene name=main root_type=Node2D",
];

#[derive(clap::Args)]
pub struct Options {
    /// Then try the archive, and `cargo install` of the last commit, outside the checkout
    #[arg(long)]
    check: bool,
    /// Use debug builds, which are quicker to make
    #[arg(long)]
    debug: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let (server, method) = match options.debug {
        true => (build::debug()?, CompressionMethod::Stored),
        false => (build::dist()?, CompressionMethod::Deflated),
    };
    let archive = pack(&server, server.parent().context("A file has a folder")?, method)?;
    println!("{}\n{}", server.display(), archive.display());
    if options.check {
        let (godot, folder) = (godot::find()?.executable, tempfile::tempdir()?);
        first_edit(&unpack(&archive, folder.path())?, &godot)?;
        println!("The archive works.");
        first_edit(&cargo_install(folder.path(), options.debug)?, &godot)?;
        println!("cargo install works.");
    }
    Ok(())
}

fn archive_name() -> String {
    format!("godot-mcp-{VERSION}-{OS}-{ARCH}")
}

/// Writes the archive into `folder`. Its addon is the one that `server` itself installs.
fn pack(server: &Path, folder: &Path, method: CompressionMethod) -> Result<PathBuf> {
    let installed = Sandbox::new()?.with_server(server);
    host::read(installed.server().args(["setup", "--new"]))?;
    let mut sources = vec![server.to_owned(), installed.path("addons")];
    sources.extend(["README.md", "LICENSE", "docs"].map(|name| host::repository().join(name)));

    let path = folder.join(format!("{}.zip", archive_name()));
    let mut zip = ZipWriter::new(File::create(&path)?);
    for source in sources {
        let mode = if source == server { 0o755 } else { 0o644 };
        let options =
            SimpleFileOptions::default().compression_method(method).unix_permissions(mode);
        add(&mut zip, &archive_name(), &source, options)?;
    }
    zip.finish()?;
    Ok(path)
}

fn add(zip: &mut ZipWriter<File>, under: &str, path: &Path, how: SimpleFileOptions) -> Result<()> {
    let name = format!("{under}/{}", path.file_name().unwrap_or_default().display());
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| add(zip, &name, &entry?.path(), how));
    }
    zip.start_file(name, how)?;
    io::copy(&mut File::open(path)?, zip)?;
    Ok(())
}

/// Gives the server's path.
fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    ZipArchive::new(File::open(archive)?)?.extract(folder)?;
    Ok(folder.join(archive_name()).join(build::server_name()))
}

/// Installs the last commit from a `file:` URL into `folder`, and gives the server's path.
fn cargo_install(folder: &Path, is_debug: bool) -> Result<PathBuf> {
    let repository = host::repository().to_string_lossy().replace('\\', "/");
    let url = format!("file:///{}", repository.trim_start_matches('/'));
    let commit = host::read(Command::new("git").args(["-C", &repository, "rev-parse", "HEAD"]))?;
    let mut install = cargo("install");
    install.args(["--git", &url, "--rev", &commit, "--locked"]);
    install.args(is_debug.then_some("--debug")).arg("--root").arg(folder).current_dir(folder);
    // In a target folder that it has used before, Cargo takes another commit's build for this one's.
    host::run(install.arg("--target-dir").arg(folder.join("target")))?;
    Ok(folder.join("bin").join(build::server_name()))
}

/// Runs [`FIRST_COMMANDS`] in an empty home folder, and finds their scene on disk.
fn first_edit(server: &Path, godot: &Path) -> Result<()> {
    let sandbox = Sandbox::new()?.with_server(server);
    let run = |line: &str| {
        let mut command = sandbox.server();
        command.env("GODOT", godot).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let output = command.current_dir(sandbox.home()).args(line.split(' ')).output()?;
        let [out, said] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        ensure!(output.status.success(), "`godot-mcp {line}` failed: {out}{said}");
        Ok(())
    };
    let after = ["doctor my_game", "call --project my_game launch_editor quit=true"];
    let ran = FIRST_COMMANDS.into_iter().chain(after).try_for_each(run);
    sandbox.instances().into_iter().filter_map(|editor| editor.pid).for_each(process::kill);
    ran?;
    let scene = fs::read_to_string(sandbox.home().join("my_game/main.tscn"))?;
    ensure!(scene.contains("type=\"Node2D\""), "The first scene is wrong:\n{scene}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use godot_mcp_e2e::{Launch, json};

    use super::*;

    /// With the debug build, which `cargo xtask test` has made.
    #[test]
    fn the_archive_works_by_two_commands_and_by_copying_its_addon() -> Result<()> {
        let (godot, folder) = (godot::find()?.executable, tempfile::tempdir()?);
        let built = build::target_dir()?.join("debug").join(build::server_name());
        let archive = pack(&built, folder.path(), CompressionMethod::Stored)?;
        let server = unpack(&archive, folder.path())?;
        let guide = fs::read_to_string(server.with_file_name("README.md"))?;
        for line in FIRST_COMMANDS {
            assert!(guide.contains(&format!("./godot-mcp {line}")), "The README lacks {line}");
        }
        assert!(server.with_file_name("docs/installation.md").is_file());
        assert!(server.with_file_name("LICENSE").is_file());
        first_edit(&server, &godot)?;

        let sandbox = Arc::new(Sandbox::new()?.with_server(&server).with_godot(godot));
        sandbox.copy_in(server.with_file_name("addons"), "addons")?;
        let ticked = "enabled=PackedStringArray(\"res://addons/godot_mcp/plugin.cfg\")";
        sandbox
            .write("project.godot", format!("config_version=5\n[editor_plugins]\n{ticked}\n"))?;
        let editor = Launch::headless().start(&sandbox)?;
        sandbox.client("tester")?.ok("create_scene", json!({"name": "a", "root_type": "Timer"}));
        assert!(sandbox.read("a.tscn")?.contains("Timer"));
        editor.quit()
    }
}
