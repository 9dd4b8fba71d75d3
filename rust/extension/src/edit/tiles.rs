//! Changes the cells of a tile layer.

use godot::classes::TileMapLayer;
use godot::prelude::*;
use godot_mcp_protocol::Result;

use super::anchor::Anchor;
use super::{Change, Edit};
use crate::editor::Scene;

/// All of a layer's cells as the engine packs them, in 12 bytes each. That also keeps their order,
/// which is their order in the scene file.
struct Cells {
    layer: Anchor,
    other: PackedByteArray,
}

impl Change for Cells {
    fn swap(&mut self) -> Result<()> {
        let mut layer = self.layer.node()?.cast::<TileMapLayer>();
        let current = packed(&mut layer);
        layer.clear();
        layer.update_internals();
        layer.set_tile_map_data_from_array(&std::mem::replace(&mut self.other, current));
        Ok(())
    }
}

/// Erased cells stay in the data until the layer updates.
fn packed(layer: &mut Gd<TileMapLayer>) -> PackedByteArray {
    layer.update_internals();
    layer.get_tile_map_data_as_array()
}

impl Edit {
    /// Runs `paint` on the cells of `layer`, which is `node` or one of its internal children.
    pub fn paint(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        layer: &Gd<TileMapLayer>,
        paint: impl FnOnce(&mut Gd<TileMapLayer>),
    ) -> Result<()> {
        self.make_editable(scene, node)?;
        let mut layer = layer.clone();
        // One snapshot undoes all that follows it, which keeps a long batch linear.
        let before = (!self.snapshots.contains(&layer.instance_id())).then(|| packed(&mut layer));
        paint(&mut layer);
        if let Some(other) = before
            .filter(|before| before.as_slice() != layer.get_tile_map_data_as_array().as_slice())
        {
            self.snapshots.push(layer.instance_id());
            self.record(Some(scene), Cells { layer: Anchor::new(scene, &layer.upcast()), other });
        }
        Ok(())
    }
}
