//! The game's controls as a player sees them.

use godot::classes::control::{FocusMode, MouseFilter};
use godot::classes::{
    BaseButton, Control, InputEventMouseMotion, ItemList, LineEdit, PopupMenu, Range,
    RichTextLabel, TabBar, Window,
};
use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{World, input, screen};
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
pub fn describe(node: &Gd<Node>, world: &World) -> Option<Json> {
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
    let mut entry = json!({"path": world.path_of(node), "type": node.get_class().to_string()})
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

/// Where a click reaches `control`, or its entry of that number.
pub fn aim(control: &Gd<Control>, item: Option<i32>, world: &World) -> Result<Vector2> {
    let path = world.path_of(&control.clone().upcast());
    let refuse =
        |why: String, hint: &str| Error::new(Code::Failed, format!("'{path}' {why}.")).hint(hint);
    let local = match_class! { control.clone(),
        tabs @ TabBar => item.map(|item| tabs.get_tab_rect(item)),
        rows @ ItemList => item.map(|item| {
            let scrolled = rows.clone().get_v_scroll_bar().map_or(0.0, |bar| bar.get_value() as f32);
            let rect = rows.get_item_rect(item);
            Rect2::new(rect.position - Vector2::new(0.0, scrolled), rect.size)
        }),
        _ => None,
    };
    let own = Rect2::new(Vector2::ZERO, control.get_size());
    let seen = || {
        let rect =
            screen::from_item(&control.clone().upcast())? * local.unwrap_or(own).intersect(own)?;
        rect.intersect(engine::root().get_visible_rect()).filter(|rect| rect.has_area())
    };
    let scroll = "Scroll to it with the wheel, or step until it has moved into view.";
    let point = seen().ok_or_else(|| refuse("is outside the window".into(), scroll))?.center();

    let covered = |by: Gd<Node>| {
        let hint = "Close that first, scroll, or set its mouse_filter to ignore.";
        refuse(format!("is covered by '{}'", world.path_of(&by)), hint)
    };
    let windows = engine::root().get_embedded_subwindows();
    let is_in_the_way = |window: &Gd<Window>| {
        let area = Rect2i::new(window.get_position(), window.get_size()).to_rect2();
        let is_tooltip = window.get_flag(godot::classes::window::Flags::MOUSE_PASSTHROUGH);
        !is_tooltip
            && (window.is_exclusive() || window.is_class("Popup") || area.contains_point(point))
    };
    // They are listed from the bottom up.
    let above = windows.iter_shared().collect::<Vec<_>>().into_iter().rev();
    if let Some(window) =
        above.take_while(|w| Some(w) != control.get_window().as_ref()).find(is_in_the_way)
    {
        return Err(covered(window.upcast()));
    }

    // Only the engine knows for sure what is on top, and it tells of what is hovered.
    let mut probe = InputEventMouseMotion::new_gd();
    probe.set_device(input::DEVICE_ID_INTERNAL);
    probe.set_position(point);
    engine::root().push_input_ex(&probe).in_local_coords(true).done();
    let hovered = control.get_viewport().and_then(|viewport| viewport.gui_get_hovered_control());
    let Some(hovered) = hovered.or_else(|| engine::root().gui_get_hovered_control()) else {
        return Err(refuse(
            "does not take the mouse there".into(),
            "It may be scrolled away, or its mouse_filter is ignore.",
        ));
    };
    let passes_up = |from: &Gd<Control>| from.get_mouse_filter() != MouseFilter::STOP;
    let mut receivers = std::iter::successors(Some(hovered.clone()), |from| {
        from.get_parent_control().filter(|_| passes_up(from))
    });
    // A label inside a button stands for the button.
    let is_caption = control.get_mouse_filter() == MouseFilter::IGNORE
        && hovered.is_ancestor_of(control)
        && takes_input(&hovered.clone().upcast());
    match () {
        () if is_caption && is_disabled(&hovered.clone().upcast()) => {
            Err(refuse("is disabled".into(), "get_game_ui shows what can be clicked."))
        }
        () if is_caption || receivers.any(|receiver| receiver == *control) => Ok(point),
        () if hovered.is_ancestor_of(control) => {
            Err(refuse("does not take the mouse there".into(), scroll))
        }
        () => Err(covered(hovered.upcast())),
    }
}
