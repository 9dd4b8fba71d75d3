//! The dock's list of calls, newest first.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use godot::classes::control::SizeFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::tree::SelectMode;
use godot::classes::{Time, Tree, TreeItem};
use godot::global::HorizontalAlignment;
use godot::prelude::*;
use godot_mcp_protocol::Code;

use super::place::Place;
use super::{CLICKED, style};
use crate::bridge::journal::{KEPT_CALLS, Record, journal};
use crate::engine::{Subscription, field};

/// Each cell has two lines, since a dock is narrow.
const CALL: i32 = 0;
const TIME: i32 = 1;

pub struct Calls {
    tree: Gd<Tree>,
    /// Oldest first.
    rows: VecDeque<Row>,
    revision: Option<u64>,
    _clicks: [Subscription; 2],
}

struct Row {
    record: Arc<Record>,
    item: Gd<TreeItem>,
    shows_end: bool,
}

impl Calls {
    pub fn new(mut tree: Gd<Tree>) -> Self {
        tree.set_columns(2);
        tree.set_hide_root(true);
        tree.set_hide_folding(true);
        tree.set_h_scroll_enabled(false);
        tree.set_select_mode(SelectMode::ROW);
        tree.set_v_size_flags(SizeFlags::EXPAND_FILL);
        tree.set_accessibility_name("Calls");
        tree.add_theme_constant_override("item_margin", 0);
        tree.set_column_clip_content(CALL, true);
        tree.set_column_expand(TIME, false);
        let _clicks = ["item_mouse_selected", "item_activated"].map(|signal| {
            let clicked = tree.clone();
            Subscription::new(&tree, signal, move |_| {
                let place = clicked.get_selected().map(|item| item.get_metadata(CALL).to_string());
                CLICKED.set(place.and_then(|place| serde_json::from_str(&place).ok()));
            })
        });
        Self { tree, rows: VecDeque::new(), revision: None, _clicks }
    }

    /// Has every row drawn anew.
    pub fn forget(&mut self) {
        self.revision = None;
        self.rows.iter_mut().for_each(|row| row.shows_end = false);
    }

    pub fn show(&mut self) {
        let newest = self.rows.back().map_or(0, |row| row.record.number);
        let new: Vec<Arc<Record>> = match journal().as_ref() {
            Some(journal) if self.revision.replace(journal.revision) != Some(journal.revision) => {
                journal.calls.iter().filter(|record| record.number > newest).cloned().collect()
            }
            _ => return,
        };
        let surplus = (self.rows.len() + new.len()).saturating_sub(KEPT_CALLS);
        self.rows.drain(..surplus).for_each(|row| row.item.free());
        let root = self.tree.get_root().or_else(|| self.tree.create_item());
        for record in new {
            let item = self.tree.create_item_ex().parent(root.as_ref()).index(0).done();
            self.rows.extend(item.map(|item| Row { record, item, shows_end: false }));
        }
        let minutes_east: i64 = field(&Time::singleton().get_time_zone_from_system(), "bias");
        self.rows.iter_mut().filter(|row| !row.shows_end).for_each(|row| row.fill(minutes_east));
    }
}

impl Row {
    fn fill(&mut self, minutes_east: i64) {
        let (Record { time, client, tool, .. }, item) = (&*self.record, &mut self.item);
        let end = self.record.end.get();
        self.shows_end = end.is_some();
        let (icon, outcome) = match end.map(|end| &end.outcome) {
            None => ("Time", "Running"),
            Some(Ok(_)) => ("ImportCheck", "Done"),
            Some(Err(error)) if matches!(error.code, Code::NotAllowed | Code::Cancelled) => {
                ("StatusWarning", &*error.message)
            }
            Some(Err(error)) => ("StatusError", &*error.message),
        };
        let place = Place::of(&self.record);
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
        let clock = Time::singleton().get_time_string_from_unix_time(seconds + minutes_east * 60);
        let took = end.map_or("...".into(), |end| brief(end.took));
        let subject = Some(place.name()).filter(|name| !name.is_empty()).unwrap_or(" ");
        item.set_icon(CALL, style::icon(icon).as_ref());
        item.set_text(CALL, &format!("{tool}\n{subject}"));
        item.set_metadata(CALL, &serde_json::to_string(&place).unwrap_or_default().to_variant());
        item.set_text(TIME, &format!("{took}\n{clock}"));
        item.set_text_alignment(TIME, HorizontalAlignment::RIGHT);
        item.set_custom_color(TIME, style::colour("font_color").with_alpha(0.5));
        // A column is as wide as its texts only if they cannot be trimmed.
        item.set_text_overrun_behavior(TIME, OverrunBehavior::NO_TRIMMING);
        let tooltip = format!("{tool} {place}\nBy {}\n{outcome:.400}", client.name());
        [CALL, TIME].into_iter().for_each(|column| item.set_tooltip_text(column, &tooltip));
    }
}

fn brief(time: Duration) -> String {
    match time.as_millis() {
        0 => "<1 ms".into(),
        millis @ ..1_000 => format!("{millis} ms"),
        _ => format!("{:.1} s", time.as_secs_f64()),
    }
}
