//! `godot-mcp setup`, with a stand-in for the editor library.

mod clients;

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use godot_mcp_project::disk::Stamp;
use godot_mcp_protocol::{Json, json};
use tempfile::TempDir;

use crate::support::{Home, SERVER, assert_says, run, write};

const PLUGIN: &str = "\"res://addons/godot_mcp/plugin.cfg\"";

/// The binary in a folder of its own, with a library beside it.
pub struct Installer {
    pub server: PathBuf,
    library: PathBuf,
    _folder: TempDir,
}

impl Installer {
    pub fn new() -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let server = folder.path().join(Path::new(SERVER).file_name().unwrap());
        // A fresh copy cannot be run while a process that another test forks holds it open.
        fs::hard_link(SERVER, &server).unwrap();
        let library = folder.path().join(format!("{DLL_PREFIX}godot_mcp{DLL_SUFFIX}"));
        write(&library, "library 1");
        Self { server: dunce::canonicalize(server).unwrap(), library, _folder: folder }
    }

    pub fn command(&self, home: &Home) -> Command {
        let mut command = home.command(&self.server);
        command.env_remove("GODOT").env("PATH", "");
        command
    }

    fn run(&self, home: &Home, project: &Path) -> Output {
        self.command(home).arg("setup").arg(project).output().unwrap()
    }

    /// Gives stdout and stderr.
    pub fn install(&self, home: &Home, project: &Path) -> (Json, String) {
        let output = self.run(home, project);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{said}");
        (serde_json::from_slice(&output.stdout).unwrap(), said)
    }

    #[track_caller]
    fn refuses(&self, home: &Home, project: &Path, reason: &str) {
        let before = files(&home.path);
        let output = self.run(home, project);
        assert_eq!(output.status.code(), Some(1));
        assert_says(String::from_utf8_lossy(&output.stderr), &[reason]);
        assert_eq!(files(&home.path), before);
    }

    fn library_in(&self, project: &Path) -> PathBuf {
        project.join("addons/godot_mcp/bin").join(self.library.file_name().unwrap())
    }
}

pub fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            found
                .extend(files(&entry.path()).into_iter().map(|(it, bytes)| (name.join(it), bytes)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

fn assert_holds_only_the_addon(project: &Path) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../addons/godot_mcp");
    let [installed, source] = [project.join("addons/godot_mcp"), source].map(|addon| {
        let mut files = files(&addon);
        files.retain(|path, _| !path.starts_with("bin"));
        files
    });
    assert!(installed == source, "{:?}", installed.keys());
}

#[test]
fn it_installs_prints_the_configuration_and_can_be_repeated() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("Mön game");
    let (configuration, said) = installer.install(&home, Path::new("Mön game/project.godot"));
    let launch = json!({"command": installer.server, "args": ["--project", project]});
    assert_eq!(configuration, json!({"mcpServers": {"godot": launch}}));
    assert_says(said, &["Reload Current Project"]);
    assert_holds_only_the_addon(&project);
    assert_eq!(fs::read(installer.library_in(&project)).unwrap(), b"library 1");
    let ignored = fs::read_to_string(project.join("addons/godot_mcp/bin/.gitignore")).unwrap();
    assert!(ignored.ends_with("\n*\n"));

    let stamps = || Vec::from_iter(files(&project).keys().map(|it| Stamp::of(&project.join(it))));
    let before = stamps();
    assert_says(installer.install(&home, &project).1, &["already"]);
    assert_eq!(stamps(), before);
    assert!(!home.path.join(".godot-mcp").exists());
}

#[test]
fn only_the_list_of_plugins_changes() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    let section = |list: &str| format!("[editor_plugins]\n\nenabled={list}\n\n");
    let other = "\"res://addons/a (b)/plugin.cfg\"";
    let packed = |items: &[&str]| section(&format!("PackedStringArray({})", items.join(", ")));
    let cases = [
        (String::new(), packed(&[PLUGIN])),
        (packed(&[]), packed(&[PLUGIN])),
        (packed(&[other]), packed(&[PLUGIN, other])),
        (packed(&[other, PLUGIN]), packed(&[other, PLUGIN])),
        (section(&format!("[{other}] ; why")), section(&format!("[{PLUGIN}, {other}] ; why"))),
    ];
    for (before, after) in cases {
        for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let file = |plugins: &str| {
                format!("{start}; é\nconfig_version=5\n\n{plugins}[input]\n\na={{\n\"b\": 1\n}}")
                    .replace('\n', newline)
            };
            write(&project.join("project.godot"), file(&before));
            installer.install(&home, &project);
            assert_eq!(fs::read_to_string(project.join("project.godot")).unwrap(), file(&after));
        }
    }
}

