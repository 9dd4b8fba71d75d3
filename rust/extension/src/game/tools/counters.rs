//! The engine's counters, and what it has loaded.

use godot::classes::performance::Monitor;
use godot::classes::{Performance, ResourceLoader};
use godot::prelude::*;
use godot_mcp_protocol::catalog::profiling::{GetMemoryUsage, GetPerformanceMonitors};
use godot_mcp_protocol::catalog::runtime::{GetPerformanceMetrics, ListLoadedResources};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Error, Json, Object as Fields, Result, json};

use super::{LiveTool, rounded};
use crate::engine::project;
use crate::game::World;

/// Each monitor's key in a reply. The key's ending gives the unit.
type Table = &'static [(&'static str, Monitor)];

const METRICS: Table = &[
    ("fps", Monitor::TIME_FPS),
    ("process_ms", Monitor::TIME_PROCESS),
    ("physics_ms", Monitor::TIME_PHYSICS_PROCESS),
    ("memory_static", Monitor::MEMORY_STATIC),
    ("memory_static_mb", Monitor::MEMORY_STATIC),
    ("object_count", Monitor::OBJECT_COUNT),
    ("node_count", Monitor::OBJECT_NODE_COUNT),
    ("orphan_nodes", Monitor::OBJECT_ORPHAN_NODE_COUNT),
    ("resource_count", Monitor::OBJECT_RESOURCE_COUNT),
    ("draw_calls", Monitor::RENDER_TOTAL_DRAW_CALLS_IN_FRAME),
    ("primitives", Monitor::RENDER_TOTAL_PRIMITIVES_IN_FRAME),
    ("video_mem_mb", Monitor::RENDER_VIDEO_MEM_USED),
];

const GROUPS: [(&str, Table); 7] = [
    (
        "time",
        &[
            ("fps", Monitor::TIME_FPS),
            ("process_ms", Monitor::TIME_PROCESS),
            ("physics_ms", Monitor::TIME_PHYSICS_PROCESS),
            ("navigation_ms", Monitor::TIME_NAVIGATION_PROCESS),
        ],
    ),
    (
        "memory",
        &[
            ("static_bytes", Monitor::MEMORY_STATIC),
            ("static_max_bytes", Monitor::MEMORY_STATIC_MAX),
            ("message_buffer_max_bytes", Monitor::MEMORY_MESSAGE_BUFFER_MAX),
        ],
    ),
    (
        "render",
        &[
            ("total_objects", Monitor::RENDER_TOTAL_OBJECTS_IN_FRAME),
            ("total_primitives", Monitor::RENDER_TOTAL_PRIMITIVES_IN_FRAME),
            ("total_draw_calls", Monitor::RENDER_TOTAL_DRAW_CALLS_IN_FRAME),
            ("video_mem_bytes", Monitor::RENDER_VIDEO_MEM_USED),
            ("texture_mem_bytes", Monitor::RENDER_TEXTURE_MEM_USED),
            ("buffer_mem_bytes", Monitor::RENDER_BUFFER_MEM_USED),
        ],
    ),
    (
        "physics_2d",
        &[
            ("active_objects", Monitor::PHYSICS_2D_ACTIVE_OBJECTS),
            ("collision_pairs", Monitor::PHYSICS_2D_COLLISION_PAIRS),
            ("island_count", Monitor::PHYSICS_2D_ISLAND_COUNT),
        ],
    ),
    (
        "physics_3d",
        &[
            ("active_objects", Monitor::PHYSICS_3D_ACTIVE_OBJECTS),
            ("collision_pairs", Monitor::PHYSICS_3D_COLLISION_PAIRS),
            ("island_count", Monitor::PHYSICS_3D_ISLAND_COUNT),
        ],
    ),
    ("audio", &[("output_latency_sec", Monitor::AUDIO_OUTPUT_LATENCY)]),
    (
        "navigation",
        &[
            ("active_maps", Monitor::NAVIGATION_ACTIVE_MAPS),
            ("region_count", Monitor::NAVIGATION_REGION_COUNT),
            ("agent_count", Monitor::NAVIGATION_AGENT_COUNT),
            ("link_count", Monitor::NAVIGATION_LINK_COUNT),
            ("polygon_count", Monitor::NAVIGATION_POLYGON_COUNT),
            ("edge_count", Monitor::NAVIGATION_EDGE_COUNT),
            ("edge_merge_count", Monitor::NAVIGATION_EDGE_MERGE_COUNT),
            ("edge_connection_count", Monitor::NAVIGATION_EDGE_CONNECTION_COUNT),
            ("edge_free_count", Monitor::NAVIGATION_EDGE_FREE_COUNT),
        ],
    ),
];

