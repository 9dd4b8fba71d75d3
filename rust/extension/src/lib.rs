//! The library that the addon loads, into the editor and into each game that the editor starts.

mod assets;
mod bounds;
mod bridge;
mod child;
mod classes;
mod dispatch;
mod edit;
mod editor;
mod engine;
mod game;
mod log;
mod nodes;
mod outline;
mod picture;
mod signals;
mod snippet;
mod tools;
mod ui;
mod value;

/// The system's heap is shared with the engine and fragmented by it, which slows every large call.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[expect(unsafe_code, reason = "the engine's entry point is an unsafe trait")]
mod entry {
    use godot::init::{ExtensionLibrary, InitStage, gdextension};

    struct GodotMcp;

    #[gdextension]
    unsafe impl ExtensionLibrary for GodotMcp {
        fn on_main_loop_frame() {
            crate::editor::end_of_frame();
            crate::game::end_of_frame();
        }

        fn on_stage_deinit(_: InitStage) {
            crate::game::stop();
        }
    }
}
