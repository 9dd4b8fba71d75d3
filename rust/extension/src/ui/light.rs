//! The light in the editor's toolbar. A click on it shows the dock.

use godot::classes::control::FocusMode;
use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::{Button, Control, EditorPlugin};
use godot::prelude::*;

use super::state::{Phase, Restriction, State};
use super::style;
use crate::editor::quirks;
use crate::engine::Subscription;

pub struct Light {
    plugin: Gd<EditorPlugin>,
    button: Gd<Button>,
    lit: Option<(Phase, Option<Restriction>)>,
    _clicks: Subscription,
}

impl Light {
    pub fn new(plugin: &Gd<EditorPlugin>, mut dock: Gd<Control>) -> Self {
        let (mut plugin, mut button) = (plugin.clone(), Button::new_alloc());
        button.set_name("McpLight");
        button.set_text("MCP");
        button.set_flat(true);
        button.set_focus_mode(FocusMode::ACCESSIBILITY);
        // The theme would tint the lamp.
        for state in ["normal", "hover", "pressed", "hover_pressed", "focus"] {
            button.add_theme_color_override(&format!("icon_{state}_color"), Color::WHITE);
        }
        plugin.add_control_to_container(CustomControlContainer::TOOLBAR, &button);
        let _clicks = Subscription::new(&button, "pressed", move |_| quirks::show_dock(&mut dock));
        Self { plugin, button, lit: None, _clicks }
    }

    pub fn forget(&mut self) {
        self.lit = None;
    }

    /// The label never grows, since a full toolbar would push the dock out of a small window.
    pub fn show(&mut self, state: &State) {
        let look = (state.phase, state.restriction);
        if self.lit.replace(look) != Some(look) {
            let icon = state
                .restriction
                .map_or_else(|| style::lamp(state.phase), |it| style::icon(it.icon));
            self.button.set_button_icon(icon.as_ref());
        }
        // The engine does not redraw for a tooltip.
        let lines =
            [state.headline()].into_iter().chain(state.restriction.map(|it| it.text.into()));
        let lines = lines.chain(state.problem.clone());
        let lines: Vec<String> = lines.chain(state.clients.iter().cloned()).collect();
        self.button.set_tooltip_text(&lines.join("\n"));
    }
}

impl Drop for Light {
    fn drop(&mut self) {
        self.plugin.remove_control_from_container(CustomControlContainer::TOOLBAR, &self.button);
        self.button.clone().free();
    }
}
