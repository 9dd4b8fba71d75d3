//! Finds the point at which a click reaches a control.

use godot::classes::control::MouseFilter;
use godot::classes::window::Flags;
use godot::classes::{Control, InputEventMouseMotion, ItemList, TabBar, Window};
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use super::ui::{is_disabled, takes_input};
use super::{World, input, screen};
use crate::engine;

/// The shares of a control's width and height at which it is tried.
const SPOTS: [f32; 5] = [0.5, 0.25, 0.75, 0.1, 0.9];

enum Miss {
    Outside,
    Covered(Gd<Node>),
    NoMouse,
    Disabled,
}

/// Where a click reaches `control`, or its entry of that number. The centre, if that is free.
pub fn aim(control: &Gd<Control>, item: Option<i32>, world: &World) -> Result<Vector2> {
    let reach = || {
        let area = seen_area(control, item).ok_or(Miss::Outside)?;
        let spots = SPOTS.iter().flat_map(|y| SPOTS.map(|x| Vector2::new(x, *y)));
        let mut others = spots.skip(1).map(|share| area.position + area.size * share);
        try_at(control, area.center())
            .or_else(|miss| others.find_map(|point| try_at(control, point).ok()).ok_or(miss))
    };
    reach().map_err(|miss| {
        let (why, hint) = match miss {
            Miss::Outside => (
                "is outside the window".into(),
                "Scroll to it with the wheel, or step until it has moved into view.",
            ),
            Miss::Covered(by) => (
                format!("is covered by '{}'", world.path_of(&by)),
                "Close that first, scroll, or set its mouse_filter to ignore.",
            ),
            Miss::NoMouse => (
                "does not take the mouse there".into(),
                "Scroll to it with the wheel if it is clipped. Its mouse_filter may be ignore.",
            ),
            Miss::Disabled => ("is disabled".into(), "get_game_ui shows what can be clicked."),
        };
        let path = world.path_of(&control.clone().upcast());
        Error::new(Code::Failed, format!("'{path}' {why}.")).hint(hint)
    })
}

fn seen_area(control: &Gd<Control>, item: Option<i32>) -> Option<Rect2> {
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
    let rect =
        screen::from_item(&control.clone().upcast())? * local.unwrap_or(own).intersect(own)?;
    rect.intersect(engine::root().get_visible_rect()).filter(|rect| rect.has_area())
}

fn window_over(control: &Gd<Control>, point: Vector2) -> Option<Gd<Window>> {
    let is_in_the_way = |window: &Gd<Window>| {
        let area = Rect2i::new(window.get_position(), window.get_size()).to_rect2();
        let is_tooltip = window.get_flag(Flags::MOUSE_PASSTHROUGH);
        !is_tooltip
            && (window.is_exclusive() || window.is_class("Popup") || area.contains_point(point))
    };
    // They are listed from the bottom up.
    let windows: Vec<_> = engine::root().get_embedded_subwindows().iter_shared().collect();
    let own = control.get_window();
    windows.into_iter().rev().take_while(|window| Some(window) != own.as_ref()).find(is_in_the_way)
}

fn try_at(control: &Gd<Control>, point: Vector2) -> Result<Vector2, Miss> {
    if let Some(window) = window_over(control, point) {
        return Err(Miss::Covered(window.upcast()));
    }
    // Only the engine knows for sure what is on top, and it tells of what is hovered.
    let mut probe = InputEventMouseMotion::new_gd();
    probe.set_device(input::DEVICE_ID_INTERNAL);
    probe.set_position(point);
    engine::root().push_input_ex(&probe).in_local_coords(true).done();
    let hovered = control.get_viewport().and_then(|viewport| viewport.gui_get_hovered_control());
    let hovered = hovered.or_else(|| engine::root().gui_get_hovered_control());
    let hovered = hovered.ok_or(Miss::NoMouse)?;
    let passes_up = |from: &Gd<Control>| from.get_mouse_filter() != MouseFilter::STOP;
    let mut receivers = std::iter::successors(Some(hovered.clone()), |from| {
        from.get_parent_control().filter(|_| passes_up(from))
    });
    // A label inside a button stands for the button.
    let is_caption = control.get_mouse_filter() == MouseFilter::IGNORE
        && hovered.is_ancestor_of(control)
        && takes_input(&hovered.clone().upcast());
    match () {
        () if is_caption && is_disabled(&hovered.clone().upcast()) => Err(Miss::Disabled),
        () if is_caption || receivers.any(|receiver| receiver == *control) => Ok(point),
        () if hovered.is_ancestor_of(control) => Err(Miss::NoMouse),
        () => Err(Miss::Covered(hovered.upcast())),
    }
}
