//! Keeps the [`Journal`] of a lockstep game.

use std::cell::RefCell;

use godot::classes::Os;
use godot::prelude::*;
use godot_mcp_protocol::Object;
use godot_mcp_protocol::input::{Event, Intervention, Journal, Timed};
use godot_mcp_protocol::limits::INPUT_EVENTS;

use super::{clock, world};

thread_local! {
    static JOURNAL: RefCell<Option<Journal>> = const { RefCell::new(None) };
}

pub fn begin(seed: i64) {
    let args = Os::singleton().get_cmdline_user_args();
    let args = args.as_slice().iter().map(GString::to_string).collect();
    JOURNAL.set(Some(Journal { seed, args, ..Journal::default() }));
}

/// `None` unless the game was started in lockstep.
pub fn read<T>(reader: impl FnOnce(&Journal) -> T) -> Option<T> {
    JOURNAL.with_borrow_mut(|journal| {
        let journal = journal.as_mut()?;
        journal.frames = clock::frame();
        Some(reader(journal))
    })
}

pub fn note_scene() {
    write(|journal| journal.scene = world::scene_path());
}

pub fn note_input(event: Event) {
    write(|journal| journal.input.push(Timed::new(clock::frame(), event)));
}

pub fn note_call(tool: &str, args: &Object) {
    let call = || Intervention { at: clock::frame(), tool: tool.into(), args: args.clone() };
    write(|journal| journal.calls.push(call()));
}

/// A call that failed would fail every replay.
pub fn forget_last_call() {
    write(|journal| drop(journal.calls.pop()));
}

fn write(change: impl FnOnce(&mut Journal)) {
    JOURNAL.with_borrow_mut(|journal| {
        let Some(journal) = journal else { return };
        journal.overflowed = journal.input.len() + journal.calls.len() >= INPUT_EVENTS;
        if !journal.overflowed {
            change(journal);
        }
    });
}
