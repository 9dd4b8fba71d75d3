//! Turns a branch of a scene into a scene of its own.

use std::collections::HashSet;

use godot::classes::PackedScene;
use godot::classes::packed_scene::GenEditState;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::structure::SaveBranchAsScene;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use crate::editor::{Cx, Scene, quirks, scripts, tabs};
use crate::engine::project;
use crate::nodes;
use crate::signals::Connection;

/// A link between the branch and the rest of the scene, which belongs to the outer scene.
struct Crossing {
    from: String,
    to: String,
    kind: Kind,
}

enum Kind {
    Signal(Connection),
    Export(String),
}

/// Takes the crossing links out, so that they can be made again with the instance.
fn lift_crossings(cx: &mut Cx, scene: &Scene, branch: &Gd<Node>) -> Result<Vec<Crossing>> {
    let inside: HashSet<InstanceId> = nodes::subtree(branch).iter().map(Gd::instance_id).collect();
    let mut crossings = Vec::new();
    for node in nodes::subtree(&scene.root) {
        let crosses = |other: &Gd<Node>| {
            scene.contains(other)
                && inside.contains(&node.instance_id()) != inside.contains(&other.instance_id())
        };
        let mut note = |to: &Gd<Node>, kind| {
            crossings.push(Crossing { from: scene.path_of(&node), to: scene.path_of(to), kind })
        };
        for connection in Connection::reaching(&node).into_iter().filter(Connection::is_saved) {
            if let Some(source) = connection.source().filter(crosses) {
                cx.edit.disconnect(scene, &connection)?;
                note(&source, Kind::Signal(connection));
            }
        }
        for name in scripts::exports(&node) {
            if let Some(held) = node.get(&name).try_to().ok().filter(crosses) {
                cx.edit.assign(Some(scene), &node.clone().upcast(), &name, &Variant::nil())?;
                note(&held, Kind::Export(name));
            }
        }
        if inside.contains(&node.instance_id()) {
            cx.edit.clear_exports(scene, &node, crosses)?;
        }
    }
    Ok(crossings)
}

fn restore(cx: &mut Cx, scene: &Scene, Crossing { from, to, kind }: Crossing) -> Result<()> {
    let holder = scene.node(&from)?;
    match kind {
        Kind::Export(name) => cx.edit.set(scene, &holder, &name, &to.into()).map(drop),
        Kind::Signal(old) => cx.edit.connect(scene, &old.between(&scene.node(&to)?, &holder)),
    }
}

fn pack(scene: &Scene, branch: &Gd<Node>) -> Result<Gd<PackedScene>> {
    let failed = || {
        Error::new(Code::Failed, "The engine could not copy the branch.").hint("See engine_errors.")
    };
    let mut copy = quirks::duplicate_as_editor(branch).ok_or_else(failed)?;
    copy.set_unique_name_in_owner(false);
    for original in nodes::subtree(branch).iter().skip(1) {
        let Some(mut node) = copy.get_node_or_null(&branch.get_path_to(original)) else { continue };
        if scene.owns(original) {
            node.set_owner(&copy);
        }
        if scene.root.is_editable_instance(original) {
            copy.set_editable_instance(&node, true);
        }
    }
    let mut packed = PackedScene::new_gd();
    let status = packed.pack(&copy);
    copy.free();
    (status == godot::global::Error::OK).then_some(packed).ok_or_else(failed)
}

fn check(scene: &Scene, branch: &Gd<Node>, path: &ResPath) -> Result<()> {
    if !branch.get_scene_file_path().is_empty() {
        return Err(Error::argument(format!(
            "That node is an instance of {} already.",
            branch.get_scene_file_path()
        ))
        .hint("For a variant of it, call create_scene with inherits."));
    }
    if *scene.path == *path.as_str() || scene.is_built_from(path.as_str()) {
        return Err(
            Error::argument(format!("{path} is part of this scene.")).hint("Choose another path.")
        );
    }
    Ok(())
}

impl EditorTool for SaveBranchAsScene {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project()
            .writable(&self.scene_path)?
            .expect("a scene", tabs::EXTENSIONS)?
            .vacant(self.overwrite)?;
        tabs::outlast_timestamp(&path).await;
        let scene = cx.scene().await?;
        let branch = scene.own_node(&self.node_path)?;
        check(&scene, &branch, &path)?;
        let crossings = lift_crossings(cx, &scene, &branch)?;
        cx.edit.save_resource(&pack(&scene, &branch)?.upcast(), &path)?;

        let unique = nodes::subtree(&branch)
            .into_iter()
            .skip(1)
            .filter(|node| scene.owns(node) && node.is_unique_name_in_owner());
        for name in unique.map(|node| node.get_name()) {
            cx.edit.remark("warnings", format!("%{name} now works only inside {path}."));
        }
        let (parent, index) =
            (branch.get_parent().expect("it is not the root"), branch.get_index());
        let (name, is_unique) = (branch.get_name().to_string(), branch.is_unique_name_in_owner());
        cx.edit.remove_nodes(&scene, &[branch])?;
        let mut instance = tabs::instantiate(&path, GenEditState::INSTANCE)?.root;
        instance.set_unique_name_in_owner(is_unique);
        cx.edit.add_subtree(&scene, &parent, vec![instance.clone()], &name, index)?;
        crossings.into_iter().try_for_each(|crossing| restore(cx, &scene, crossing))?;
        Ok(json!({"scene_path": path.as_str(), "node_path": scene.path_of(&instance)}))
    }
}
