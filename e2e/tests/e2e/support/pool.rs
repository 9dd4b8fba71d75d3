//! Hands editors to tests, one test at a time, and starts them only when needed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use godot_mcp_e2e::{Editor, Launch, Sandbox};

use super::Stage;

type Pool = Mutex<Vec<Editor>>;

static HEADLESS: Pool = Mutex::new(Vec::new());
static WINDOWED: Pool = Mutex::new(Vec::new());

const TIDY: &str = "\
EditorInterface.stop_playing_scene()
for _tab in EditorInterface.get_open_scenes().size():
\tEditorInterface.close_scene()
\tawait user.frames()";

/// A project with nothing in it but the addon.
pub fn blank_project() -> Result<Arc<Sandbox>> {
    let sandbox = Sandbox::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/blank"))?;
    sandbox.setup()?;
    Ok(Arc::new(sandbox))
}

/// Runs a test in a headless editor that other tests use before and after it.
pub fn shared(name: &str, test: fn(&Stage)) -> Result<()> {
    borrow(&HEADLESS, Launch::headless(), name, test)
}

/// As [`shared`], in an editor with a window.
pub fn windowed(name: &str, test: fn(&Stage)) -> Result<()> {
    // Software rendering takes a whole core, so these tests take turns at one editor.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    borrow(&WINDOWED, Launch::windowed(), name, test)
}

/// Runs a test that would spoil an editor for others. This one speaks French, so that nothing
/// may lean on the editor's own words.
pub fn own(name: &str, test: fn(&Stage)) -> Result<()> {
    let launch = Launch::headless().setting("interface/editor/editor_language", "fr");
    let editor = launch.with_user().start(&blank_project()?)?;
    perform(&editor, name, test)?;
    editor.quit()
}

/// Runs a test that starts its editors itself.
pub fn alone(_name: &str, test: fn(&Arc<Sandbox>) -> Result<()>) -> Result<()> {
    test(&blank_project()?)
}

/// Runs a test that needs no project made for it.
pub fn bare(_name: &str, test: fn() -> Result<()>) -> Result<()> {
    test()
}

/// Gives what went wrong.
pub fn quit_shared_editors() -> Vec<String> {
    let editors = [&HEADLESS, &WINDOWED].map(|pool| std::mem::take(&mut *pool.lock().unwrap()));
    let faults = editors.into_iter().flatten().filter_map(|editor| editor.quit().err());
    faults.map(|fault| format!("A shared editor did not quit cleanly: {fault:#}")).collect()
}

/// An editor whose test failed is not given back, so one failure causes no others.
fn borrow(pool: &Pool, launch: Launch, name: &str, test: fn(&Stage)) -> Result<()> {
    let idle = pool.lock().unwrap().pop();
    // Closing the tabs has ended only the scenes' own histories.
    idle.iter().try_for_each(|used| used.user("user.get_undo_redo().clear_history()").map(drop))?;
    let editor = idle.map_or_else(|| launch.with_user().start(&blank_project()?), Ok)?;
    perform(&editor, name, test)?;
    pool.lock().unwrap().push(editor);
    Ok(())
}

fn perform(editor: &Editor, name: &str, test: fn(&Stage)) -> Result<()> {
    catch_unwind(AssertUnwindSafe(|| test(&Stage::new(editor, name)))).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        anyhow!("{message}\nGodot's last output:\n{}", editor.recent_output())
    })?;
    editor.user(TIDY)?;
    editor.check_output()
}
