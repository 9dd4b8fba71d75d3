//! Adds the server's entry to a client's configuration, or takes it out.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use godot_mcp_project::Project;
use godot_mcp_project::godot::Godot;
use godot_mcp_protocol::{Json, json};

use super::changes::{Changes, Old};
use super::clients::Client;
use super::document::Document;
use crate::filter::PROFILE_VARIABLE;

pub const DEFAULT_NAME: &str = "godot";
const SKILL: &str = include_str!("bridge_skill.md");

pub struct Entry<'a> {
    pub project: &'a Project,
    pub name: &'a str,
    /// Replaces the profile that the entry has, or would get.
    pub profile: Option<&'a str>,
}

impl Entry<'_> {
    /// The configuration for a client that `setup` does not know.
    pub fn generic(&self) -> Result<Json> {
        let mut launch = self.launch()?;
        self.profile.inspect(|profile| launch["env"] = json!({PROFILE_VARIABLE: profile}));
        Ok(json!({"mcpServers": {self.name: launch}}))
    }

    fn launch(&self) -> Result<Json> {
        let (server, root) = (super::server()?, self.project.root().to_string_lossy());
        Ok(json!({"command": server.to_string_lossy(), "args": ["--project", root]}))
    }

    /// The entry as it is written into a new file.
    pub fn fresh(&self, client: Client) -> Result<String> {
        let mut document = Document::empty(&client.file(self.project)?)?;
        self.fill(client, &mut document)?;
        Ok(document.contents())
    }

    /// The program that the client's entry starts, if it has such an entry.
    pub fn command(&self, client: Client) -> Result<Option<String>> {
        let document = Document::read(&client.file(self.project)?)?;
        let entry = document.get(&[client.section(), self.name]);
        Ok(entry.map(|entry| entry["command"].as_str().unwrap_or_default().to_owned()))
    }

    pub fn add(&self, client: Client, changes: &mut Changes) -> Result<()> {
        let (file, fresh) = (client.file(self.project)?, self.fresh(client)?);
        let edited = self.open(client).and_then(|mut document| {
            self.fill(client, &mut document)?;
            Ok(document.contents())
        });
        let contents = edited.map_err(|cause| {
            anyhow::anyhow!(
                "Could not edit {}, so nothing was changed: {cause:#}\nThis is the entry to add:\n{fresh}",
                file.display()
            )
        })?;
        let before = changes.count();
        let state = format!("{} is configured in {}", client.title(), file.display());
        changes.write(file, contents.into(), Old::BackedUp)?;
        if let Some(skill) = client.skill(self.project) {
            changes.write(skill, SKILL.into(), Old::BackedUp)?;
        }
        changes.notes.push(match changes.count() == before {
            true => format!("{state} already."),
            false => format!("{state}. {}", client.next_step()),
        });
        Ok(())
    }

    pub fn remove(&self, client: Client, changes: &mut Changes) -> Result<()> {
        let file = client.file(self.project)?;
        let failed = || format!("Could not edit {}, so nothing was changed", file.display());
        let mut document = self.open(client).with_context(failed)?;
        let is_there = document.get(&[client.section(), self.name]).is_some();
        let state = if is_there { "no longer has an" } else { "has no" };
        changes.notes.push(format!("{} {state} entry '{}'.", file.display(), self.name));
        if is_there {
            document.set(&[client.section()], self.name, None).with_context(failed)?;
            changes.write(file, document.contents().into(), Old::BackedUp)?;
        }
        if let Some(skill) = client.skill(self.project).filter(|skill| skill.is_file()) {
            changes.remove(skill, Old::BackedUp);
        }
        Ok(())
    }

    /// Refuses if another server has the entry's name.
    fn open(&self, client: Client) -> Result<Document> {
        let is_free = self.command(client)?.is_none_or(|command| is_ours(&command));
        ensure!(
            is_free,
            "Its entry '{}' starts another program. Delete that entry, or choose another --name.",
            self.name
        );
        Document::read(&client.file(self.project)?)
    }

    /// Whatever the user has added to the entry, or changed beyond its command, stays.
    fn fill(&self, client: Client, document: &mut Document) -> Result<()> {
        let entry = [client.section(), self.name];
        let env = [client.section(), self.name, "env"];
        for (key, value) in self.launch()?.as_object().into_iter().flatten() {
            document.set(&entry, key, Some(value))?;
        }
        let mut defaults = Vec::from_iter(client.extras().into_iter().map(|it| (&entry[..], it)));
        defaults.push((&env, (PROFILE_VARIABLE, client.profile().into())));
        // A client that starts from the desktop sees neither the shell's GODOT nor its PATH.
        let godot = Godot::find(self.project).ok().filter(|godot| godot.executable.is_file());
        let godot = godot.map(|godot| Json::from(godot.executable.to_string_lossy()));
        defaults.extend(godot.map(|path| (&env[..], ("GODOT", path))));
        for (tables, (key, value)) in defaults {
            if document.get(&[tables, &[key]].concat()).is_none() {
                document.set(tables, key, Some(&value))?;
            }
        }
        let chosen = self.profile.map(Json::from);
        chosen.map_or(Ok(()), |profile| document.set(&env, PROFILE_VARIABLE, Some(&profile)))
    }
}

pub fn is_ours(command: &str) -> bool {
    let program = Path::new(command.rsplit(['/', '\\']).next().unwrap_or_default());
    program.file_stem().is_some_and(|name| name == env!("CARGO_PKG_NAME"))
        || super::server().is_ok_and(|server| server == Path::new(command))
}
