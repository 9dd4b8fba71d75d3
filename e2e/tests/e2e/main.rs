//! Every test that goes through the real server to a real editor.
//!
//! Needs `GODOT`, and a built server and library: `cargo xtask test` sees to both.

#[macro_use]
mod support;

use std::process::ExitCode;

use godot_mcp_e2e::{Calls, Json};
use godot_mcp_protocol::catalog::{self, Effect};
use libtest_mimic::{Arguments, Trial};

/// Names the files that hold tests, each of which lists its own with `tests!`.
macro_rules! areas {
    ($($area:ident),+) => { [$($area::tests()),+].into_iter().flatten().collect::<Vec<Trial>>() };
}

mod assets;
mod authoring;
mod backups;
mod batch;
mod bridge;
mod check;
mod dock;
mod editor;
mod export;
mod files;
mod game;
mod game_debug;
mod game_input;
mod game_nodes;
mod game_sight;
mod guards;
mod guidance;
mod history;
mod index;
mod insight;
mod install;
mod instances;
mod interface;
mod lifecycle;
mod limits;
mod lockstep;
mod nodes;
mod outside;
mod playtests;
mod project;
mod refactor;
mod resources;
mod scaffold;
mod scenario;
mod scenes;
mod scripts;
mod shaders;
mod shuffle;
mod skills;
mod snippets;
mod soak;
mod test_runs;
mod tiles;
mod values;
mod window;

/// Each thread keeps an editor busy, and an editor takes half a gigabyte.
const MOST_THREADS: usize = 4;

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    arguments.test_threads.get_or_insert(cores.min(MOST_THREADS));
    let tests = areas!(
        authoring, project, files, scenes, nodes, instances, values, scripts, snippets, editor,
        history, lockstep, playtests, test_runs, game_input, game_nodes, game_sight, game_debug,
        resources, batch, outside, backups, guards, soak, game, bridge, lifecycle, window, index,
        export, insight, check, assets, scenario, interface, shaders, tiles, refactor, shuffle,
        guidance, install, scaffold, skills, dock, limits
    );
    let folder = |test: &Trial| format!("res://{}/", test.name().replace("::", "/"));
    let folders: Vec<String> = tests.iter().map(folder).collect();
    let conclusion = libtest_mimic::run(&arguments, tests);
    let mut faults = support::quit_shared_editors();
    if conclusion.num_passed > 0 {
        let is_complete = conclusion.num_filtered_out == 0 && !conclusion.has_failed();
        let calls = Calls::so_far(&folders, is_complete);
        faults.extend(calls.save().err().map(|why| format!("The calls were not saved: {why}")));
        if is_complete {
            faults.extend(unproved(&calls));
        }
    }
    faults.iter().for_each(|fault| eprintln!("error: {fault}"));
    if faults.is_empty() { conclusion.exit_code() } else { ExitCode::FAILURE }
}

/// A complaint for each tool that lacks a test, an undo test, or an example that a test has sent.
fn unproved(calls: &Calls) -> Vec<String> {
    let examples: Json = include_str!("../../../rust/protocol/examples.json").parse().unwrap();
    let complaint = |tool: &str| match examples.get(tool) {
        _ if !calls.by_tool.contains_key(tool) => {
            Some(format!("No test called {tool} with success."))
        }
        None => Some(format!("{tool} has no example. Run `cargo xtask docs`.")),
        Some(args) if calls.include(tool, args) => None,
        Some(args) => {
            Some(format!("No test sent the example {tool} {args}. Run `cargo xtask docs`."))
        }
    };
    let editing =
        catalog::all().filter(|tool| matches!(tool.effect, Effect::Edits | Effect::Destroys));
    let never_undone = editing.filter(|tool| !support::round_trips().contains(tool.name));
    let never_undone =
        never_undone.map(|tool| format!("No test gave {} to `Stage::edit`.", tool.name));
    catalog::all().filter_map(|tool| complaint(tool.name)).chain(never_undone).collect()
}
