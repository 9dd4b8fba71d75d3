//! Ends an editor as a person would close it, so that Godot itself objects to losing anything.

use std::time::{Duration, Instant};

use godot_mcp_project::Project;
use godot_mcp_protocol::catalog::editor::{ExecuteScript, GetStatus};
use godot_mcp_protocol::catalog::scene::{SaveScene, StopScene};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Deadline, ask, search};
use crate::link::{self, Link};

/// On a timer, so that the plugin is not unloaded from inside its own call.
const CLOSE: &str = "\
var editor: Node = EditorInterface.get_base_control().get_parent()
var close: Callable = editor.notification.bind(Node.NOTIFICATION_WM_CLOSE_REQUEST)
editor.get_tree().create_timer(0.05).timeout.connect(close)";

/// Answers the dialog with which the editor objects, and gives its text and the unsaved changes
/// outside scenes. Only the question about those is ever answered with "Don't Save". The editor
/// asks it with none to lose, too, if a plugin added an autoload as it started.
const OBJECTION: &str = "\
var root: Window = EditorInterface.get_base_control().get_window()
var dialog: AcceptDialog = root.get_last_exclusive_window() as AcceptDialog
if dialog == null:
\treturn null
dialog.hide()
var changes: PackedStringArray = ClassDB.class_call_static(&\"GodotMcpEditor\", &\"unsaved_changes\")
var question: String = \"Save modified resources before closing?\"
var own: String = TranslationServer.get_or_add_domain(&\"godot.editor\").translate(question)
var may_discard: bool = dialog.dialog_text in [question, own]
if may_discard and (discards or changes.is_empty()):
\tvar failure: String = ClassDB.class_call_static(&\"GodotMcpEditor\", &\"back_up_resources\") if discards else \"\"
\tif not failure.is_empty():
\t\tdialog.canceled.emit()
\t\treturn [failure]
\tvar answer: Callable = dialog.emit_signal.bind(&\"custom_action\", &\"discard\")
\troot.get_tree().create_timer(0.05).timeout.connect(answer)
\treturn null
dialog.canceled.emit()
return [dialog.dialog_text, \", \".join(changes.slice(-10)) if may_discard else null]";
/// How long a closing editor is left in peace before it is asked what keeps it.
const GRACE: Duration = Duration::from_secs(1);

pub async fn run(
    project: &Project,
    discards: bool,
    link: &Link,
    deadline: &Deadline,
) -> Result<Json> {
    let script = async |code: &str| {
        let reply = ask::<ExecuteScript>(link, json!({"code": code}), deadline).await;
        reply.map(|mut reply| reply["result"].take())
    };
    let Some(editor) = link::editor_on(project) else {
        let message = format!("No editor is running on {}.", project.root().display());
        return Err(Error::new(Code::NoEditor, message).hint("There is nothing to quit."));
    };
    let is_ours = |found: &search::Found| found.is_launched && Some(found.pid) == editor.pid;
    if !search::editors_on(project).iter().any(is_ours) {
        return Err(Error::new(Code::Conflict, "launch_editor did not start this editor.")
            .hint("It stays open. Ask the user to close it."));
    }

    let stays = |error: Error| {
        // The caller's own arguments were right.
        let code = if error.code == Code::InvalidArgument { Code::Conflict } else { error.code };
        Error { code, ..error.within("The editor stays open") }
    };
    // Saving a scene would save these along with it.
    let unsaved = ask::<GetStatus>(link, json!({}), deadline).await?["unsaved"].take();
    let mut unsaved = unsaved.as_array().into_iter().flatten().filter_map(Json::as_str);
    if let Some(script) = unsaved.find(|file| file.ends_with(".gd")) {
        let error = Error::new(Code::Conflict, format!("it has unsaved typing in {script}."));
        return Err(stays(error).hint("Save or discard that, then quit again."));
    }
    let mut saved = ask::<SaveScene>(link, json!({"all": true}), deadline).await.map_err(stays)?;
    let saved = saved["saved"].take();
    let refusal = |what: String| {
        stays(Error::new(Code::Conflict, what))
            .hint("Save or discard that, then quit again.")
            .detail("saved", saved.clone())
    };
    let status = ask::<GetStatus>(link, json!({}), deadline).await?;
    if status["unsaved"].get(0).is_some() {
        return Err(refusal(format!("it has unsaved edits in {}.", status["unsaved"])));
    }
    if status["game"]["running"] == true {
        ask::<StopScene>(link, json!({}), deadline).await.map_err(stays)?;
    }
    match script(CLOSE).await {
        Err(error) if error.code != Code::Disconnected => return Err(stays(error)),
        _ => {}
    }

    let mut asked = Instant::now();
    while editor.pid.is_some_and(link::is_alive) {
        deadline.pause("quit").await?;
        if asked.elapsed() > GRACE {
            let code = format!("var discards: bool = {discards}\n{OBJECTION}");
            match script(&code).await.ok().as_ref().and_then(Json::as_array).map(Vec::as_slice) {
                Some([Json::String(failure)]) => return Err(refusal(failure.clone())),
                Some([question, Json::Null]) => {
                    return Err(refusal(format!("it asked {question}.")));
                }
                Some([question, changes]) => {
                    let what = format!(
                        "it asked {question}. Only the editor has these changes: {changes}."
                    );
                    return Err(refusal(what)
                        .hint("Keep a resource with save_resource, and quit with discard=true."));
                }
                _ => {}
            }
            asked = Instant::now();
        }
    }
    Ok(json!({"success": true, "quit": true, "pid": editor.pid}).with("saved", saved))
}
