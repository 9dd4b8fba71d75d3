//! Finds a way across the edited scene.

use godot::classes::{Engine, GridMap, ProjectSettings, TileMapLayer};
use godot::prelude::*;
use godot_mcp_protocol::catalog::navigation::GetNavigationPath;
use godot_mcp_protocol::catalog::placing::Dimension;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::arguments::like;
use super::encoded;
use super::navigation::surface_property;
use crate::editor::Cx;
use crate::nodes;
use crate::tools::EditorTool;
use crate::value::Property;

/// A navigation map of our own. The editor's follows the scene some frames late, and does not tell
/// when it has caught up. The 2D and 3D servers have the same methods, so they are called by name.
struct Map {
    server: Gd<Object>,
    dimension: Dimension,
    id: Variant,
    parts: Vec<Variant>,
}

impl Map {
    fn new(dimension: Dimension) -> Self {
        let server = Engine::singleton().get_singleton(&dimension.class("NavigationServer"));
        let mut server = server.expect("the editor has both navigation servers");
        let id = server.call("map_create", &[]);
        server.call("map_set_use_async_iterations", vslice![id, false]);
        for figure in
            ["cell_size", "cell_height", "edge_connection_margin", "link_connection_radius"]
        {
            let name = format!("navigation/{}/default_{figure}", dimension.pick("2d", "3d"));
            let value = ProjectSettings::singleton().get_setting(&name);
            if !value.is_nil() {
                server.call(&format!("map_set_{figure}"), vslice![id, value]);
            }
        }
        Self { server, dimension, id, parts: Vec::new() }
    }

