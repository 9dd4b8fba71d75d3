//! Places a control.

use godot::classes::Control;
use godot::classes::control::{LayoutPreset, LayoutPresetMode, SizeFlags};
use godot::prelude::*;
use godot_mcp_protocol::catalog::structure::SetControlLayout;
use godot_mcp_protocol::value::spelling::same_name;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::EditorTool;
use super::authoring::arguments::encoded;
use crate::dispatch::next_frame;
use crate::editor::Cx;

/// Takes the names that the inspector shows, beside the forms that any flags take.
fn size_flags(json: Json) -> Json {
    let named =
        [("shrink_begin", SizeFlags::SHRINK_BEGIN), ("expand_fill", SizeFlags::EXPAND_FILL)];
    let found =
        named.into_iter().find(|(name, _)| json.as_str().is_some_and(|text| same_name(name, text)));
    found.map_or(json, |(_, flags)| flags.ord().into())
}

fn anchor(mut control: Gd<Control>, preset: LayoutPreset, margin: i32) {
    const ANCHORS_MODE: i32 = 1;
    if control.get_parent_control().is_some() {
        control.set("layout_mode", &ANCHORS_MODE.to_variant());
    }
    // The inspector's property, which also sets the direction that it grows in.
    control.set("anchors_preset", &preset.ord().to_variant());
    let is_stretched = preset.ord() >= LayoutPreset::LEFT_WIDE.ord();
    let mode = if is_stretched { LayoutPresetMode::MINSIZE } else { LayoutPresetMode::KEEP_SIZE };
    control.set_offsets_preset_ex(preset).resize_mode(mode).margin(margin).done();
}

impl EditorTool for SetControlLayout {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let node = scene.node(&self.node_path)?;
        let control = node.clone().try_cast::<Control>().map_err(|node| {
            Error::argument(format!(
                "'{}' is a {}, not a Control.",
                scene.path_of(&node),
                node.get_class()
            ))
            .hint("Set its position with set_node_property.")
        })?;
        for (property, json) in [
            ("custom_minimum_size", self.min_size),
            ("size_flags_horizontal", self.size_flags_horizontal.map(size_flags)),
            ("size_flags_vertical", self.size_flags_vertical.map(size_flags)),
        ] {
            if let Some(json) = json {
                cx.edit
                    .set(&scene, &node, property, &json)
                    .map_err(|error| error.within(property))?;
            }
        }
        let parent =
            node.get_parent().filter(|_| node != scene.root && !control.is_set_as_top_level());
        let is_under = |class: &str| parent.as_ref().is_some_and(|parent| parent.is_class(class));
        let is_placed = self.preset.is_some() || !self.offsets.is_empty();
        if is_placed && is_under("Container") {
            cx.edit.remark("warnings", "Its parent container overrides anchors and offsets, so they were left as they are. Use size flags or min_size.");
        } else if is_placed {
            if let Some(preset) = self.preset {
                cx.edit.make_editable(&scene, &node)?;
                cx.edit.mutate(Some(&scene), &node.clone().upcast(), &[], || {
                    anchor(control.clone(), LayoutPreset::from_ord(preset as i32), self.margin);
                    Ok(())
                })?;
                if is_under("Node2D") {
                    cx.edit.remark("warnings", "Its parent has no size to anchor to. Put it under a Control or a CanvasLayer.");
                }
            }
            for (side, json) in &self.offsets {
                cx.edit.set(
                    &scene,
                    &node,
                    &format!("offset_{}", side.trim_start_matches("offset_")),
                    json,
                )?;
            }
        }
        // Minimum sizes travel up and containers sort, both deferred.
        next_frame().await;

        Ok(
            json!({"node_path": scene.path_of(&node), "rect": encoded(control.get_rect()), "global_rect": encoded(control.get_global_rect())}),
        )
    }
}
