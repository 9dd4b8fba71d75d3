//! Undo and redo, through the editor's own commands.

use godot_mcp_protocol::catalog::editor::{Redo, Undo};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::edit::{Direction, settle};
use crate::editor::history::{Entry, Stack};
use crate::editor::{Cx, quirks, tabs};

impl EditorTool for Undo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        travel(cx, Direction::Undo, self.steps, self.skip_lost, "undone").await
    }
}

impl EditorTool for Redo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        travel(cx, Direction::Redo, self.steps, false, "redone").await
    }
}

async fn travel(
    cx: &mut Cx,
    direction: Direction,
    steps: Option<usize>,
    skip_lost: bool,
    key: &str,
) -> Result<Json> {
    if steps == Some(0) {
        return Err(Error::argument("steps is 0.").hint("Pass 1 or more."));
    }
    let mut names = Vec::new();
    for _ in 0..steps.unwrap_or(1) {
        match one_step(cx, direction, skip_lost).await {
            Ok(name) => names.push(name),
            Err(error) if names.is_empty() => return Err(error),
            Err(error) if error.code == Code::NotFound => {
                return Ok(json!({key: names}).with("note", error.message));
            }
            Err(error) => {
                return Err(error
                    .within(format!("Stopped after {} steps", names.len()))
                    .detail(key, names));
            }
        }
    }
    Ok(json!({key: names}))
}

/// The entry that would go next in one history, with its name.
fn top(stack: &Stack, direction: Direction) -> Option<(&Entry, String)> {
    match direction {
        Direction::Undo => {
            stack.applied.last().map(|entry| (entry, stack.name(stack.applied.len() - 1)))
        }
        Direction::Redo => {
            stack.next_redo.as_ref().map(|entry| (entry, stack.name(stack.applied.len())))
        }
    }
}

async fn one_step(cx: &mut Cx, direction: Direction, skip_lost: bool) -> Result<String> {
    let (verb, command) =
        if direction == Direction::Undo { ("undo", "ui_undo") } else { ("redo", "ui_redo") };
    let caller = cx.client().identity();
    let is_callers =
        |entry: &Entry| entry.author.as_ref().is_some_and(|author| author.identity() == caller);
    let is_allowed = |entry: &Entry| {
        is_callers(entry) || entry.author.as_ref().is_some_and(|author| !author.is_connected())
    };

    // The editor's command reaches only the global history and the active tab's.
    let stacks = Stack::all();
    let candidates = stacks.iter().filter_map(|stack| match direction {
        Direction::Undo => {
            let entry = stack
                .applied
                .iter()
                .rfind(|e| is_callers(e))
                .or_else(|| stack.applied.iter().rfind(|e| is_allowed(e)))?;
            Some(((is_callers(entry), entry.made), stack, entry))
        }
        Direction::Redo => stack
            .next_redo
            .as_ref()
            .filter(|e| is_allowed(e))
            .map(|e| ((is_callers(e), e.undone), stack, e)),
    });
    if let Some((_, stack, entry)) = candidates.max_by_key(|(rank, ..)| *rank) {
        let needed =
            entry.step.upgrade().map(|step| step.other_scenes().to_vec()).unwrap_or_default();
        for scene in needed.iter().filter(|scene| tabs::find(scene).is_none()).chain(&stack.scene) {
            tabs::activate(scene).await?;
        }
    }

    let active = tabs::active().map(|scene| scene.path.to_string());
    let stacks = Stack::all();
    let reachable = stacks.iter().filter(|stack| stack.scene.is_none() || stack.scene == active);
    let tops = reachable.filter_map(|stack| Some((stack, top(stack, direction)?)));
    let next = match direction {
        Direction::Undo => tops.max_by_key(|(_, (entry, _))| entry.made),
        Direction::Redo => tops.min_by_key(|(_, (entry, _))| entry.made),
    };
    let (stack, (entry, name)) = next.ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is nothing to {verb}."))
            .hint("A scene's history ends when its tab closes or reloads.")
    })?;
    if !is_allowed(entry) {
        let whose = entry
            .author
            .as_ref()
            .map_or("the user".into(), |author| format!("the client '{}'", author.name()));
        return Err(Error::new(
            Code::Conflict,
            format!("The next step to {verb} is '{name}', by {whose}."),
        )
        .hint("It was left alone. Make a new edit that has the effect you want."));
    }

    if direction == Direction::Undo && !skip_lost && entry.lies_under_lost_step() {
        let message = format!(
            "Your later edits of a scene left the history when its tab closed or reloaded. They still hold, and may need the older step that is next, '{name}'."
        );
        return Err(Error::new(Code::Conflict, message).hint(
            "Revert them with new edits. To undo that older step even so, pass skip_lost=true.",
        ));
    }

    let step = entry.step.upgrade();
    while let Some(refusal) = step.as_ref().and_then(|step| step.check(direction).err()) {
        let file = refusal.details.get("file").and_then(Json::as_str);
        let scene = file.filter(|file| direction == Direction::Undo && entry.is_latest_in(file));
        let scene = scene.and_then(tabs::find).ok_or(refusal)?;
        cx.edit.remark("saved", &*scene.path);
        super::scene::save(cx, scene, false).await?;
    }
    let version = stack.version();
    quirks::run_menu_command(command)?;
    if stack.version() == version {
        return Err(Error::new(Code::Failed, format!("The editor did not {verb} '{name}'."))
            .hint("It refuses while a mouse button is held. Call again."));
    }
    cx.touched_scene = stack.scene.as_deref().map(Into::into);
    settle().await?;
    step.iter().try_for_each(|step| step.take_failure())?;
    Ok(name)
}
