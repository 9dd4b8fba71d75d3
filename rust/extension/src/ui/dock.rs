//! The dock: who is connected, the switches, the calls, and the client configuration.

use godot::classes::control::SizeFlags;
use godot::classes::editor_plugin::DockSlot;
use godot::classes::node::AutoTranslateMode;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::texture_rect::StretchMode;
use godot::classes::{
    Button, CheckButton, Control, DisplayServer, EditorPlugin, HBoxContainer, HFlowContainer,
    Label, TextureRect, VBoxContainer,
};
use godot::obj::NewAlloc;
use godot::prelude::*;
use godot_mcp_protocol::json;

use super::calls::Calls;
use super::state::{Phase, State};
use super::{look_now, style};
use crate::bridge::journal::journal;
use crate::bridge::switches::{PAUSE, READ_ONLY, Switch};
use crate::engine::{Subscription, project};

pub struct Dock {
    plugin: Gd<EditorPlugin>,
    root: Gd<Control>,
    lamp: Gd<TextureRect>,
    headline: Gd<Label>,
    clients: Gd<Label>,
    problem: Gd<Label>,
    copy: Gd<Button>,
    calls: Calls,
    shown: Option<State>,
    _subscriptions: [Subscription; 4],
}

fn add<T: Inherits<Node> + NewAlloc>(parent: &Gd<impl Inherits<Node>>, name: &str) -> Gd<T> {
    let child = T::new_alloc();
    child.clone().upcast::<Node>().set_name(name);
    parent.clone().upcast::<Node>().add_child(&child.clone().upcast::<Node>());
    child
}

fn paragraph(parent: &Gd<Control>, name: &str, most_lines: i32) -> Gd<Label> {
    let mut label: Gd<Label> = add(parent, name);
    label.set_autowrap_mode(AutowrapMode::WORD_SMART);
    label.set_max_lines_visible(most_lines);
    label
}

fn add_switch(row: &Gd<HFlowContainer>, switch: &'static Switch, tooltip: &str) -> Subscription {
    let mut button: Gd<CheckButton> = add(row, switch.label);
    button.set_text(switch.label);
    button.set_tooltip_text(tooltip);
    Subscription::new(&button, "toggled", |arguments| {
        switch.set(arguments[0].booleanize());
        look_now();
    })
}

impl Dock {
    pub fn new(plugin: &Gd<EditorPlugin>) -> Self {
        let mut root: Gd<Control> = VBoxContainer::new_alloc().upcast();
        root.set_name("MCP");
        // Names of clients, nodes and files are not the editor's words.
        root.set_auto_translate_mode(AutoTranslateMode::DISABLED);

        let top: Gd<HBoxContainer> = add(&root, "Top");
        let mut lamp: Gd<TextureRect> = add(&top, "Lamp");
        lamp.set_stretch_mode(StretchMode::KEEP_CENTERED);
        let mut headline: Gd<Label> = add(&top, "Headline");
        headline.set_theme_type_variation("HeaderSmall");
        headline.set_h_size_flags(SizeFlags::EXPAND_FILL);
        headline.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        let (problem, clients) = (paragraph(&root, "Problem", 8), paragraph(&root, "Clients", 3));
        let switches: Gd<HFlowContainer> = add(&root, "Switches");
        let calls = Calls::new(add(&root, "Calls"));
        let mut copy: Gd<Button> = add(&root, "Copy");
        copy.set_text("Copy Client Configuration");
        copy.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        copy.set_tooltip_text("Copy the JSON that connects an MCP client to this project.");

        let _subscriptions = [
            add_switch(&switches, &PAUSE, "Refuse every new call, from all clients."),
            add_switch(&switches, &READ_ONLY, "Refuse calls that change something or run code."),
            Subscription::new(&copy, "pressed", |_| copy_configuration()),
            Subscription::new(&root, "visibility_changed", |_| look_now()),
        ];
        let mut plugin = plugin.clone();
        plugin.add_control_to_dock(DockSlot::RIGHT_UL, &root);
        Self {
            plugin,
            root,
            lamp,
            headline,
            clients,
            problem,
            copy,
            calls,
            shown: None,
            _subscriptions,
        }
    }

    pub fn control(&self) -> Gd<Control> {
        self.root.clone()
    }

    pub fn forget(&mut self) {
        self.shown = None;
        self.calls.forget();
    }

    pub fn show(&mut self, state: &State) {
        if !self.root.is_visible_in_tree() {
            return;
        }
        self.calls.show();
        if self.shown.as_ref() == Some(state) {
            return;
        }
        self.shown = Some(state.clone());
        self.lamp.set_texture(style::lamp(state.phase).as_ref());
        self.headline.set_text(&state.headline());
        self.clients.set_visible(state.phase != Phase::Off);
        self.clients.set_text(&match state.clients.is_empty() {
            true => "No client yet. One shows here at its first call.".into(),
            false => state.clients.join(", "),
        });
        self.problem.set_visible(state.problem.is_some());
        self.problem.set_text(state.problem.as_deref().unwrap_or_default());
        self.problem.add_theme_color_override("font_color", style::colour("warning_color"));
        self.copy.set_button_icon(style::icon("ActionCopy").as_ref());
    }
}

impl Drop for Dock {
    fn drop(&mut self) {
        self.plugin.remove_control_from_docks(&self.root);
        self.root.clone().free();
    }
}

fn copy_configuration() {
    let server = journal().as_ref().and_then(|journal| journal.server.clone());
    let launch = json!({
        "command": server.as_deref().unwrap_or("godot-mcp"),
        "args": ["--project", project().root().to_string_lossy()],
    });
    let configuration = json!({"mcpServers": {"godot": launch}});
    DisplayServer::singleton().clipboard_set(&format!("{configuration:#}"));
    let advice =
        if server.is_some() { "" } else { " If godot-mcp is not on PATH, put in its full path." };
    super::toast(&format!("Copied. Paste it into your MCP client's configuration.{advice}"));
}
