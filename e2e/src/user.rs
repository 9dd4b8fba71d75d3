//! The person at the editor: runs GDScript there through a plugin of its own, not the product's.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::sandbox::write;
use crate::{Json, Sandbox};

const PLUGIN: &str = "res://addons/e2e_user/plugin.cfg";

/// The folder through which the plugin takes a script and gives its result.
pub struct Mailbox(pub PathBuf);

impl Mailbox {
    /// Adds the plugin to the project and enables it.
    pub fn install(sandbox: &Sandbox) -> Result<Self> {
        const LIST: &str = "[editor_plugins]\n\nenabled=PackedStringArray(";
        sandbox.write(PLUGIN, include_str!("../user/plugin.cfg"))?;
        sandbox.write("addons/e2e_user/user.gd", include_str!("../user/user.gd"))?;
        let settings = sandbox.read("project.godot")?;
        if !settings.contains(PLUGIN) {
            let enabled = match settings.split_once(LIST) {
                Some((before, after)) => format!("{before}{LIST}\"{PLUGIN}\", {after}"),
                None => format!("{settings}\n{LIST}\"{PLUGIN}\")\n"),
            };
            sandbox.write("project.godot", enabled)?;
        }
        Ok(Self(sandbox.home().join("mailbox")))
    }

    pub fn post(&self, statements: &str) -> Result<()> {
        let body: String = statements.lines().map(|line| format!("\t{line}\n")).collect();
        let draft = self.0.join("draft");
        write(&draft, format!("extends RefCounted\nfunc run(user):\n{body}"))?;
        Ok(std::fs::rename(draft, self.0.join("request"))?)
    }

    pub fn collect(&self) -> Result<Option<Json>> {
        let file = self.0.join("result");
        let Ok(text) = std::fs::read_to_string(&file) else { return Ok(None) };
        std::fs::remove_file(file)?;
        serde_json::from_str(&text).map(Some).context("The user's script gave no result")
    }
}
