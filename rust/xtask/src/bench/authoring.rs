//! Rows for bulk authoring, against the GDScript loop that one would write instead.

use anyhow::{Context, Result, ensure};
use godot_mcp_e2e::{Json, json};

use super::row::{Both, in_turns};
use super::scenes::SMALL;
use super::session::Focus::Focused;
use super::session::{Bench, Session, Side};
use super::table::{Row, Table};

const TILE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><rect width="16" height="16"/></svg>"#;

pub fn rows(bench: &Bench, table: &mut Table) {
    for (name, work, samples) in [
        ("2,000 keys", keys(2_000), 41),
        ("20,000 keys", keys(20_000), 7),
        ("1,000 meshes in one batch", meshes(1_000), 41),
        ("10,000 meshes in one batch", meshes(10_000), 7),
        ("256 by 256 tiles", tiles(256), 7),
        ("256 by 2,560 tiles", tiles(2_560), 3),
    ] {
        table.add(Row::new(name, "GDScript loop", 1.0), || {
            work.measure(&bench.session(Side::Ours, Focused, SMALL)?, samples)
        });
    }
}

/// The same work both ways, under a new node `Target`.
struct Work {
    count: u32,
    target_type: &'static str,
    /// Readies the target, untimed.
    prepare: fn(&Session) -> Result<()>,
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
        prepare: |_| Ok(()),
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
        prepare: |_| Ok(()),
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

/// The loop records the cells as the editor's own tile tools record a stroke.
fn tiles(rows: u32) -> Work {
    Work {
        count: 256 * rows,
        target_type: "TileMapLayer",
        prepare: |session| {
            const FILE: &str = "res://godot_mcp_bench.svg";
            session.call("write_file", json!({"path": FILE, "content": TILE, "overwrite": true}))?;
            session.call("edit_tileset", json!({"node_path": "Target", "atlas": {"texture": FILE}}))?;
            Ok(())
        },
        tool: "fill_tiles",
        args: json!({"node_path": "Target", "from_coords": [0, 0], "to_coords": [255, rows - 1]}),
        script: "\
var layer: TileMapLayer = target
for y in count >> 8:
\tfor x in 256:
\t\tvar cell := Vector2i(x, y)
\t\tundo.add_do_method(layer, &'set_cell', cell, 0, Vector2i.ZERO)
\t\tundo.add_undo_method(layer, &'set_cell', cell, layer.get_cell_source_id(cell), layer.get_cell_atlas_coords(cell))",
        check: "return user.node('Target').get_used_cells().size()",
    }
}

impl Work {
    fn measure(&self, session: &Session, samples: u32) -> Result<Both> {
        let Self { count, script, .. } = self;
        let script = format!(
            "var count := {count}\nvar target: Node = user.node('Target')\n\
             var undo := EditorInterface.get_editor_undo_redo()\nvar start := Time.get_ticks_usec()\n\
             undo.create_action('Loop', UndoRedo.MERGE_DISABLE, target)\n{script}\n\
             undo.commit_action()\nreturn (Time.get_ticks_usec() - start) / 1000.0"
        );
        in_turns(samples, |side| {
            let target =
                json!({"parent_path": ".", "node_type": self.target_type, "node_name": "Target"});
            session.call("add_node", target)?;
            (self.prepare)(session)?;
            session.editor.user("await user.frames()")?;
            let time = if side == Side::Ours {
                let (reply, time) = session.timed_call(self.tool, self.args.clone())?;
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
