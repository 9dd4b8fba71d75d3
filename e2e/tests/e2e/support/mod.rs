//! What tests are written with.

mod arena;
mod batches;
mod brevity;
mod build;
mod busy;
mod checks;
mod launched;
mod picture;
mod pool;
mod proofs;
mod stage;
mod transcript;
mod yard;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

pub use arena::{ARENA, Game, ROUND, arena};
pub use batches::{batch, roll_back};
pub use brevity::empty_fields;
pub use build::{native_preset, run_build};
pub use busy::{begin_long_call, block_the_editor};
pub use checks::{assert_has, assert_holds, assert_lacks, column, entry, line_of};
pub use godot_mcp_e2e::{Json, Launch, json};
pub use launched::{Sweeper, assert_ended_cleanly};
pub use picture::{GREEN, Picture, RED, SHEET, square_svg};
pub use pool::{alone, bare, blank_project, own, quit_shared_editors, shared, windowed};
pub use stage::Stage;
pub use transcript::{Cost, LeanClient, Step, steps_of};
pub use yard::{YARD, lockstep, yard_line};

/// The tools that a test has done, undone, redone and batched, comparing the saved bytes.
pub fn round_trips() -> MutexGuard<'static, BTreeSet<String>> {
    static TOOLS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    TOOLS.lock().unwrap()
}

/// Lists a file's tests, under the function of `pool` that runs them.
macro_rules! tests {
    ($($runner:ident: $($test:ident),+;)+) => {
        pub fn tests() -> Vec<libtest_mimic::Trial> {
            let area = module_path!().trim_start_matches("e2e::");
            vec![$($({
                let name = format!("{area}::{}", stringify!($test));
                libtest_mimic::Trial::test(name.clone(), move || {
                    crate::support::$runner(&name, $test).map_err(|why| format!("{why:#}").into())
                })
            }),+),+]
        }
    };
}
