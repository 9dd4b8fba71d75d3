//! Navigation regions and agents, and baking.

use godot::classes::{
    NavigationMesh, NavigationMeshSourceGeometryData2D, NavigationMeshSourceGeometryData3D,
    NavigationPolygon, NavigationServer2D, NavigationServer3D,
};
use godot::prelude::*;
use godot_mcp_protocol::catalog::navigation::{
    AddNavigationAgent, AddNavigationRegion, BakeNavigation, GetNavigationInfo, SetNavigationLayer,
};
use godot_mcp_protocol::catalog::placing::Dimension;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Error, Json, Result, json};

use super::physics::set_layers;
use super::{
    Spawned, about, argument, dimension_of, encoded, fill, identify, merged, node_of, report,
    resource_in,
};
use crate::dispatch::{frames_until, next_frame};
use crate::edit::warn_anew;
use crate::editor::{Cx, Scene};
use crate::nodes;
use crate::tools::EditorTool;

const REGIONS: [&str; 2] = ["NavigationRegion3D", "NavigationRegion2D"];
const AGENTS: [&str; 2] = ["NavigationAgent3D", "NavigationAgent2D"];

/// The property of a region that holds its walkable surface.
pub(super) fn surface_property(dimension: Dimension) -> &'static str {
    dimension.pick("navigation_polygon", "navigation_mesh")
}

impl EditorTool for AddNavigationRegion {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let mut properties = json!({"navigation_layers": self.navigation_layers});
        properties[surface_property(self.dimension)] =
            json!({"class": self.dimension.pick("NavigationPolygon", "NavigationMesh")});
        let class = self.dimension.class("NavigationRegion");
        let new = Spawned::new(cx, self.child, &class, properties).await?;
        Ok(new.reply(json!({"dimension": self.dimension}), &["navigation_layers"]))
    }
}

impl EditorTool for AddNavigationAgent {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let properties = json!({
            "max_speed": self.max_speed, "path_desired_distance": self.path_desired_distance,
            "target_desired_distance": self.target_desired_distance,
            "navigation_layers": self.navigation_layers,
        });
        let class = self.dimension.class("NavigationAgent");
        let new = Spawned::new(cx, self.child, &class, properties).await?;
        Ok(new.reply(json!({"dimension": self.dimension}), &["navigation_layers"]))
    }
}

/// Gives how far the mesh lies above the floor.
async fn bake_mesh(region: &Gd<Node>, mesh: Gd<NavigationMesh>) -> Option<f32> {
    let mut server = NavigationServer3D::singleton();
    let geometry = NavigationMeshSourceGeometryData3D::new_gd();
    server.parse_source_geometry_data(&mesh, &geometry, region);
    server.bake_from_source_geometry_data_async(&mesh, &geometry);
    frames_until(|| !server.is_baking_navigation_mesh(&mesh)).await;
    height_above(&mesh, &geometry)
}

/// The median over some polygons, since the baker rounds heights to its cells and evens out steps.
fn height_above(
    mesh: &Gd<NavigationMesh>,
    floor: &Gd<NavigationMeshSourceGeometryData3D>,
) -> Option<f32> {
    const SAMPLES: usize = 9;
    let (baked, numbers, indices) =
        (mesh.get_vertices(), floor.get_vertices(), floor.get_indices());
    let (corners, triangles) =
        (numbers.as_slice().as_chunks::<3>().0, indices.as_slice().as_chunks::<3>().0);
    let height = |polygon: i32| {
        let polygon = mesh.get_polygon(polygon);
        let points = polygon.as_slice().iter().map(|at| baked[*at as usize]);
        let middle = points.sum::<Vector3>() / polygon.len() as f32;
        let triangles = triangles
            .iter()
            .map(|it| it.map(|at| Vector3::from_array(corners[at as usize]) - middle));
        triangles.filter_map(depth_under_origin).reduce(f32::min)
    };
    let count = mesh.get_polygon_count();
    let some = (0..count).step_by(1 + count as usize / SAMPLES);
    let mut heights: Vec<f32> = some.filter_map(height).collect();
    heights.sort_by(f32::total_cmp);
    heights.get(heights.len() / 2).map(|height| (height * 100.0).round() / 100.0)
}

/// How far down from the origin a triangle is met, if it is.
fn depth_under_origin([a, b, c]: [Vector3; 3]) -> Option<f32> {
    let weights = Vector3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
    let weights = weights / (weights.x + weights.y + weights.z);
    let depth = -weights.dot(Vector3::new(a.y, b.y, c.y));
    (depth >= 0.0 && weights.to_array().iter().all(|weight| (0.0..=1.0).contains(weight)))
        .then_some(depth)
}

async fn bake_polygon(region: &Gd<Node>, polygon: Gd<NavigationPolygon>) {
    let mut server = NavigationServer2D::singleton();
    let geometry = NavigationMeshSourceGeometryData2D::new_gd();
    server.parse_source_geometry_data(&polygon, &geometry, region);
    server.bake_from_source_geometry_data_async(&polygon, &geometry);
    frames_until(|| !server.is_baking_navigation_polygon(&polygon)).await;
}

