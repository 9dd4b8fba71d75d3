//! Project settings. `project.godot` is changed as text, and the engine's copy follows the file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use godot::classes::ProjectSettings;
use godot::global::{str_to_var, var_to_str};
use godot::prelude::*;
use godot_mcp_project::config::Config;
use godot_mcp_project::disk::{self, Stamp};
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::{Error, Result};

use crate::engine::project;

/// The file as last seen: each setting's value, as engine text.
type Seen = (Option<Stamp>, HashMap<String, String>);

thread_local! {
    static SEEN: RefCell<Option<Seen>> = const { RefCell::new(None) };
}

pub fn file() -> &'static ResPath {
    static FILE: LazyLock<ResPath> =
        LazyLock::new(|| project().resolve(Project::FILE).expect("a plain file name"));
    &FILE
}

fn read_file() -> Result<String> {
    std::fs::read_to_string(file().absolute())
        .map_err(|cause| Error::io(format!("read {}", file()), cause))
}

/// The file's text with one setting changed. Null, or the engine's default, takes its line out.
pub fn text_with(name: &str, value: &Variant) -> Result<String> {
    let (section, key) = name.split_once('/').unwrap_or(("", name));
    let text = read_file()?;
    let config = Config::parse(&text).map_err(|error| error.within(file()))?;
    Ok(if value.is_nil() || *value == default_of(name) {
        config.without(section, key)
    } else {
        config.with(section, key, &var_to_str(value).to_string())
    })
}

/// The keys that the file has in one section, in its order.
pub fn keys_in(section: &str) -> Result<Vec<String>> {
    let text = read_file()?;
    let config = Config::parse(&text).map_err(|error| error.within(file()))?;
    let entries = config.entries().iter().filter(|entry| entry.section == section);
    Ok(entries.map(|entry| entry.key.to_string()).collect())
}

/// Null for a custom setting.
pub fn default_of(name: &str) -> Variant {
    ProjectSettings::singleton().property_get_revert(name)
}

/// Applies each setting whose line has changed since the file was last seen.
pub fn take_in_outside_edits() {
    let stamp = Stamp::of(file().absolute());
    if SEEN.with_borrow(|seen| seen.as_ref().is_none_or(|(seen, _)| *seen != stamp)) {
        follow_file();
    }
}

fn follow_file() {
    let stamp = Stamp::of(file().absolute());
    let Ok(text) = read_file() else { return };
    let Ok(config) = Config::parse(&text) else { return };
    let entries = config.entries().iter().filter(|entry| !entry.section.is_empty());
    let now: HashMap<_, _> =
        entries.map(|e| (format!("{}/{}", e.section, e.key), e.value.to_owned())).collect();
    let Some((_, before)) = SEEN.replace(Some((stamp, now.clone()))) else { return };

    let mut settings = ProjectSettings::singleton();
    for name in before.keys().filter(|name| !now.contains_key(*name)) {
        settings.set_setting(name, &default_of(name));
    }
    // In the file's order, which is the order that autoloads start in.
    for entry in config.entries() {
        let name = format!("{}/{}", entry.section, entry.key);
        if now.get(&name) != before.get(&name) {
            settings.set_setting(&name, &str_to_var(entry.value));
        }
    }
    let mut names = now.keys().chain(before.keys());
    if names.any(|name| name.starts_with("autoload/") && now.get(name) != before.get(name)) {
        super::quirks::update_autoloads();
    }
}

/// Call after writing the file.
pub fn adopt_own_write() {
    follow_file();
    // The editor asks about any file newer than its own last save. So let it save, which drops
    // comments and reorders, and then put our text back under that save's time.
    let path = file().absolute().to_owned();
    let restore = |ours: Vec<u8>| {
        disk::guard_against_no_room(&path, || ProjectSettings::singleton().save())?;
        let saved = std::fs::metadata(&path)?.modified()?;
        disk::write(&path, &ours)?;
        std::fs::File::options().write(true).open(&path)?.set_modified(saved)
    };
    if let Err(error) = std::fs::read(&path).and_then(restore) {
        godot_error!("Godot MCP could not finish writing project.godot: {error}");
    }
}
