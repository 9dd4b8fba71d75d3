//! Tools that step, read and change the running game.

use crate::input::Cue;

choice! {
    #[derive(Default)]
    pub enum Mode {
        #[default]
        Realtime,
        Lockstep,
    }
}

tools! {
    "runtime";

    /// Run the game for exactly this many physics ticks, then freeze it. Far faster than real time
    /// and repeatable if played in lockstep. Expressions are evaluated on the current scene, as in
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
}
