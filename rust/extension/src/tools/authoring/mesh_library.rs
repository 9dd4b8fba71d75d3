//! Makes the items of a mesh library from a scene.

use godot::classes::{CollisionShape3D, MeshInstance3D, MeshLibrary};
use godot::prelude::*;
use godot_mcp_protocol::{Error, Result};

use crate::editor::resources::deep_copy;
use crate::nodes;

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

pub fn add_items(library: &mut Gd<MeshLibrary>, root: &Gd<Node>) -> Result<()> {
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
