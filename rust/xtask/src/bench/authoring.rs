//! Rows for bulk authoring, against the GDScript loop that one would write instead.

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::{Json, json};

use super::row::{Against, Row, sample_at_random_moments};
use super::scenes::SMALL;
use super::session::Focus::Focused;
use super::session::{Bench, Side};

const fn row(name: &'static str, measure: fn(&Bench, Side) -> Result<Vec<f64>>) -> Row {
    Row { name, unit: "ms", against: Against::Script, target: 1.0, measure }
}

pub const ROWS: &[Row] = &[
    row("Animation of 2,000 keys", |bench, side| keys(2_000).measure(bench, side)),
    row("Animation of 20,000 keys", |bench, side| keys(20_000).measure(bench, side)),
    row("1,000 meshes in one batch", |bench, side| meshes(1_000).measure(bench, side)),
    row("10,000 meshes in one batch", |bench, side| meshes(10_000).measure(bench, side)),
];

/// The same work both ways, under a new node `Target`.
struct Work {
    count: u32,
    target_type: &'static str,
    tool: &'static str,
    args: Json,
    /// Registers the work with `undo`.
    script: &'static str,
    /// Counts what is there afterwards.
    check: &'static str,
}

fn keys(count: u32) -> Work {
    let keys: Json = (0..count).map(|key| json!([f64::from(key) / 10.0, [key, 1]])).collect();
    let tracks = json!([{"target_path": "Group0:position", "keys": keys}]);
    Work {
        count,
        target_type: "AnimationPlayer",
        tool: "create_animation",
        args: json!({"node_path": "Target", "animation_name": "clip", "tracks": tracks}),
        script: "\
var clip := Animation.new()
var library := AnimationLibrary.new()
clip.length = count / 10.0
clip.track_set_path(clip.add_track(Animation.TYPE_VALUE), 'Group0:position')
for key in count:
\tundo.add_do_method(clip, 'track_insert_key', 0, key / 10.0, Vector2(key, 1))
\tundo.add_undo_method(clip, 'track_remove_key_at_time', 0, key / 10.0)
library.add_animation('clip', clip)
undo.add_do_method(target, 'add_animation_library', '', library)
undo.add_undo_method(target, 'remove_animation_library', '')",
        check: "return user.node('Target').get_animation('clip').track_get_key_count(0)",
    }
}

fn meshes(count: u32) -> Work {
    let call = |number| {
        let name = format!("Mesh{number}");
        let args = json!({"parent_path": "Target", "node_name": name, "position": [number, 0, 1]});
        json!({"tool": "add_mesh", "args": args})
    };
    Work {
        count,
        target_type: "Node3D",
        tool: "batch",
        args: json!({"calls": (0..count).map(call).collect::<Json>()}),
        script: "\
for number in count:
\tvar node := MeshInstance3D.new()
\tnode.name = 'Mesh%d' % number
\tnode.mesh = BoxMesh.new()
\tnode.position = Vector3(number, 0, 1)
\tundo.add_do_method(target, 'add_child', node, true)
\tundo.add_do_method(node, 'set_owner', target.owner)
\tundo.add_do_reference(node)
\tundo.add_undo_method(target, 'remove_child', node)",
        check: "return user.node('Target').get_children().filter(func(n): return n.mesh and n.owner and n.position.z == 1).size()",
    }
}

impl Work {
    fn measure(&self, bench: &Bench, side: Side) -> Result<Vec<f64>> {
        let session = bench.session(Side::Ours, Focused, SMALL)?;
        let Self { count, script, .. } = self;
        let script = format!(
            "var count := {count}\nvar target: Node = user.node('Target')\n\
             var undo := EditorInterface.get_editor_undo_redo()\nvar start := Time.get_ticks_usec()\n\
             undo.create_action('Loop', UndoRedo.MERGE_DISABLE, target)\n{script}\n\
             undo.commit_action()\nreturn (Time.get_ticks_usec() - start) / 1000.0"
        );
        sample_at_random_moments(Focused, if *count > 2_000 { 5 } else { 21 }, |_| {
            let target =
                json!({"parent_path": ".", "node_type": self.target_type, "node_name": "Target"});
            session.call("add_node", target)?;
            session.editor.user("await user.frames()")?;
            let time = if side == Side::Ours {
                let (reply, time) = session.timed_call(self.tool, &self.args)?;
                ensure!(reply.to_string().len() < 2_000, "The reply is not short.");
                time
            } else {
                session.editor.user(&script)?.as_f64().context("The loop failed")?
            };
            let found = session.editor.user(self.check)?;
            ensure!(found.as_f64() == Some((*count).into()), "The editor has {found} of {count}.");
            session.call("delete_node", json!({"node_path": "Target"}))?;
            session.editor.user("EditorInterface.get_editor_undo_redo().clear_history()")?;
            Ok(time)
        })
    }
}
