//! Reads and clicks the game's controls.

use godot::classes::{BaseButton, Control, PopupMenu};
use godot::prelude::*;
use godot_mcp_protocol::catalog::runtime::{ClickMethod, ClickUiElement, GetGameUi};
use godot_mcp_protocol::input::{Button, Cue, Event, Timed, schedule};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Cx, GameTool};
use crate::engine;
use crate::game::aim::aim;
use crate::game::step::play;
use crate::game::{World, clock, journal, ui};

impl GameTool for GetGameUi {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (world, root) = (World::game(), engine::root());
        let named = self.node_path.map(|path| control_at(&path, &world)).transpose()?;
        let prefix = named.as_ref().map_or(String::new(), |top| world.path_of(top) + "/");
        let path = |node: &Gd<Node>| {
            let whole = world.path_of(node);
            whole.strip_prefix(&prefix).unwrap_or(&whole).to_owned()
        };
        let wanted = self.filter.unwrap_or_default().trim().to_lowercase();
        let is_wanted = |node: &Gd<Node>| {
            let mut texts = vec![node.get_name().to_string(), ui::text_of(node)];
            texts.extend(node.get("tooltip_text").try_to::<String>());
            texts.extend(ui::items_of(node).into_iter().map(|(text, _)| text));
            texts.iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        let all = ui::elements(&named.unwrap_or_else(|| root.clone().upcast())).into_iter();
        let shown =
            all.filter(|node| ui::is_visible(node) && (wanted.is_empty() || is_wanted(node)));
        let controls: Vec<Json> =
            shown.filter_map(|node| ui::describe(&node, || path(&node))).collect();
        let mut reply =
            page(["controls", "total"], controls.into_iter(), self.max_results, self.offset);
        if let Some(Json::String(note)) = reply.get_mut("note") {
            *note += " filter and node_path narrow the list.";
        }
        let size = root.get_visible_rect().size.round().to_vector2i();
        Ok(reply.with("viewport", json!([size.x, size.y])))
    }
}

/// The node at `path`, or else the one visible control whose path ends so.
fn control_at(path: &str, world: &World) -> Result<Gd<Node>> {
    world.node(path).or_else(|error| {
        let ending = format!("/{}", path.trim());
        let mut all = ui::elements(&engine::root().upcast());
        all.retain(|node| ui::is_visible(node) && world.path_of(node).ends_with(&ending));
        match &all[..] {
            [] => Err(error),
            [only] => Ok(only.clone()),
            _ => Err(ambiguous(format!("end in '{path:.80}'"), all, world)),
        }
    })
}

fn ambiguous(likeness: String, controls: Vec<Gd<Node>>, world: &World) -> Error {
    let paths: Vec<String> = controls.iter().take(8).map(|node| world.path_of(node)).collect();
    Error::argument(format!("{} controls {likeness}.", controls.len()))
        .hint(format!("Pass a node_path: {}.", paths.join(", ")))
}

/// A control, or one entry of a list, a menu or a tab bar.
struct Target {
    node: Gd<Node>,
    item: Option<i32>,
    text: String,
    is_disabled: bool,
}

impl Target {
    fn whole(node: &Gd<Node>) -> Self {
        Self {
            node: node.clone(),
            item: None,
            text: ui::text_of(node),
            is_disabled: ui::is_disabled(node),
        }
    }