const AGENT_SIZES: [&str; 3] = ["agent_radius", "agent_height", "agent_max_climb"];

impl EditorTool for BakeNavigation {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let region = node_of(&scene, &self.node_path, &REGIONS)?;
        let property = surface_property(dimension_of(&region));
        let surface: Gd<Resource> = match dimension_of(&region) {
            Dimension::TwoD => {
                resource_in::<NavigationPolygon>(cx, &scene, &region, property)?.upcast()
            }
            Dimension::ThreeD => {
                resource_in::<NavigationMesh>(cx, &scene, &region, property)?.upcast()
            }
        };
        // The worker thread gets a copy, so a cancelled bake changes nothing later.
        let mut baked = surface.duplicate_resource();
        fill(
            &baked,
            json!({"agent_radius": self.agent_radius, "agent_height": self.agent_height, "agent_max_climb": self.agent_max_climb}),
        )?;
        if let Some(outline) = &self.outline {
            let corners = argument("outline", outline, PackedVector2Array::new())?;
            if corners.len() < 3 || dimension_of(&region) == Dimension::ThreeD {
                return Err(Error::argument(
                    "An outline is three or more points, for a 2D region.",
                )
                .hint("Such as [[0,0],[400,0],[400,300],[0,300]]."));
            }
            baked.call("clear_outlines", &[]);
            baked.call("add_outline", &[corners.to_variant()]);
        }
        // CSG shapes and tiles build their geometry a frame after they change.
        next_frame().await;
        let height = match baked.clone().try_cast() {
            Ok(mesh) => bake_mesh(&region, mesh).await,
            Err(polygon) => {
                bake_polygon(&region, polygon.cast()).await;
                None
            }
        };
        cx.edit.change_resource(Some(&scene), &surface, |surface| {
            for name in AGENT_SIZES.into_iter().chain(["outlines", "vertices", "polygons"]) {
                surface.set(name, &baked.get(name));
            }
            surface.emit_changed();
            Ok(())
        })?;
        // That nothing is walkable is news after a bake.
        warn_anew();
        cx.edit.watch(&scene, &region);
        let count: i64 = baked.call("get_polygon_count", &[]).to();
        Ok(merged(identify(&scene, &region), report(&baked, &AGENT_SIZES))
            .with("polygon_count", count)
            .with("above_floor", height.map(encoded)))
    }
}

impl EditorTool for SetNavigationLayer {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        set_layers(cx, &self.node_path, "navigation_layers", &self.navigation_layers).await
    }
}

fn inventory(scene: &Scene) -> Json {
    let mut reply = json!({"success": true});
    let mut list = |key: &str, class: &str, describe: &dyn Fn(&Gd<Node>) -> Json| {
        let found = nodes::of_class(&scene.root, class);
        let entries = found.iter().map(|node| merged(about(scene, node), describe(node)));
        reply[key] = Budget::share(4).take(entries).into();
        found.len()
    };
    let region = |node: &Gd<Node>| {
        let (mut entry, dimension) = (report(node, &["navigation_layers"]), dimension_of(node));
        entry[dimension.pick("has_polygon", "has_mesh")] =
            node.get(surface_property(dimension)).booleanize().into();
        entry
    };
    let agent = |node: &Gd<Node>| report(node, &["max_speed"]);
    let regions = list("navigation_regions_3d", REGIONS[0], &region)
        + list("navigation_regions_2d", REGIONS[1], &region);
    let agents = list("navigation_agents_3d", AGENTS[0], &agent)
        + list("navigation_agents_2d", AGENTS[1], &agent);
    reply.with("region_count", regions).with("agent_count", agents)
}

impl EditorTool for GetNavigationInfo {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.view().await?;
        let Some(path) = self.node_path.filter(|path| !path.is_empty()) else {
            return Ok(inventory(&scene));
        };
        let node = node_of(&scene, &path, &[REGIONS, AGENTS].concat())?;
        let mut reply =
            merged(identify(&scene, &node), report(&node, &["navigation_layers", "enabled"]));
        if AGENTS.iter().any(|class| node.is_class(*class)) {
            let read = [
                "max_speed",
                "path_desired_distance",
                "target_desired_distance",
                "avoidance_enabled",
            ];
            return Ok(merged(reply, report(&node, &read)));
        }
        let property = surface_property(dimension_of(&node));
        let surface = node.get(property).try_to::<Gd<Object>>().ok();
        reply[format!("has_{property}")] = surface.is_some().into();
        let Some(mut surface) = surface else { return Ok(reply) };
        reply["polygon_count"] = surface.call("get_polygon_count", &[]).to::<i64>().into();
        Ok(merged(
            reply,
            report(&surface, &["cell_size", "cell_height", "agent_height", "agent_radius"]),
        ))
    }
}
