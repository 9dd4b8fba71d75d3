//! Renames symbols and nodes along with all that refers to them.

mod bulk;
mod nodes;
mod symbol;
mod unnamed;

use godot_mcp_project::Project;
use godot_mcp_protocol::Result;

pub(super) use self::nodes::{carry_references, preview, with_broken};
use crate::dispatch::off_main_thread;
use crate::editor::{Cx, index, tabs};

/// Runs `plan` on a worker thread, on the project as the editor has it.
pub(super) async fn planned<T: Send + 'static>(
    cx: &Cx,
    plan: impl FnOnce(&Project) -> Result<T> + Send + 'static,
) -> Result<T> {
    for scene in tabs::all().into_iter().filter(|scene| !cx.edit.has_changed(scene)) {
        // One that changed on both sides is left to the tools that save it.
        if !tabs::is_unsaved(&scene.path) {
            tabs::in_step_with_file(scene).await?;
        }
    }
    let project = index::seen(cx).await?;
    off_main_thread(move || plan(&project)).await?
}

/// Their expressions are text, which no rename can prove.
fn remark_playtests(cx: &mut Cx, files: Vec<String>) {
    files.into_iter().for_each(|file| cx.edit.remark("playtests_to_check", file));
}
