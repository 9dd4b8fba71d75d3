//! Audio buses. The project's layout file is changed, and the editor's mixer follows it.

use godot::classes::{AudioBusLayout, AudioServer};
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::audio::{AddAudioEffect, ConfigureBus, EffectType};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::encoded;
use crate::edit::Change;
use crate::editor::{Cx, resources};
use crate::engine::{project, setting_text};
use crate::tools::EditorTool;
use crate::value::{Codec, Property, resolve_uid};
use crate::{classes, log};

const SETTING: &str = "audio/buses/default_bus_layout";
const DEFAULT_FILE: &str = "res://default_bus_layout.tres";
const MASTER: &str = "Master";

/// A bus's properties in the layout, without their `bus/N/`.
#[derive(Default)]
struct Bus(Vec<(String, Variant)>);

impl Bus {
    fn get(&self, name: &str) -> Variant {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone()).unwrap_or_default()
    }

    fn set(&mut self, name: &str, value: impl ToGodot) {
        self.0.retain(|entry| entry.0 != name);
        self.0.push((name.to_owned(), value.to_variant()));
    }

    fn name(&self) -> String {
        self.get("name").to_string()
    }
}

/// A fresh copy, since the editor's mixer saves a layout of its own over the file.
fn load(file: &ResPath) -> Result<Gd<AudioBusLayout>> {
    if !file.exists() {
        return Ok(AudioBusLayout::new_gd());
    }
    let (layout, problems) = resources::load_afresh(file);
    layout.and_then(|layout| layout.try_cast().ok()).ok_or_else(|| {
        let message = format!("{file} does not load as a bus layout: {}.", log::reason(&problems));
        Error::new(Code::InvalidValue, message).hint(format!("Mend it, or change {SETTING}."))
    })
}

/// Makes the mixer match the file. One stands on each side of a write, so that one runs after it
/// in either direction.
struct Follow(ResPath);

impl Change for Follow {
    fn swap(&mut self) -> Result<()> {
        let (mut server, layout) = (AudioServer::singleton(), load(&self.0)?);
        // Or the Audio panel would take the effects for edited, and write the file again.
        resources::mark_saved(&layout.clone().upcast());
        server.set_bus_layout(&layout);
        server.emit_signal("bus_layout_changed", &[]);
        Ok(())
    }
}

struct Layout {
    file: ResPath,
    buses: Vec<Bus>,
}

impl Layout {
    fn read() -> Result<Self> {
        let named = resolve_uid(&setting_text(SETTING)).ok().filter(|path| !path.is_empty());
        let file = project().writable(named.as_deref().unwrap_or(DEFAULT_FILE))?;
        let (layout, mut buses) = (load(&file)?.upcast::<Object>(), Vec::<Bus>::new());
        for property in Property::all(&layout) {
            let mut parts = property.name.splitn(3, '/').skip(1);
            let index = parts.next().and_then(|index| index.parse::<usize>().ok());
            if let Some((index, name)) = index.zip(parts.next()) {
                buses.resize_with(buses.len().max(index + 1), Bus::default);
                buses[index].set(name, layout.get(&property.name));
            }
        }
        Ok(Self { file, buses })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.buses.iter().position(|bus| bus.name() == name)
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            let names: Vec<String> = self.buses.iter().map(Bus::name).collect();
            Error::new(Code::NotFound, format!("There is no bus '{name:.80}'.")).hint(format!(
                "There are: {:.400}. configure_bus with create=true makes one.",
                names.join(", ")
            ))
        })
    }

    /// A bus can send only to an earlier one, so the target and those that it feeds move up.
    fn route(&mut self, from: &str, to: &str) -> Result<()> {
        let mut chain = vec![self.find(to)?];
        // The engine sends to Master instead of to a later bus.
        let next =
            |at: usize| self.position(&self.buses[at].get("send").to_string()).filter(|n| *n < at);
        while let Some(further) = next(chain[chain.len() - 1]) {
            chain.push(further);
        }
        let source = self.find(from)?;
        if source == 0 || chain.contains(&source) {
            let why = if source == 0 { "Master is the output" } else { "that would be a loop" };
            return Err(Error::argument(format!("'{from}' cannot send to '{to}': {why}."))
                .hint("Route the other way round, or to Master."));
        }
        self.buses[source].set("send", StringName::from(to));
        let mut numbered: Vec<_> = self.buses.drain(..).enumerate().collect();
        numbered.sort_by_key(|(index, _)| *index >= source && !chain.contains(index));
        self.buses.extend(numbered.into_iter().map(|(_, bus)| bus));
        Ok(())
    }

    fn write(&self, cx: &mut Cx) -> Result<()> {
        let mut layout = AudioBusLayout::new_gd();
        for (index, bus) in self.buses.iter().enumerate() {
            bus.0
                .iter()
                .for_each(|(name, value)| layout.set(&format!("bus/{index}/{name}"), value));
        }
        cx.edit.record(None, Follow(self.file.clone()));
        cx.edit.save_resource(&layout.upcast(), &self.file)?;
        if !resolve_uid(&setting_text(SETTING)).is_ok_and(|named| named == self.file.as_str()) {
            cx.edit.set_setting(SETTING, &self.file.as_str().to_variant())?;
        }
        cx.edit.apply(None, Follow(self.file.clone()))
    }
}

