//! Paints and reads grid maps.

use godot::classes::packed_scene::GenEditState;
use godot::classes::{GridMap, MeshLibrary};
use godot::prelude::*;
use godot_mcp_protocol::catalog::scene_3d::{AddGridmap, Cells, GetGridmapCells, SetGridmapCells};
use godot_mcp_protocol::reply::{Budget, Reply, page};
use godot_mcp_protocol::value::spelling::{describe, integer};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::mesh_library::add_items;
use super::{Spawned, about, argument, argument_or, merged, report, resource_in, typed};
use crate::editor::{Cx, tabs};
use crate::tools::EditorTool;

const MOST_CELLS: i64 = 1_000_000;

impl EditorTool for AddGridmap {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let properties = json!({
            "cell_size": self.cell_size.unwrap_or(json!([1, 1, 1])),
            "mesh_library": self.mesh_library, "position": self.position,
        });
        let new = Spawned::new(cx, self.child, "GridMap", properties).await?;
        Ok(new.reply(Json::Null, &["cell_size"]))
    }
}

fn items(map: &Gd<GridMap>) -> Vec<(i32, String)> {
    let Some(library) = map.get_mesh_library() else { return Vec::new() };
    let item = |id: &i32| (*id, library.get_item_name(*id).to_string());
    library.get_item_list().as_slice().iter().map(item).collect()
}

fn listed(items: &[(i32, String)], shares: usize) -> Vec<Json> {
    Budget::share(shares).take(items.iter().map(|(id, name)| json!({"id": id, "name": name})))
}

/// A box of cells, corners included, with its item and orientation.
struct Stroke {
    low: Vector3i,
    high: Vector3i,
    item: i32,
    orientation: i32,
}

impl Stroke {
    fn new(map: &Gd<GridMap>, items: &[(i32, String)], cells: &Cells) -> Result<Self> {
        let at = argument("at", &cells.at, Vector3i::ZERO)?;
        let to = argument_or("to", cells.to.as_ref(), at)?;
        if [at.x, at.y, at.z, to.x, to.y, to.z].iter().any(|part| i16::try_from(*part).is_err()) {
            return Err(Error::argument("The cell is outside the grid.")
                .hint("Coordinates go from -32768 to 32767."));
        }
        let (number, name) = (integer(&cells.item), cells.item.as_str().unwrap_or_default());
        let by_name = items.iter().find(|item| cells.item.is_string() && item.1 == name);
        let found = by_name.or_else(|| items.iter().find(|item| Some(item.0.into()) == number));
        let erases = (number == Some(-1)).then_some(GridMap::INVALID_CELL_ITEM);
        let item = found.map(|item| item.0).or(erases).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("The library has no item {}.", describe(&cells.item)),
            )
            .suggest(name, items.iter().map(|item| &item.1))
            .or_hint("Pass library_scene, or set the GridMap's mesh_library.")
        })?;
        let degrees = argument_or("rotation", cells.rotation.as_ref(), Vector3::ZERO)?;
        if degrees.to_array().iter().any(|angle| angle % 90.0 != 0.0) {
            return Err(Error::argument("Cells turn only by right angles.")
                .hint("Pass a rotation such as [0, 90, 0]."));
        }
        let basis = Basis::from_euler(EulerOrder::YXZ, degrees * 1f32.to_radians());
        let orientation = map.get_orthogonal_index_from_basis(basis);
        Ok(Self { low: at.coord_min(to), high: at.coord_max(to), item, orientation })
    }

    /// `cells` as runs of equal ones along x.
    fn rows(map: &Gd<GridMap>, mut cells: Vec<Vector3i>) -> Vec<Self> {
        cells.sort_by_key(|cell| (cell.y, cell.z, cell.x));
        let mut rows: Vec<Self> = Vec::new();
        for cell in cells {
            let (item, orientation) =
                (map.get_cell_item(cell), map.get_cell_item_orientation(cell));
            match rows.last_mut() {
                Some(row)
                    if (row.high + Vector3i::RIGHT, row.item, row.orientation)
                        == (cell, item, orientation) =>
                {
                    row.high = cell
                }
                _ => rows.push(Self { low: cell, high: cell, item, orientation }),
            }
        }
        rows
    }

    fn to_json(&self, map: &Gd<GridMap>) -> Json {
        let radians = map.get_basis_with_orthogonal_index(self.orientation).get_euler();
        let degrees = radians.to_array().map(|angle| angle.to_degrees().round() as i32);
        json!({"at": self.low.to_array()})
            .with("to", (self.high != self.low).then(|| json!(self.high.to_array())))
            .with("item", self.item)
            .with("rotation", (degrees != [0; 3]).then(|| json!(degrees)))
    }

    fn count(&self) -> i64 {
        let size = self.high - self.low + Vector3i::ONE;
        [size.x, size.y, size.z].map(i64::from).iter().product()
    }

    fn paint(&self, map: &mut Gd<GridMap>) {
        for x in self.low.x..=self.high.x {
            for y in self.low.y..=self.high.y {
                for z in self.low.z..=self.high.z {
                    let cell = map.set_cell_item_ex(Vector3i::new(x, y, z), self.item);
                    cell.orientation(self.orientation).done();
                }
            }
        }
    }
}