#[test]
fn an_older_addon_is_moved_out_whole() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    for file in ["plugin.cfg", "plugin.gd", "tools/deep/node.gd", "agent.gd"] {
        write(&project.join("addons/godot_mcp").join(file), format!("old {file}"));
    }
    write(&project.join("addons/godot_mcp/agent.gd.uid"), "uid://old\n");
    let old = "A=\"*uid://old\"\nB=\"*res://addons/godot_mcp/agent.gd\"\n";
    let own = "Music=\"*res://music.gd\"\n";
    let plugins = format!("[editor_plugins]\nenabled=PackedStringArray({PLUGIN})\n");
    write(&project.join("project.godot"), format!("[autoload]\n{old}{own}{plugins}"));
    let before = files(&project);

    let (_, said) = installer.install(&home, &project);
    assert_holds_only_the_addon(&project);
    assert!(!project.join("addons/godot_mcp/tools").exists());
    let settings = fs::read_to_string(project.join("project.godot")).unwrap();
    assert_eq!(settings, format!("[autoload]\n{own}{plugins}"));
    let mut backups = fs::read_dir(home.path.join(".godot-mcp").join("backups")).unwrap();
    let backup = backups.next().unwrap().unwrap().path();
    assert_eq!(files(&backup), before);
    assert_says(said, &[backup.to_str().unwrap(), "autoload A", "autoload B"]);
}

#[cfg(unix)]
#[test]
fn a_running_editor_keeps_its_library_and_other_systems_theirs() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    installer.install(&home, &project);
    let library = installer.library_in(&project);
    let foreign = library.with_file_name("godot_mcp.dll");
    write(&foreign, "");
    let loaded = fs::File::open(&library).unwrap();
    write(&installer.library, "library 2");
    installer.install(&home, &project);
    assert_eq!(std::io::read_to_string(loaded).unwrap(), "library 1");
    assert_eq!(fs::read(library).unwrap(), b"library 2");
    assert!(foreign.exists());
}

#[test]
fn removing_the_addon_leaves_the_project_as_it_was() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    let plugins = "[editor_plugins]\r\nenabled=PackedStringArray(\"res://é/a.cfg\") ; why\r\n";
    write(&project.join("project.godot"), format!("\u{feff}config_version=5\r\n{plugins}"));
    let before = files(&project);
    installer.install(&home, &project);
    for said in ["is removed", "is not installed"] {
        let ran = run(installer.command(&home).args(["setup", "game", "--remove"]), 0);
        assert_says(ran.said, &[said]);
        assert_eq!(files(&project), before);
    }
    assert!(!project.join("addons").exists());
}

#[test]
fn a_new_project_needs_a_bare_folder() {
    let (home, installer) = (Home::new(), Installer::new());
    write(&home.path.join("Mön/README.md"), "");
    for said in ["is installed", "already"] {
        let ran = run(installer.command(&home).args(["setup", "--new", "Mön"]), 0);
        assert_says(ran.said, &[said]);
    }
    let settings = fs::read_to_string(home.path.join("Mön/project.godot")).unwrap();
    assert_says(settings, &["config/name=\"Mön\"", PLUGIN]);
    let before = files(&home.path);
    assert_says(run(installer.command(&home).args(["setup", "--new"]), 1).said, &["not empty"]);
    assert_eq!(files(&home.path), before);
}

#[test]
fn a_refusal_writes_nothing() {
    let (home, installer) = (Home::new(), Installer::new());
    let project = home.project("game");
    let settings = project.join("project.godot");
    installer.refuses(&home, &home.path, "is not a Godot project");
    installer.refuses(&home, &project.join("levels"), "Did you mean");
    for (text, reason) in [
        ("config_version=4\n", "Godot 3"),
        ("config_version=5\n<<<<<<< HEAD\n", "Mend that line"),
        ("[editor_plugins]\nenabled=3\n", "not a list"),
    ] {
        write(&settings, text);
        installer.refuses(&home, &project, reason);
    }

    #[cfg(unix)]
    {
        let linked = home.project("linked");
        write(&linked.join("addons/a"), "");
        std::os::unix::fs::symlink(&project, linked.join("addons/godot_mcp")).unwrap();
        installer.refuses(&home, &linked, "is a link");
    }

    home.project("game");
    let mut permissions = fs::metadata(&settings).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&settings, permissions).unwrap();
    installer.refuses(&home, &project, "read-only");
    fs::remove_file(&installer.library).unwrap();
    installer.refuses(&home, &project, "library must lie beside");
}