impl EditorTool for ConfigureBus {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let (mut layout, name) = (Layout::read()?, self.bus_name.as_str());
        let is_new = self.create && !name.trim().is_empty() && layout.position(name).is_none();
        if is_new {
            let mut bus = Bus::default();
            bus.set("name", name);
            bus.set("send", MASTER);
            layout.buses.push(bus);
        }
        let index = layout.find(name)?;
        let settings = [
            ("volume_db", self.volume_db.map(|volume| volume.to_variant())),
            ("mute", self.mute.map(|mute| mute.to_variant())),
            ("solo", self.solo.map(|solo| solo.to_variant())),
        ];
        if !self.create && self.send.is_none() && settings.iter().all(|(_, value)| value.is_none())
        {
            return Err(Error::argument("There is nothing to change.")
                .hint("Pass create, volume_db, mute, solo or send."));
        }
        for (setting, value) in settings {
            value.into_iter().for_each(|value| layout.buses[index].set(setting, value));
        }
        self.send.iter().try_for_each(|to| layout.route(name, to))?;
        layout.write(cx)?;

        let server = AudioServer::singleton();
        let index = server.get_bus_index(name);
        Ok(json!({
            "bus_name": name, "bus_index": index,
            "volume_db": encoded(server.get_bus_volume_db(index)),
            "mute": server.is_bus_mute(index), "solo": server.is_bus_solo(index),
            "send": server.get_bus_send(index).to_string(), "layout_path": layout.file.as_str(),
        }))
    }
}

impl EditorTool for AddAudioEffect {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let mut layout = Layout::read()?;
        let index = layout.find(&self.bus_name)?;
        let stem = match self.effect_type {
            EffectType::Eq6 => "EQ6".into(),
            EffectType::Eq10 => "EQ10".into(),
            EffectType::Highpass => "HighPassFilter".into(),
            EffectType::Lowpass => "LowPassFilter".into(),
            other => format!("{other:?}"),
        };
        let mut effect = classes::instantiate::<Resource>(&format!("AudioEffect{stem}"))?;
        effect.set_name(&self.effect_name.unwrap_or(stem));
        Codec::default().fill(&effect.clone().upcast(), &self.properties)?;
        let bus = &mut layout.buses[index];
        let slot = bus.0.iter().filter(|(name, _)| name.ends_with("/effect")).count();
        bus.set(&format!("effect/{slot}/effect"), effect);
        bus.set(&format!("effect/{slot}/enabled"), true);
        layout.write(cx)?;
        Ok(json!({
            "bus_name": self.bus_name, "effect_type": self.effect_type, "effect_index": slot,
            "effect_count": AudioServer::singleton().get_bus_effect_count(index as i32),
        }))
    }
}
