//! Creates, opens, saves, closes and deletes scenes.

use godot::classes::PackedScene;
use godot::classes::packed_scene::GenEditState;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::scene::{
    CloseScene, CreateScene, DeleteScene, ListOpenScenes, OpenScene, SaveScene,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, Scene, backups, outside, quirks, scripts, tabs};
use crate::engine::project;
use crate::value::load_resource;
use crate::{classes, nodes};

impl EditorTool for CreateScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let name = nodes::check_name(self.name.trim_end_matches(".tscn"))?;
        let path =
            project().writable(&self.path.unwrap_or_else(|| format!("res://{name}.tscn")))?;
        let path = path.expect("a scene", tabs::EXTENSIONS)?.vacant(self.overwrite)?;
        tabs::outlast_timestamp(&path).await;

        let packed = match (self.inherits.filter(|base| !base.is_empty()), self.root_type) {
            (Some(base), _) => heir_of(cx, &tabs::resolve(&base)?, name, &path).await?,
            (None, Some(root_type)) => with_root(&root_type, name)?,
            (None, None) => {
                return Err(Error::argument("Missing argument 'root_type'.")
                    .hint("Pass root_type or inherits."));
            }
        };
        cx.edit.save_resource(&packed.upcast(), &path)?;
        if self.open_after_create.unwrap_or(true) {
            open(cx, path.as_str()).await?;
        }
        Ok(json!({"scene_path": path.as_str()}))
    }
}

fn with_root(class: &str, name: &str) -> Result<Gd<PackedScene>> {
    let mut root = classes::instantiate::<Node>(class)?;
    root.set_name(name);
    let mut packed = PackedScene::new_gd();
    packed.pack(&root);
    root.free();
    Ok(packed)
}

async fn heir_of(
    cx: &mut Cx,
    base: &ResPath,
    name: &str,
    path: &ResPath,
) -> Result<Gd<PackedScene>> {
    cx.edit.flush_if_created(base).await?;
    let copy = tabs::instantiate(base, GenEditState::DISABLED)?;
    let is_circular = base == path || copy.is_built_from(path.as_str());
    copy.root.free();
    if is_circular {
        return Err(
            Error::argument(format!("{base} is or holds {path}.")).hint("Choose another path.")
        );
    }
    Ok(quirks::inheriting(&load_resource(base.as_str())?, name))
}

async fn open(cx: &mut Cx, path: &str) -> Result<()> {
    tabs::in_step_with_file(tabs::activate(path).await?).await?;
    cx.choose_scene(Some(path.to_owned()));
    Ok(())
}

impl EditorTool for OpenScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = tabs::resolve(&self.scene_path)?;
        open(cx, path.as_str()).await?;
        Ok(json!({"scene_path": path.as_str()}))
    }
}

/// Saves a scene to its own file. Inside a batch that waits until every step has succeeded.
pub(super) async fn save(cx: &mut Cx, scene: Scene, over_outside_edits: bool) -> Result<()> {
    let scene = if over_outside_edits { scene } else { tabs::in_step_with_file(scene).await? };
    outside::check_before_saving(over_outside_edits)?;
    let file = tabs::file_of(&scene)?;
    cx.edit.remark_ended_histories(&file, true);
    if cx.in_batch {
        tabs::check_savable(&scene, &file)?;
        cx.edit.save_afterwards(&scene);
        return Ok(());
    }
    // As with Ctrl+S, the editor saves the scripts that the user is typing in as well.
    let typed_in = scripts::unsaved();
    tabs::save(&scene.path, &file).await?;
    typed_in.into_iter().for_each(|script| cx.edit.remark("also_saved", script));
    Ok(())
}

/// Saves each open scene that has unsaved edits, and gives their paths.
pub(super) async fn save_all(cx: &mut Cx) -> Result<Vec<String>> {
    let unsaved = |scene: &Scene| tabs::is_unsaved(&scene.path) || cx.edit.has_changed(scene);
    let paths: Vec<String> =
        tabs::all().into_iter().filter(unsaved).map(|scene| scene.path.to_string()).collect();
    outside::check_before_saving(false)?;
    let active = tabs::active();
    for path in &paths {
        let Some(scene) = tabs::find(path) else { continue };
        save(cx, scene, false).await?;
    }
    if let Some(active) = active {
        tabs::activate(&active.path).await?;
    }
    Ok(paths)
}

