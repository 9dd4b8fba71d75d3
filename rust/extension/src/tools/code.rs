//! Runs the caller's GDScript in the editor.

use std::rc::Weak;

use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::editor::ExecuteScript;
use godot_mcp_protocol::{Json, Result};

use super::{EditorTool, either};
use crate::dispatch::Hold;
use crate::editor::{Cx, history, tabs};
use crate::engine::project;
use crate::log::log;
use crate::snippet::Run;
use crate::value::resolve_uid;

impl EditorTool for ExecuteScript {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let read =
            |path: String| Ok(TextFile::read(&project().readable(&resolve_uid(&path)?)?)?.text());
        let code = either(["code", "script_path"], self.code.map(Ok), self.script_path.map(read))??;
        // The code will ask the editor for the edited scene, and means the caller's.
        match cx.scene_path() {
            Ok(path) if cx.named_scene.is_some() || tabs::find(&path).is_some() => {
                drop(tabs::activate(&path).await?)
            }
            Err(error) if cx.named_scene.is_some() => return Err(error),
            _ => {}
        }
        let run =
            history::attributing(cx.client(), Weak::new(), || Run::start(&code, self.timeout))?;
        cx.release(Hold::Nobody);
        let outcome = run
            .finish(|result| {
                tabs::active().map(|scene| scene.codec()).unwrap_or_default().result(result)
            })
            .await;
        if outcome.is_err() {
            // The error says it, in the caller's line numbers.
            cx.log_cursor = log().cursor();
        }
        outcome
    }
}
