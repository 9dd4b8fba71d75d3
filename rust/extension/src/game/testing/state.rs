//! Sums up the game's state, to tell at which frame two runs part.

use std::collections::HashMap;

use godot::classes::{CanvasItem, Script};
use godot::prelude::*;
use godot_mcp_protocol::playtest::TRACE_WIDTH;

use crate::engine;

/// Covers transforms, visibility, the pause, and script variables that hold a plain value.
#[derive(Default)]
pub struct Checksum {
    /// By script, each with its name's hash.
    variables: HashMap<InstanceId, Vec<(StringName, u32)>>,
}

/// SplitMix64's finaliser: saved traces depend on it, so it cannot be the standard hasher.
fn mixed(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Checksum {
    /// A sum, so that what stands still drops out of the difference between two frames. `see` gets
    /// each term, with its node and property.
    pub fn of(
        &mut self,
        nodes: &[Gd<Node>],
        mut see: impl FnMut(&Gd<Node>, &StringName, u64),
    ) -> u64 {
        let mut sum = u64::from(engine::tree().is_paused());
        let [transform, visible] = ["transform", "visible"].map(StringName::from);
        for node in nodes {
            let mut add = |name: &StringName, key: u32, value: Variant| {
                let term = mixed((u64::from(key) << 32) | u64::from(value.hash_u32()));
                sum = sum.wrapping_add(term);
                see(node, name, term);
            };
            if let Ok(item) = node.clone().try_cast::<CanvasItem>() {
                let is_visible = item.is_visible();
                // A control's place depends on fonts and on the window.
                match item.try_cast::<Node2D>() {
                    Ok(node) => {
                        add(&transform, is_visible.into(), node.get_transform().to_variant())
                    }
                    Err(_) => add(&visible, 2, is_visible.to_variant()),
                }
            } else if let Ok(node) = node.clone().try_cast::<Node3D>() {
                add(&transform, node.is_visible().into(), node.get_transform().to_variant());
            }
            let Some(script) = node.get_script() else { continue };
            let known = self.variables.entry(script.instance_id());
            for (name, key) in known.or_insert_with(|| variables(script)).iter() {
                let value = node.get(name);
                if value.get_type().ord() < VariantType::RID.ord() {
                    add(name, *key, value);
                }
            }
        }
        sum
    }
}

/// Those without a getter, which might change the game or raise an error.
fn variables(script: Gd<Script>) -> Vec<(StringName, u32)> {
    let methods = engine::names(&script.clone().get_script_method_list());
    let names = engine::names(&script.clone().get_script_property_list());
    let plain = names.into_iter().filter(|name| !methods.contains(&format!("@{name}_getter")));
    // The list also holds headings, such as the script's file name.
    let plain = plain.filter(|name| !name.contains(['.', ' ']));
    plain.map(|name| (StringName::from(&name), name.to_variant().hash_u32())).collect()
}

#[derive(Default)]
pub struct Trace {
    pub text: String,
    last: u64,
}

impl Trace {
    pub fn note(&mut self, state: u64) {
        let change = mixed(state.wrapping_sub(std::mem::replace(&mut self.last, state)));
        self.text += &format!("{:0TRACE_WIDTH$x}", change >> (64 - 4 * TRACE_WIDTH));
    }
}
