//! Reads and clicks the game's controls.

use godot::classes::{BaseButton, Control, PopupMenu};
use godot::prelude::*;
use godot_mcp_protocol::catalog::runtime::{ClickMethod, ClickUiElement, GetGameUi};
use godot_mcp_protocol::input::{Button, Cue, Event, Timed, schedule};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Cx, GameTool};
use crate::engine;
use crate::game::step::play;
use crate::game::{World, clock, journal, ui};

impl GameTool for GetGameUi {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (world, root) = (World::game(), engine::root());
        let top = self.node_path.map_or(Ok(root.clone().upcast()), |path| world.node(&path))?;
        let visible = ui::elements(&top).into_iter().filter(ui::is_visible);
        let controls: Vec<Json> = visible.filter_map(|node| ui::describe(&node, &world)).collect();
        let size = root.get_visible_rect().size.round().to_vector2i();
        Ok(page(["controls", "total"], controls.into_iter(), self.max_results, self.offset)
            .with("viewport", json!([size.x, size.y])))
    }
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
            let paths: Vec<String> = all.iter().take(8).map(|t| world.path_of(&t.node)).collect();
            return Err(Error::argument(format!("{} controls show '{wanted:.80}'.", all.len()))
                .hint(format!("Pass a node_path: {}.", paths.join(", "))));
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
        let named = self.node_path.as_deref().map(|path| world.node(path)).transpose()?;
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
                let [x, y] = ui::aim(&control, item, &world)?.to_array().map(f64::from);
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
