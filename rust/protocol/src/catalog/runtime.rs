//! Tools that step, read and change the running game.

use crate::input::Cue;
use crate::{Json, Object};

choice! {
    #[derive(Default)]
    pub enum Mode {
        #[default]
        Realtime,
        Lockstep,
    }
}

choice! {
    #[derive(Default)]
    pub enum Direction {
        #[default]
        Outgoing,
        Incoming,
        Both,
    }
}

choice! {
    #[derive(Default)]
    pub enum ClickMethod {
        #[default]
        Press,
        Toggle,
        GuiInput,
    }
}

choice! {
    #[derive(Default)]
    pub enum DebugAction {
        #[default]
        Status,
        SetBreakpoint,
        ClearBreakpoint,
        Pause,
        Continue,
        StepOver,
        StepInto,
        StepOut,
    }
}

tools! {
    "runtime";

    /// Run the game for this many physics ticks or 100 seconds, then freeze it. Fast and repeatable
    /// if played in lockstep. Expressions are evaluated on the current scene, as in
    /// "$Player.position.x > 300".
    #[tool("step_game", "Step Game", Game, RunsCode, seconds(120))]
    pub struct StepGame {
        /// Default 1; with until it is the cap, default 600
        pub frames: Option<u64>,
        /// Stop once this expression is true
        pub until: Option<String>,
        /// Each is held from tick at (default 0) for frames (default the rest of the step)
        #[serde(default)]
        pub input: Vec<Cue>,
        /// Expressions to sample, or signals to record such as "$Player.died"
        #[serde(default)]
        pub watch: Vec<String>,
        /// 1 for the last frame, up to 16 for a contact sheet
        pub screenshots: Option<u64>,
    }

    /// Run GDScript in the game, as execute_script does in the editor. Paths start at
    /// get_tree().current_scene. A frozen game advances while the code awaits.
    #[tool("eval_in_game", "Run Code in Game", Game, RunsCode, seconds(20))]
    pub struct EvalInGame {
        pub code: String,
        /// Seconds; default 10, at most 60
        pub timeout: Option<f64>,
    }

    /// Whether a game runs, with its mode, scene, frame and speed.
    #[tool("get_game_state", "Game State", Live, Reads)]
    pub struct GetGameState {}

    /// Freeze the whole game. SceneTree.paused is left to the game's own pause menu.
    #[tool("pause_game", "Pause Game", Game, Acts)]
    pub struct PauseGame {}

    /// Let a frozen or lockstep game run in real time.
    #[tool("resume_game", "Resume Game", Game, Acts)]
    pub struct ResumeGame {}

    /// Set the game's Engine.time_scale.
    #[tool("set_game_speed", "Set Game Speed", Game, Acts)]
    pub struct SetGameSpeed {
        pub time_scale: f64,
    }

    /// The running game's nodes, autoloads included. Paths in a game start at the current scene
    /// or at /root.
    #[tool("get_node_tree_runtime", "Game Tree", Game, Reads)]
    pub struct GetNodeTreeRuntime {
        /// Default 3
        pub max_depth: Option<i64>,
        pub node_path: Option<String>,
        pub max_results: Option<i64>,
    }

    /// A node's live properties and script variables in the game, or with no game in the editor.
    #[tool("inspect_node_at_runtime", "Inspect Game Node", Live, Reads)]
    pub struct InspectNodeAtRuntime {
        pub node_path: String,
        #[serde(default)]
        pub include_children: bool,
    }

    /// One property or variable of a node in the game, such as position.x. With no game, the editor's.
    #[tool("get_variable_value", "Get Variable", Live, Reads)]
    pub struct GetVariableValue {
        pub node_path: String,
        pub variable: String,
    }

    /// Set a property or variable in the running game. Nothing is saved.
    #[tool("set_variable_value", "Set Variable", Game, Acts)]
    pub struct SetVariableValue {
        pub node_path: String,
        pub variable: String,
        pub value: Json,
    }

    /// Call a node's method in the game. Arguments convert to the declared types.
    #[tool("call_function", "Call Function", Game, RunsCode)]
    pub struct CallFunction {
        pub node_path: String,
        pub method: String,
        #[serde(default)]
        pub args: Vec<Json>,
    }

    /// A node's signal connections in the game, or with no game in the editor.
    #[tool("get_signal_connections", "Signal Connections", Live, Reads)]
    pub struct GetSignalConnections {
        pub node_path: String,
        #[serde(default)]
        pub direction: Direction,
    }

    /// Emit a node's signal in the game.
    #[tool("emit_signal", "Emit Signal", Game, RunsCode)]
    pub struct EmitSignal {
        pub node_path: String,
        pub signal_name: String,
        #[serde(default)]
        pub args: Vec<Json>,
    }

    /// Wait for one emission in a game that runs in real time. In lockstep use step_game's watch.
    #[tool("listen_to_signal", "Listen to Signal", Game, Reads, waits())]
    pub struct ListenToSignal {
        pub node_path: String,
        pub signal_name: String,
        /// Seconds; default 5, at most 30
        pub timeout: Option<f64>,
    }

    /// The game's visible controls that show text or take input, with state and [x, y, w, h].
    #[tool("get_game_ui", "Game UI", Game, Reads)]
    pub struct GetGameUi {
        /// Only below this, with paths from there
        pub node_path: Option<String>,
        /// Part of a name, text or tooltip
        pub filter: Option<String>,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// Click a control in the game with real mouse events, which takes two ticks. Fails if it is
    /// hidden, disabled or covered.
    #[tool("click_ui_element", "Click UI", Game, Acts)]
    pub struct ClickUiElement {
        /// Its end is enough if only one control has it
        pub node_path: Option<String>,
        /// Instead of a path: the text of a control, tab, or list or menu item
        pub text: Option<String>,
        #[serde(default)]
        pub method: ClickMethod,
    }

    /// Record the user's input in the game, optionally with counters each second.
    #[tool("record_gameplay", "Record Gameplay", Game, Reads, waits())]
    pub struct RecordGameplay {
        /// Seconds; default 5, at most 60
        pub duration: Option<f64>,
        #[serde(default)]
        pub include_snapshots: bool,
    }

    /// Play the events of record_gameplay back in the game.
    #[tool("replay_gameplay", "Replay Gameplay", Game, Acts, seconds(120))]
    pub struct ReplayGameplay {
        pub events: Vec<Object>,
        pub speed_scale: Option<f64>,
    }

    /// Frame rate, memory, object and draw counts of the game, or with no game of the editor.
    #[tool("get_performance_metrics", "Performance Metrics", Live, Reads)]
    pub struct GetPerformanceMetrics {
        /// Only these keys
        #[serde(default)]
        pub monitors: Vec<String>,
    }

    /// The project's files that the game has loaded, or with no game the editor.
    #[tool("list_loaded_resources", "Loaded Resources", Live, Reads)]
    pub struct ListLoadedResources {
        /// An extension, such as .tscn
        pub type_filter: Option<String>,
        pub path_prefix: Option<String>,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }

    /// The project's autoloads, in the order that they start.
    #[tool("list_autoloads", "List Autoloads", Editor, Reads)]
    pub struct ListAutoloads {}

    /// Select one node of the edited scene in the editor.
    #[tool("navigate_to_node", "Navigate to Node", Scene, Acts)]
    pub struct NavigateToNode {
        pub node_path: String,
    }

    /// GDScript breakpoints and stepping. At a break it gives the stack, locals and members.
    /// Breakpoints also hold for later calls of play_scene.
    #[tool("debug_game", "Debug Game", Editor, Acts, not_in_batch())]
    pub struct DebugGame {
        #[serde(default)]
        pub action: DebugAction,
        /// Without it, clear_breakpoint clears all
        pub script_path: Option<String>,
        pub line: Option<u32>,
        /// Whose variables; default 0, the innermost
        #[serde(default)]
        pub stack_frame: usize,
        pub game_pid: Option<u32>,
    }
}
