//! Grid maps, and the mesh libraries that they paint with.

use godot::classes::packed_scene::GenEditState;
use godot::classes::{CollisionShape3D, GridMap, MeshInstance3D, MeshLibrary};
use godot::prelude::*;
use godot_mcp_protocol::catalog::scene_3d::{AddGridmap, Cells, SetGridmapCells};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::spelling::{describe, integer};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{Spawned, about, argument, resource_in, typed};
use crate::editor::{Cx, tabs};
use crate::nodes;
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

fn deep_copy<T: Inherits<Resource>>(resource: &Gd<T>) -> Gd<T> {
    resource.clone().upcast::<Resource>().call("duplicate", vslice![true]).to()
}

/// A resource that is built into another file has to be copied to be saved in this one.
fn portable<T: Inherits<Resource>>(resource: Gd<T>) -> Gd<T> {
    if resource.clone().upcast::<Resource>().is_built_in() {
        deep_copy(&resource)
    } else {
        resource
    }
}

/// The transform of `node` in the space of its ancestor, outside a tree.
fn relative_transform(node: &Gd<Node>, ancestor: &Gd<Node>) -> Transform3D {
    let chain = std::iter::successors(Some(node.clone()), |node| node.get_parent());
    let chain = chain.take_while(|node| node != ancestor).flat_map(Gd::try_cast::<Node3D>);
    chain.fold(Transform3D::IDENTITY, |inner, outer| outer.get_transform() * inner)
}

/// An item that the library has by that name keeps its id, and so its painted cells.
fn add_item(library: &mut Gd<MeshLibrary>, instance: &Gd<MeshInstance3D>) {
    let Some(mesh) = instance.get_mesh() else { return };
    let name = GString::from(&instance.get_name());
    let mut id = library.find_item_by_name(&name);
    if id < 0 {
        id = library.get_last_unused_item_id();
        library.create_item(id);
        library.set_item_name(id, &name);
    }
    // An item has no materials but its mesh's own.
    let mut painted = deep_copy(&mesh);
    for surface in 0..mesh.get_surface_count() {
        if let Some(material) = instance.get_active_material(surface) {
            match painted.clone().try_cast::<godot::classes::PrimitiveMesh>() {
                Ok(mut primitive) => primitive.set_material(&portable(material)),
                Err(_) => painted.surface_set_material(surface, &portable(material)),
            }
        }
    }
    library.set_item_mesh(id, &painted);
    // Its position only sets it apart from the other items.
    let placed = Transform3D::new(instance.get_basis(), Vector3::ZERO);
    library.set_item_mesh_transform(id, placed);

    let (top, mut shapes) = (instance.clone().upcast::<Node>(), VarArray::new());
    for part in nodes::subtree(&top) {
        let transform = placed * relative_transform(&part, &top);
        if let Ok(mesh) = part.get("navigation_mesh").try_to() {
            library.set_item_navigation_mesh(id, &portable::<godot::classes::NavigationMesh>(mesh));
            library.set_item_navigation_mesh_transform(id, transform);
        }
        let collider = part.try_cast::<CollisionShape3D>().ok().filter(|c| !c.is_disabled());
        if let Some(shape) = collider.and_then(|collider| collider.get_shape()) {
            shapes.push(&portable(shape).to_variant());
            shapes.push(&transform.to_variant());
        }
    }
    library.set_item_shapes(id, &shapes);
}

fn add_items(library: &mut Gd<MeshLibrary>, root: &Gd<Node>) -> Result<()> {
    let (mut waiting, mut names) = (vec![root.clone()], std::collections::HashSet::new());
    while let Some(node) = waiting.pop() {
        match node.try_cast::<MeshInstance3D>() {
            Ok(instance) if instance.get_mesh().is_none() => {}
            Ok(instance) if names.insert(instance.get_name()) => add_item(library, &instance),
            Ok(instance) => {
                return Err(Error::argument(format!(
                    "Two meshes are named '{}'.",
                    instance.get_name()
                ))
                .hint("Items go by name, so rename one."));
            }
            Err(node) => waiting
                .extend((0..node.get_child_count()).rev().filter_map(|at| node.get_child(at))),
        }
    }
    if names.is_empty() {
        return Err(
            Error::argument("It has no meshes.").hint("Add one for each item with add_mesh.")
        );
    }
    Ok(())
}

fn items(map: &Gd<GridMap>) -> Vec<(i32, String)> {
    let Some(library) = map.get_mesh_library() else { return Vec::new() };
    let item = |id: &i32| (*id, library.get_item_name(*id).to_string());
    library.get_item_list().as_slice().iter().map(item).collect()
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
        let to = cells.to.as_ref().map_or(Ok(at), |to| argument("to", to, at))?;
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
        let degrees = (cells.rotation.as_ref())
            .map_or(Ok(Vector3::ZERO), |rotation| argument("rotation", rotation, Vector3::ZERO))?;
        if degrees.to_array().iter().any(|angle| angle % 90.0 != 0.0) {
            return Err(Error::argument("Cells turn only by right angles.")
                .hint("Pass a rotation such as [0, 90, 0]."));
        }
        let basis = Basis::from_euler(EulerOrder::YXZ, degrees * 1f32.to_radians());
        let orientation = map.get_orthogonal_index_from_basis(basis);
        Ok(Self { low: at.coord_min(to), high: at.coord_max(to), item, orientation })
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
        let listed = items.iter().filter(|_| source.is_some() || count == 0);
        let listed =
            Budget::share(1).take(listed.map(|(id, name)| json!({"id": id, "name": name})));
        let reply = about(&scene, &node).with("cells_set", count).with("items", listed);
        Ok(reply.with("cell_count", map.get_used_cells().len()))
    }
}