impl EditorTool for SetGridmapCells {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let source = self.library_scene.as_deref().map(tabs::resolve).transpose()?;
        if let Some(source) = &source {
            cx.edit.flush_if_created(source).await?;
        }
        let scene = cx.scene().await?;
        let mut map = typed::<GridMap>(&scene, &self.node_path)?;
        let node = map.clone().upcast::<Node>();
        if let Some(source) = &source {
            let library = resource_in::<MeshLibrary>(cx, &scene, &node, "mesh_library")?;
            // An open scene is taken as it stands, saved or not.
            let open = tabs::find(source.as_str());
            let is_copy = open.is_none();
            let root =
                open.map_or_else(|| tabs::instantiate(source, GenEditState::DISABLED), Ok)?.root;
            let made = cx.edit.change_resource(Some(&scene), &library, |l| add_items(l, &root));
            if is_copy {
                root.free();
            }
            made.map_err(|error| error.within(source))?;
        }

        let items = items(&map);
        let stroke = |(index, cells)| {
            Stroke::new(&map, &items, cells)
                .map_err(|error| error.within(format!("cells[{index}]")))
        };
        let strokes: Vec<Stroke> =
            self.cells.iter().enumerate().map(stroke).collect::<Result<_>>()?;
        let count = strokes.iter().map(Stroke::count).fold(0, i64::saturating_add);
        if count > MOST_CELLS {
            let message = format!("A call sets {MOST_CELLS} cells, not {count}.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it."));
        }
        if count > 0 {
            cx.edit.make_editable(&scene, &node)?;
            cx.edit.mutate(Some(&scene), &node.clone().upcast(), &[], || {
                strokes.iter().for_each(|stroke| stroke.paint(&mut map));
                Ok(())
            })?;
        }
        let listed = (source.is_some() || count == 0).then(|| listed(&items, 1));
        let reply = about(&scene, &node).with("cells_set", count).with("items", listed);
        Ok(reply.with("cell_count", map.get_used_cells().len()))
    }
}

impl EditorTool for GetGridmapCells {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let map = typed::<GridMap>(&scene, &self.node_path)?;
        let at = argument_or("at", self.at.as_ref(), Vector3i::MIN)?;
        let to = argument_or(
            "to",
            self.to.as_ref(),
            if self.at.is_some() { at } else { Vector3i::MAX },
        )?;
        let (low, high) = (at.coord_min(to), at.coord_max(to));
        let is_inside = |cell: &Vector3i| cell.coord_max(low).coord_min(high) == *cell;
        let cells: Vec<Vector3i> = map.get_used_cells().iter_shared().filter(is_inside).collect();
        let reply = merged(about(&scene, &map), report(&map, &["cell_size"]))
            .with("cell_count", cells.len())
            .with("items", self.offset.is_none().then(|| listed(&items(&map), 16)));
        let rows = Stroke::rows(&map, cells);
        let rows = rows.iter().map(|row| row.to_json(&map));
        Ok(merged(reply, page(["cells", "total"], rows, self.max_results, self.offset)))
    }
}