    /// Adds a `region` or `link`, with the values of its setters.
    fn add(&mut self, kind: &str, settings: impl IntoIterator<Item = (&'static str, Variant)>) {
        let part = self.server.call(&format!("{kind}_create"), &[]);
        for (name, value) in settings.into_iter().chain([("map", self.id.clone())]) {
            self.server.call(&format!("{kind}_set_{name}"), vslice![part, value]);
        }
        self.parts.push(part);
    }

    fn add_region(&mut self, surface: Variant, at: Variant, more: Vec<(&'static str, Variant)>) {
        if surface.booleanize() {
            let own = [("use_async_iterations", false.to_variant()), ("transform", at)];
            let surface = [(surface_property(self.dimension), surface)];
            self.add("region", own.into_iter().chain(more).chain(surface));
        }
    }

    fn take_in(&mut self, mut node: Gd<Node>) {
        let is =
            |stem| node.is_class(&self.dimension.class(stem)) && node.get("enabled").booleanize();
        let (is_region, is_link) = (is("NavigationRegion"), is("NavigationLink"));
        if is_region || is_link {
            let costs = ["navigation_layers", "enter_cost", "travel_cost"];
            let mut settings = costs.map(|name| (name, node.get(name))).to_vec();
            if is_region {
                settings.push(("use_edge_connections", node.get("use_edge_connections")));
                let surface = node.get(surface_property(self.dimension));
                return self.add_region(surface, node.get("global_transform"), settings);
            }
            settings.push(("bidirectional", node.get("bidirectional")));
            for end in ["start_position", "end_position"] {
                settings.push((end, node.call(&format!("get_global_{end}"), &[])));
            }
            return self.add("link", settings);
        }
        match self.dimension {
            Dimension::TwoD => node.try_cast().into_iter().for_each(|layer| self.add_tiles(&layer)),
            Dimension::ThreeD => node.try_cast().into_iter().for_each(|grid| self.add_cells(&grid)),
        }
    }

    fn add_tiles(&mut self, layer: &Gd<TileMapLayer>) {
        let is_on = layer.is_enabled() && layer.is_navigation_enabled();
        let Some(tiles) = layer.get_tile_set().filter(|_| is_on) else { return };
        for index in 0..tiles.get_navigation_layers_count() {
            let layers = tiles.get_navigation_layer_layers(index).to_variant();
            for cell in layer.get_used_cells().iter_shared() {
                let Some(tile) = layer.get_cell_tile_data(cell) else { continue };
                let polygon = (tile.get_navigation_polygon_ex(index))
                    .flip_h(layer.is_cell_flipped_h(cell))
                    .flip_v(layer.is_cell_flipped_v(cell))
                    .transpose(layer.is_cell_transposed(cell))
                    .done();
                let at = layer.get_global_transform().translated_local(layer.map_to_local(cell));
                let more = vec![("navigation_layers", layers.clone())];
                self.add_region(polygon.to_variant(), at.to_variant(), more);
            }
        }
    }

    fn add_cells(&mut self, grid: &Gd<GridMap>) {
        let is_on = grid.get("bake_navigation").booleanize();
        let Some(library) = grid.get_mesh_library().filter(|_| is_on) else { return };
        for cell in grid.get_used_cells().iter_shared() {
            let item = grid.get_cell_item(cell);
            let at = grid.get_global_transform()
                * Transform3D::new(grid.get_cell_item_basis(cell), grid.map_to_local(cell))
                * library.get_item_navigation_mesh_transform(item);
            let more =
                vec![("navigation_layers", library.get_item_navigation_layers(item).to_variant())];
            self.add_region(
                library.get_item_navigation_mesh(item).to_variant(),
                at.to_variant(),
                more,
            );
        }
    }

    fn ask(&mut self, method: &str, arguments: &[Variant]) -> Variant {
        self.server.call(method, &[std::slice::from_ref(&self.id), arguments].concat())
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        for part in self.parts.iter().chain([&self.id]) {
            self.server.call("free_rid", std::slice::from_ref(part));
        }
    }
}

impl EditorTool for GetNavigationPath {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let scene = cx.scene().await?;
        let (codec, dimension) = (scene.codec(), self.dimension);
        let zero = dimension.pick(Vector2::ZERO.to_variant(), Vector3::ZERO.to_variant());
        let (from, to) = (like("from", &self.from, &zero)?, like("to", &self.to, &zero)?);
        let of_agent = Property::of_class(&dimension.class("NavigationAgent"));
        let mask = of_agent.iter().find(|property| property.name == "navigation_layers");
        let mask = mask.expect("agents have layers").declared();
        let layers =
            codec.decode(&self.navigation_layers.unwrap_or(1.into()), &mask, &1.to_variant())?;

        let mut map = Map::new(dimension);
        nodes::subtree(&scene.root).into_iter().for_each(|node| map.take_in(node));
        // The first pass builds the regions, and the second joins them.
        (0..2).for_each(|_| drop(map.ask("map_force_update", &[])));
        let mut way = |from: &Variant, to: &Variant| {
            let path = map.ask("map_get_path", vslice![*from, *to, true, layers]);
            let points =
                (0..path.call("size", &[]).to::<i64>()).map(|at| path.call("get", vslice![at]));
            points.collect::<Vec<_>>()
        };
        // The engine walks as near as it can, and a way from a point to itself finds its ground.
        let (mut path, ground) = (way(&from, &to), way(&to, &to).pop());
        let gap =
            |end: &Variant, other: &Variant| end.call("distance_to", vslice![*other]).to::<f32>();
        let left = path.last().map(|end| gap(end, &to));
        let note = match path.last().zip(ground.as_ref()).map(|(end, ground)| gap(end, ground)) {
            None => Some("Nothing is walkable on these layers. Call bake_navigation.".into()),
            Some(0.01..) => {
                let end = std::mem::take(&mut path).pop().unwrap_or_default();
                Some(format!("There is no way. The nearest that can be reached is {end}."))
            }
            Some(_) => None,
        };
        // As near as an agent must come by default.
        let is_reached =
            !path.is_empty() && left.is_some_and(|left| left <= dimension.pick(10.0, 1.0));
        let reply = json!({
        "success": true, "dimension": dimension, "from": codec.whole(&from),
        "to": codec.whole(&to), "reached": is_reached, "point_count": path.len(),
        "path": Budget::share(1).take(path.iter().map(|point| codec.whole(point))),
        });
        Ok(reply
            .with("distance_left", left.filter(|_| !is_reached).map(encoded))
            .with("note", note))
    }
}
