//! Tools that write, find and run tests.

use crate::Object;
use crate::playtest::Assertion;

choice! {
    pub enum RecordAction {
        Start,
        Stop,
        AddEvent,
        Status,
    }
}

tools! {
    "testing";

    /// Run playtests, test_* scripts, and GUT and gdUnit4 suites, each in an engine of its own.
    /// Saves scenes first. A crash, a hang or a script error is a failure.
    #[tool("run_automated_tests", "Run Tests", Editor, RunsCode, seconds(600))]
    pub struct RunAutomatedTests {
        /// A file or folder; default res://tests/ and all else that list_tests finds
        pub test_path: Option<String>,
        /// Part of a file's or a test's name
        pub test_filter: Option<String>,
        /// For each test; default 60
        pub timeout_sec: Option<f64>,
    }

    /// The tests that run_automated_tests would run.
    #[tool("list_tests", "List Tests", Project, Reads)]
    pub struct ListTests {
        pub test_path: Option<String>,
        pub test_filter: Option<String>,
        pub offset: Option<usize>,
    }

    /// The last result of run_automated_tests again.
    #[tool("get_test_report", "Test Report", Editor, Reads)]
    pub struct GetTestReport {
        pub offset: Option<usize>,
    }

    /// Save the lockstep game so far, or recorded events, as a playtest. Replays it twice, and
    /// says whether it passes and where they first diverged.
    #[tool("save_playtest", "Save Playtest", Editor, RunsCode, seconds(600))]
    pub struct SavePlaytest {
        /// A name for res://tests/, or a path that ends in .playtest.json
        pub path: String,
        #[serde(default)]
        pub assertions: Vec<Assertion>,
        /// Expressions whose present values become assertions
        #[serde(default)]
        pub snapshot: Vec<String>,
        /// Fail if any frame differs from now; default without assertions
        pub exact: Option<bool>,
        /// From any record_ tool, played from the start of scene_path
        pub events: Option<Vec<Object>>,
        pub scene_path: Option<String>,
        /// A playtest to copy, with a new trace
        pub from: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
        pub game_pid: Option<u32>,
    }

    /// Play at random in a headless game of its own. Reports errors, NaN positions, bodies that
    /// fall out of the world and leaking nodes, each with a short playtest that replays it.
    #[tool("probe_game", "Probe Game", Editor, RunsCode, seconds(600))]
    pub struct ProbeGame {
        /// Default the main scene
        pub scene_path: Option<String>,
        /// Game time; default 30
        pub seconds: Option<f64>,
        #[serde(default)]
        pub seed: i64,
        /// Default all of the project's own
        #[serde(default)]
        pub actions: Vec<String>,
    }

    /// Build a list of events by hand, for replay_test or save_playtest.
    #[tool("record_test", "Record Test", Editor, Acts, not_in_batch())]
    pub struct RecordTest {
        pub action: RecordAction,
        pub test_name: Option<String>,
        /// type key_press (keycode, ctrl, shift, alt), mouse_click (x, y, button), mouse_move (x,
        /// y), action (action_name) or wait (seconds)
        pub event: Option<Object>,
    }

    /// Play record_test's events in the game, each press with its release.
    #[tool("replay_test", "Replay Test", Game, Acts, seconds(120))]
    pub struct ReplayTest {
        pub events: Vec<Object>,
    }

    /// The share of pixels in which two images differ, with an image that shows them in red.
    #[tool("compare_screenshots", "Compare Screenshots", Editor, Reads, seconds(60))]
    pub struct CompareScreenshots {
        pub path_a: String,
        pub path_b: String,
        /// The share that may differ; default 0.01
        pub threshold: Option<f64>,
    }
}
