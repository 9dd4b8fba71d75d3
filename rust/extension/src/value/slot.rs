//! A place that holds a value, named by a path such as `position:x` or `shape.radius`.

use godot::classes::Script;
use godot::prelude::*;
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result};

use super::{Codec, Property};
use crate::log;

pub struct Slot {
    codec: Codec,
    /// The last object on the path, whose property is the one that is really set.
    pub holder: Gd<Object>,
    pub property: Property,
    /// The path from the first object to `holder`. Empty if they are the same.
    pub route: Vec<String>,
    /// The path inside the property's value.
    members: Vec<String>,
    pub declared: Type,
}

/// As `Object::set`, which would keep null metadata and save it.
pub fn store(object: &mut Gd<Object>, property: &str, value: &Variant) {
    match property.strip_prefix("metadata/") {
        Some(key) if value.is_nil() => object.remove_meta(key),
        _ => object.set(property, value),
    }
}

impl Codec {
    pub fn slot(&self, object: &Gd<Object>, path: &str) -> Result<Slot> {
        let names: Vec<&str> = path.trim().split([':', '.']).collect();
        let mut slot = self.own_slot(object.clone(), names[0], Vec::new())?;
        for (index, name) in names.iter().enumerate().skip(1) {
            let value = slot.get();
            if let Ok(inner) = value.try_to::<Gd<Object>>() {
                slot = self.own_slot(
                    inner,
                    name,
                    names[..index].iter().map(|n| (*n).to_owned()).collect(),
                )?;
            } else {
                let member = self.read_shallow(&value).member(name, &slot.declared);
                slot.declared = member.map_err(|error| error.within(names[..index].join(":")))?.1;
                slot.members.push((*name).to_owned());
            }
        }
        Ok(slot)
    }

    fn own_slot(&self, holder: Gd<Object>, name: &str, route: Vec<String>) -> Result<Slot> {
        let property = Property::find(&holder, name)?;
        Ok(Slot {
            codec: self.clone(),
            declared: property.declared(),
            holder,
            property,
            route,
            members: Vec::new(),
        })
    }

    /// Sets properties of an object that is not yet part of anything, so there is nothing to undo.
    pub fn fill(&self, object: &Gd<Object>, properties: &Fields) -> Result<()> {
        for (path, json) in Self::script_first(properties) {
            let set = || {
                let slot = self.slot(object, path)?;
                slot.write(&slot.decode(json)?)
            };
            set().map_err(|error| error.within(path))?;
        }
        Ok(())
    }

    /// The order to set properties in: a script brings properties of its own.
    pub fn script_first(properties: &Fields) -> impl Iterator<Item = (&String, &Json)> {
        let others = properties.iter().filter(|(name, _)| *name != "script");
        properties.get_key_value("script").into_iter().chain(others)
    }
}

impl Slot {
    pub fn get(&self) -> Variant {
        self.within(self.holder.get(&self.property.name))
    }

    /// This slot's part of the property's `whole` value.
    fn within(&self, whole: Variant) -> Variant {
        let member = |value: Variant, name: &String| self.codec.member(&value, name).ok();
        self.members.iter().try_fold(whole, member).unwrap_or_default()
    }

    pub fn decode(&self, json: &Json) -> Result<Variant> {
        if json.is_null() && self.members.is_empty() && self.property.is_optional() {
            return Ok(Variant::nil());
        }
        let current = self.get();
        self.codec.decode(json, &self.declared, &current).or_else(|error| match self.declared {
            Type::Enum(_) | Type::Flags(_) if self.members.is_empty() => self.codec.decode(
                json,
                &self.property.declared_with_constants(&self.holder),
                &current,
            ),
            _ => Err(error),
        })
    }

    /// Sets the value and reads it back, since the engine ignores what it dislikes in silence.
    pub fn write(&self, value: &Variant) -> Result<()> {
        self.check_settable(value)?;
        let whole = self.holder.get(&self.property.name);
        let before = self.within(whole.clone());
        let whole = self.codec.with_member(whole, &self.members, value)?;
        let ((), problems) =
            log::capture(|| store(&mut self.holder.clone(), &self.property.name, &whole));
        let after = self.get();
        let alike = |a: &Variant, b: &Variant| {
            a == b || self.codec.read_shallow(a).resembles(&self.codec.read_shallow(b))
        };
        let was_ignored = !alike(&after, value) && alike(&after, &before) && !value.is_nil();
        if was_ignored {
            let reason = if problems.is_empty() {
                "it is read-only, out of range, or set by something else".into()
            } else {
                log::reason(&problems)
            };
            return Err(Error::new(
                Code::InvalidValue,
                format!("The engine kept {}: {reason}.", self.codec.brief(&after)),
            )
            .hint("Send another value, or first change the property that governs this one."));
        }
        problems.into_iter().for_each(log::report);
        Ok(())
    }

    fn check_settable(&self, value: &Variant) -> Result<()> {
        let refuse =
            |message: String, hint: &str| Err(Error::new(Code::NotEditable, message).hint(hint));
        let (name, is_node) = (self.property.name.as_str(), self.holder.is_class("Node"));
        if let Some(script) = value.try_to::<Gd<Script>>().ok().filter(|_| name == "script") {
            let base = script.get_instance_base_type().to_string();
            if !base.is_empty() && !self.holder.is_class(&base) {
                let message = format!(
                    "{} extends {base}, which a {} is not.",
                    script.get_path(),
                    self.holder.get_class()
                );
                return refuse(message, "Change the script's extends, or use another node.");
            }
        }
        match name {
            _ if !crate::engine::is_editor() => Ok(()),
            "name" if is_node => {
                refuse("A name is not set as a property.".into(), "Use rename_node, or node_name.")
            }
            "owner" | "scene_file_path" if is_node => {
                refuse(format!("The editor manages {name}."), "Use move_node or instantiate_scene.")
            }
            _ if self.property.is_from_script() && !self.property.is_stored() => refuse(
                format!("{name} is not exported, so it would not be saved."),
                "Put @export before it.",
            ),
            _ => Ok(()),
        }
    }
}
