//! Rows for filling a tile map, against a plain GDScript loop with undo.

use anyhow::{Result, ensure};
use godot_mcp_e2e::json;

use super::row::{Against, Row, sample};
use super::scenes::SMALL;
use super::session::{Bench, Focus, Side};

pub const ROWS: &[Row] = &[
    Row {
        name: "Fill 256 by 256 tiles",
        unit: "ms",
        against: Against::Script,
        target: 1.0,
        measure: |bench, side| fill(bench, side, 256),
    },
    Row {
        name: "Fill 256 by 2,560 tiles",
        unit: "ms",
        against: Against::Script,
        target: 1.0,
        measure: |bench, side| fill(bench, side, 2_560),
    },
];

const TILE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><rect width="16" height="16"/></svg>"#;

/// As the editor's own tile tools record a stroke.
const LOOP: &str = "\
var layer: TileMapLayer = user.node(\"Map\")
var history := EditorInterface.get_editor_undo_redo()
var start := Time.get_ticks_usec()
history.create_action(\"Fill\", UndoRedo.MERGE_DISABLE, layer)
for y in rows:
\tfor x in 256:
\t\tvar cell := Vector2i(x, y)
\t\thistory.add_do_method(layer, &\"set_cell\", cell, 0, Vector2i.ZERO)
\t\thistory.add_undo_method(layer, &\"set_cell\", cell, layer.get_cell_source_id(cell), layer.get_cell_atlas_coords(cell))
history.commit_action()
return (Time.get_ticks_usec() - start) / 1000.0";

const COUNT_AND_CLEAR: &str = "\
var layer: TileMapLayer = user.node(\"Map\")
var count := layer.get_used_cells().size()
layer.clear()
EditorInterface.get_editor_undo_redo().clear_history()
await user.frames()
return count";

fn fill(bench: &Bench, side: Side, rows: u32) -> Result<Vec<f64>> {
    let session = bench.session(Side::Ours, Focus::Focused, SMALL)?;
    session.call("write_file", json!({"path": "res://godot_mcp_bench.svg", "content": TILE}))?;
    session.call(
        "add_node",
        json!({"parent_path": ".", "node_type": "TileMapLayer", "node_name": "Map"}),
    )?;
    session.call(
        "edit_tileset",
        json!({"node_path": "Map", "atlas": {"texture": "res://godot_mcp_bench.svg"}}),
    )?;
    let area = json!({"node_path": "Map", "from_coords": [0, 0], "to_coords": [255, rows - 1]});
    sample(5, |_| {
        let time = match side {
            Side::Ours => session.timed_call("fill_tiles", &area)?.1,
            _ => serde_json::from_value(
                session.editor.user(&format!("var rows := {rows}\n{LOOP}"))?,
            )?,
        };
        let count = session.editor.user(COUNT_AND_CLEAR)?;
        ensure!(count.as_f64() == Some(f64::from(256 * rows)), "The layer has {count} cells.");
        Ok(time)
    })
}