    fn with_text(top: &Gd<Node>, wanted: &str, world: &World) -> Result<Self> {
        let mut all = Vec::new();
        for node in ui::elements(top) {
            all.extend(node.is_class("Control").then(|| Self::whole(&node)));
            for (item, (text, is_disabled)) in (0..).zip(ui::items_of(&node)) {
                all.push(Self { node: node.clone(), item: Some(item), text, is_disabled });
            }
        }
        all.retain(|target| !target.text.is_empty());
        let lower = wanted.trim().to_lowercase();
        // Lower is better: the whole text before a part of it, then what is visible, then what
        // takes input, and an open menu's entry before the button that opened it.
        let rank = |target: &Self| {
            let (text, node) = (target.text.trim().to_lowercase(), &target.node);
            let is_passive = target.item.is_none() && !ui::takes_input(node);
            let rank =
                (text != lower, !ui::is_visible(node), is_passive, !node.is_class("PopupMenu"));
            text.contains(&lower).then_some(rank)
        };
        let Some(best) = all.iter().filter_map(rank).min() else {
            let shown = all.iter().filter(|target| ui::is_visible(&target.node));
            return Err(Error::new(Code::NotFound, format!("No control shows '{wanted:.80}'."))
                .suggest(wanted, shown.map(|target| format!("{:.40}", target.text)))
                .or_hint("get_game_ui lists them."));
        };
        all.retain(|target| rank(target) == Some(best));
        if all.len() > 1 && ui::is_visible(&all[0].node) {
            let controls = all.into_iter().map(|target| target.node).collect();
            return Err(ambiguous(format!("show '{wanted:.80}'"), controls, world));
        }
        Ok(all.swap_remove(0))
    }

    fn check(&self, path: &str) -> Result<()> {
        let why = match () {
            () if !ui::is_visible(&self.node) => "is hidden",
            () if self.is_disabled => "is disabled",
            () if !self.node.can_process() => {
                "takes no input, as the tree is paused or its process_mode is disabled"
            }
            () => return Ok(()),
        };
        Err(Error::new(Code::Failed, format!("'{path}' {why}."))
            .hint("get_game_ui shows what can be clicked."))
    }
}

impl GameTool for ClickUiElement {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let world = World::game();
        let named = self.node_path.as_deref().map(|path| control_at(path, &world)).transpose()?;
        let target = match (named, &self.text) {
            (top, Some(text)) => {
                Target::with_text(&top.unwrap_or_else(|| engine::root().upcast()), text, &world)?
            }
            (Some(node), None) if node.is_class("Control") => Target::whole(&node),
            _ => {
                return Err(Error::argument("There is no Control to click.")
                    .hint("Pass a control's node_path, or its text."));
            }
        };
        let path = world.path_of(&target.node);
        target.check(&path)?;
        let toggle =
            target.node.clone().try_cast::<BaseButton>().ok().filter(|b| b.is_toggle_mode());
        if self.method == ClickMethod::Toggle && toggle.is_none() {
            return Err(
                Error::argument(format!("'{path}' is no toggle button.")).hint("Leave method out.")
            );
        }

        let mut reply = json!({"node_path": path, "method": self.method});
        let input = match (target.node.try_cast::<PopupMenu>(), target.item) {
            // The engine does not tell where a menu's entries are, so this is done as by keyboard.
            (Ok(mut menu), Some(item)) => {
                menu.set_focused_item(item);
                let code = format!(
                    "get_node({}).set_focused_item({item})",
                    json!(menu.get_path().to_string())
                );
                journal::note_call(
                    "eval_in_game",
                    &[("code".into(), code.into())].into_iter().collect(),
                );
                schedule(
                    &[Cue { action: Some("ui_accept".into()), frames: Some(1), ..Cue::default() }],
                    2,
                )?
            }
            (other, item) => {
                let control: Gd<Control> = other.map_or_else(|node| node, Gd::upcast).cast();
                let [x, y] = aim(&control, item, &world)?.to_array().map(f64::from);
                reply = reply.with("x", x).with("y", y);
                let button = |pressed| Event::click(Button::Left, x, y, pressed);
                let up = Timed { at: 1, event: button(false), held_since: Some(0) };
                vec![Timed::new(0, Event::move_to(x, y)), Timed::new(0, button(true)), up]
            }
        };
        let has_quit = !play(input).await?;
        if let Some(toggle) = toggle.filter(|toggle| toggle.is_instance_valid()) {
            reply["pressed"] = toggle.is_pressed().into();
        }
        Ok(reply.with("frame", clock::frame()).with("quit", has_quit))
    }
}
