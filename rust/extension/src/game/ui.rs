//! The game's controls as a player sees them.

use godot::classes::control::FocusMode;
use godot::classes::{
    BaseButton, Control, ItemList, LineEdit, PopupMenu, Range, RichTextLabel, TabBar, Window,
};
use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, json};

use super::screen;
use crate::engine;

/// The controls and windows from `top` down, with the inner parts that a player can click.
pub fn elements(top: &Gd<Node>) -> Vec<Gd<Node>> {
    const COMPOUND: [&str; 4] = ["AcceptDialog", "TabContainer", "OptionButton", "MenuButton"];
    let (mut found, mut waiting) = (Vec::new(), vec![top.clone()]);
    while let Some(node) = waiting.pop() {
        let is_compound = COMPOUND.iter().any(|class| node.is_class(*class));
        let children = node.get_children_ex().include_internal(is_compound).done();
        waiting.extend(children.iter_shared().collect::<Vec<_>>().into_iter().rev());
        if node.is_class("Control") || (node.is_class("Window") && node.get_parent().is_some()) {
            found.push(node);
        }
    }
    found
}

pub fn is_visible(node: &Gd<Node>) -> bool {
    let window = node.get_window().is_some_and(|window| window.is_visible());
    window && (node.is_class("Window") || screen::is_shown(node))
}

pub fn takes_input(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<Control>().is_ok_and(|control| {
        control.get_focus_mode() == FocusMode::ALL
            || ["BaseButton", "Range", "TabBar"].iter().any(|class| node.is_class(*class))
            || node.has_connections("gui_input")
    })
}

/// Translated, as it is shown.
pub fn text_of(node: &Gd<Node>) -> String {
    let shown = |property: &str| node.get(property).try_to().map(|text: GString| node.atr(&text));
    match_class! { node.clone(),
        line @ LineEdit => if line.is_secret() { "*".repeat(line.get_text().len()) } else { line.get_text().to_string() },
        rich @ RichTextLabel => rich.get_parsed_text().to_string(),
        _ @ Window => shown("title").unwrap_or_default().to_string(),
        _ => shown("text").unwrap_or_default().to_string(),
    }
}

/// The texts of a list's, a menu's or a tab bar's entries, each with whether it is disabled.
pub fn items_of(node: &Gd<Node>) -> Vec<(String, bool)> {
    let list = |count: i32, read: &dyn Fn(i32) -> (GString, bool)| {
        (0..count).map(read).map(|(text, off)| (node.atr(&text).to_string(), off)).collect()
    };
    match_class! { node.clone(),
        tabs @ TabBar => list(tabs.get_tab_count(), &|n| (tabs.get_tab_title(n), tabs.is_tab_disabled(n))),
        rows @ ItemList => list(rows.get_item_count(), &|n| (rows.get_item_text(n), rows.is_item_disabled(n))),
        menu @ PopupMenu => list(menu.get_item_count(), &|n| (menu.get_item_text(n), menu.is_item_disabled(n))),
        _ => Vec::new(),
    }
}

pub fn is_disabled(node: &Gd<Node>) -> bool {
    node.get("disabled") == true.to_variant() || node.get("editable") == false.to_variant()
}

/// `None` for what only arranges or decorates.
pub fn describe(node: &Gd<Node>, path: impl FnOnce() -> String) -> Option<Json> {
    const MOST_ITEMS: usize = 40;
    let (text, items) = (text_of(node), items_of(node));
    if text.is_empty() && items.is_empty() && !takes_input(node) && !node.is_class("Window") {
        return None;
    }
    let control = node.clone().try_cast::<Control>().ok();
    let rect = match &control {
        Some(control) => screen::rect_of(control),
        None => screen::from_viewport(&node.clone().cast())
            .map(|to_root| to_root * node.clone().cast::<Window>().get_visible_rect()),
    };
    let numbers = |r: Rect2| {
        json!([r.position.x, r.position.y, r.size.x, r.size.y].map(|n| n.round() as i64))
    };
    let selected = match_class! { node.clone(),
        tabs @ TabBar => Some(tabs.get_current_tab()),
        rows @ ItemList => rows.get_selected_items().get(0),
        _ => None,
    };
    let toggle = node.clone().try_cast::<BaseButton>().ok().filter(|b| b.is_toggle_mode());
    let mut entry = json!({"path": path(), "type": node.get_class().to_string()})
        .with("text", format!("{text:.300}"))
        .with(
            "placeholder",
            node.get("placeholder_text").try_to::<String>().ok().filter(|_| text.is_empty()),
        )
        .with("items", items.into_iter().take(MOST_ITEMS).map(|(text, _)| text).collect::<Json>())
        .with("selected", selected)
        .with("value", node.clone().try_cast::<Range>().ok().map(|range| range.get_value()))
        .with("rect", rect.map(numbers))
        .with("disabled", is_disabled(node))
        .with("focused", control.is_some_and(|control| control.has_focus()))
        .with(
            "offscreen",
            rect.is_none_or(|rect| !rect.intersects(engine::root().get_visible_rect())),
        );
    if let Some(toggle) = toggle {
        entry["pressed"] = toggle.is_pressed().into();
    }
    Some(entry)
}
