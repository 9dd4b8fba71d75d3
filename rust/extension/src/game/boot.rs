//! What the agent changes in the game's process before any of the game's scripts is loaded.

use godot::classes::{Os, ProjectSettings};
use godot::prelude::*;
use godot::sys::{GodotFfi, interface_fn};

/// Blanks `--script game_boot.gd` in what `OS.get_cmdline_args()` gives. A game that reads its
/// command line would refuse the option, or open the file.
pub fn hide_arguments() {
    let arguments = Os::singleton().get_cmdline_args();
    let is_ours =
        |pair: &&[GString]| pair[0] == "--script" && pair[1].to_string().ends_with("/game_boot.gd");
    arguments.as_slice().windows(2).filter(is_ours).flatten().for_each(blank);
}

/// The engine has no way to change its arguments, but shares their characters with each copy.
#[expect(unsafe_code, reason = "every safe way to write to a string would copy it first")]
fn blank(text: &GString) {
    for index in 0..text.len() as i64 {
        // SAFETY: The index is in range, and the buffer is the engine's own heap memory, which
        // `text` keeps alive. No other thread reads it yet, and no table has it as a key: the
        // resource cache has a path that was built anew.
        unsafe {
            let character = interface_fn!(string_operator_index_const)(text.sys().cast(), index);
            character.cast_mut().write(' '.into());
        }
    }
}

/// On threads, a path is ready a few ticks sooner or later, and agents avoid each other in any
/// order. Each map and region reads these settings when it is made.
pub fn make_navigation_repeat() {
    let mut settings = ProjectSettings::singleton();
    for name in [
        "navigation/world/map_use_async_iterations",
        "navigation/world/region_use_async_iterations",
        "navigation/avoidance/thread_model/avoidance_use_multiple_threads",
    ] {
        if settings.get_setting(name).booleanize() {
            settings.set_setting(name, &false.to_variant());
            // A game that saves its settings leaves out those at their initial value.
            settings.set_initial_value(name, &false.to_variant());
        }
    }
}