const HEAP: Table = &[
    ("used_bytes", Monitor::MEMORY_STATIC),
    ("used_mb", Monitor::MEMORY_STATIC),
    ("peak_bytes", Monitor::MEMORY_STATIC_MAX),
    ("peak_mb", Monitor::MEMORY_STATIC_MAX),
];

const VIDEO: Table = &[
    ("video_mem_bytes", Monitor::RENDER_VIDEO_MEM_USED),
    ("video_mem_mb", Monitor::RENDER_VIDEO_MEM_USED),
    ("texture_mem_bytes", Monitor::RENDER_TEXTURE_MEM_USED),
    ("texture_mem_mb", Monitor::RENDER_TEXTURE_MEM_USED),
    ("buffer_mem_bytes", Monitor::RENDER_BUFFER_MEM_USED),
    ("buffer_mem_mb", Monitor::RENDER_BUFFER_MEM_USED),
];

fn read(table: Table) -> Json {
    let figure = |(key, monitor): &(&'static str, Monitor)| {
        let value = Performance::singleton().get_monitor(*monitor);
        let value = match key.rsplit('_').next() {
            Some("ms") => json!(rounded(value * 1000.0)),
            Some("mb") => json!(rounded(value / 1_048_576.0)),
            Some("sec") => json!(rounded(value)),
            _ => json!(value as i64),
        };
        (*key, value)
    };
    table.iter().map(figure).collect()
}

pub(super) fn metrics() -> Json {
    read(METRICS)
}

fn loaded(prefix: &str) -> Result<Vec<String>> {
    let prefix = format!("res://{}", prefix.trim().trim_start_matches("res://"));
    let loader = ResourceLoader::singleton();
    let files = project().files(&project().resolve("res://")?).into_iter().map(|f| f.to_string());
    Ok(files.filter(|path| path.starts_with(&prefix) && loader.has_cached(path)).collect())
}

impl LiveTool for GetPerformanceMetrics {
    fn read(self, _: &World) -> Result<Json> {
        let all = metrics();
        if self.monitors.is_empty() {
            return Ok(all);
        }
        let pick = |key: String| match all.get(&key) {
            Some(value) => Ok((key, value.clone())),
            None => Err(Error::argument(format!("There is no monitor '{key:.80}'."))
                .suggest(&key, METRICS.iter().map(|(key, _)| key))),
        };
        self.monitors.into_iter().map(pick).collect::<Result<Fields>>().map(Json::Object)
    }
}

impl LiveTool for GetPerformanceMonitors {
    fn read(self, _: &World) -> Result<Json> {
        let all: Json = GROUPS.iter().map(|(group, table)| (*group, read(table))).collect();
        Ok(match json!(self.category) {
            Json::String(group) => json!({"category": group, "monitors": all[&group]}),
            _ => json!({"category": "all", "monitors": all}),
        })
    }
}

impl LiveTool for GetMemoryUsage {
    fn read(self, _: &World) -> Result<Json> {
        let reply = json!({"static_memory": read(HEAP), "render_memory": read(VIDEO)});
        if self.include_resources == Some(false) {
            return Ok(reply);
        }
        let (all, most) = (loaded("")?, self.max_resources.unwrap_or(50).clamp(1, 500) as usize);
        let note = (all.len() > most).then_some("list_loaded_resources gives the rest.");
        let cached = json!({"count": all.len(), "sample": all[..most.min(all.len())]});
        Ok(reply.with("cached_resources", cached.with("note", note)))
    }
}

impl LiveTool for ListLoadedResources {
    fn read(self, _: &World) -> Result<Json> {
        let mut paths = loaded(&self.path_prefix.unwrap_or_default())?;
        if let Some(filter) = self.type_filter.filter(|filter| !filter.is_empty()) {
            let ending = format!(".{}", filter.trim_start_matches(['*', '.']).to_lowercase());
            paths.retain(|path| path.to_lowercase().ends_with(&ending));
        }
        Ok(page(
            ["resources", "total"],
            paths.into_iter().map(Json::from),
            self.max_results,
            self.offset,
        ))
    }
}