impl EditorTool for SaveScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.all {
            if self.scene_path.is_some() {
                return Err(Error::argument("all and scene_path do not go together.")
                    .hint("Pass one of them."));
            }
            return Ok(json!({"saved": save_all(cx).await?}));
        }
        let scene = tabs::activate(&cx.scene_path()?).await?;
        let copy = self
            .scene_path
            .filter(|path| !path.is_empty())
            .map(|path| project().writable(&path))
            .transpose()?;
        let Some(copy) = copy.filter(|copy| *copy.as_str() != *scene.path) else {
            let reply = json!({"scene_path": &*scene.path});
            return save(cx, scene, self.overwrite).await.map(|()| reply);
        };

        let copy = copy.expect("a scene", tabs::EXTENSIONS)?.vacant(self.overwrite)?;
        if cx.in_batch {
            return Err(Error::argument("Saving under a new path cannot be batched.")
                .hint("Call it on its own."));
        }
        if tabs::find(copy.as_str()).is_some() {
            return Err(Error::new(Code::Conflict, format!("{copy} is open in another tab."))
                .hint("Close it first."));
        }
        outside::check_before_saving(false)?;
        cx.edit.remark_ended_histories(&copy, true);
        tabs::save(&scene.path, &copy).await?;
        if cx.chosen_scene().is_some_and(|chosen| chosen == *scene.path) {
            cx.choose_scene(Some(copy.to_string()));
        }
        Ok(json!({"scene_path": copy.as_str()}))
    }
}

impl EditorTool for CloseScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.named_scene = self.scene_path.or(cx.named_scene.take());
        let path = cx.scene_path()?;
        let scene = tabs::find(&path).ok_or_else(|| {
            Error::new(Code::NoScene, format!("The scene {path} is not open."))
                .hint("list_open_scenes shows those that are.")
        })?;
        let is_unsaved = tabs::is_unsaved(&path);
        if self.save {
            save(cx, scene, false).await?;
        } else if is_unsaved && !self.discard {
            return Err(Error::new(Code::Conflict, format!("{} has unsaved edits.", scene.name()))
                .hint("Pass save=true to keep them, or discard=true to drop them."));
        } else if is_unsaved && !path.is_empty() {
            // A scene that lacks an instance cannot be saved either, and must have some way out.
            match scene.as_text() {
                Ok(text) => backups::keep_discarded(&scene, &text)?,
                Err(error) => cx
                    .edit
                    .remark("warnings", format!("The edits have no backup. {}", error.message)),
            }
        }
        tabs::close(&path).await?;
        Ok(json!({"scene_path": path}).with("discarded", is_unsaved && !self.save))
    }
}

impl EditorTool for DeleteScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project()
            .writable(project().existing(tabs::resolve(&self.scene_path)?.as_str())?.as_str())?;
        let path = path.expect("a scene", tabs::EXTENSIONS)?;
        // So that the trash, and undo, have the unsaved edits too.
        if let Some(scene) =
            tabs::find(path.as_str()).filter(|_| !cx.in_batch && tabs::is_unsaved(path.as_str()))
        {
            save(cx, scene, false).await?;
        }
        for user in
            tabs::all().iter().filter(|scene| scene.instanced_files().contains(path.as_str()))
        {
            cx.edit.remark(
                "warnings",
                format!(
                    "{} instances it, and cannot be saved until that instance is deleted.",
                    user.name()
                ),
            );
        }
        cx.edit.trash_file(&path)?;
        Ok(json!({"deleted_path": path.as_str()}))
    }
}

impl EditorTool for ListOpenScenes {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let (active, unsaved) = (tabs::active().map(|scene| scene.root), tabs::unsaved());
        let describe = |scene: Scene| {
            json!({"path": &*scene.path, "is_active": active.as_ref() == Some(&scene.root)})
                .with("unsaved", unsaved.iter().any(|other| other.root == scene.root))
        };
        let scenes: Vec<Json> = tabs::all().into_iter().map(describe).collect();
        Ok(json!({"total": scenes.len(), "open_scenes": scenes}))
    }
}
