//! Tools that measure the running game.

use crate::Object;

choice! {
    pub enum MonitorGroup {
        Time,
        Memory,
        Render,
        #[serde(rename = "physics_2d")]
        Physics2d,
        #[serde(rename = "physics_3d")]
        Physics3d,
        Audio,
        Navigation,
    }
}

tools! {
    "profiling";

    /// The engine's counters by group, for the game or with no game for the editor.
    #[tool("get_performance_monitors", "Performance Monitors", Live, Reads)]
    pub struct GetPerformanceMonitors {
        pub category: Option<MonitorGroup>,
    }

    /// Heap and video memory and loaded resources, of the game or with no game of the editor.
    #[tool("get_memory_usage", "Memory Usage", Live, Reads)]
    pub struct GetMemoryUsage {
        /// Default true
        pub include_resources: Option<bool>,
        /// Default 50
        pub max_resources: Option<i64>,
    }

    /// Run the game for some ticks and give frame-time percentiles, the mean split among scripts,
    /// physics and drawing, draw calls, node and orphan counts, and the costliest script functions.
    /// Times are per tick. Engine calls count in total_ms, not in self_ms.
    #[tool("profile_game", "Profile Game", Editor, Acts, not_in_batch(), seconds(180))]
    pub struct ProfileGame {
        /// Default 120, at most 1800
        pub frames: Option<u64>,
        /// As in step_game
        #[serde(default)]
        pub input: Vec<Object>,
        /// An earlier reply's profile_id
        pub compare_to: Option<usize>,
        pub game_pid: Option<u32>,
    }
}
