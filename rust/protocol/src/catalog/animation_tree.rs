//! Tools for an `AnimationTree`: state machines, blend trees and blend spaces.

use schemars::JsonSchema;
use serde::Deserialize;

use super::placing::Child;
use crate::Json;

choice! {
    pub enum RootType {
        StateMachine,
        BlendTree,
        #[serde(rename = "blend_space_1d")]
        BlendSpace1D,
        #[serde(rename = "blend_space_2d")]
        BlendSpace2D,
    }
}

choice! {
    pub enum SwitchMode { Immediate, Sync, AtEnd }
}

choice! {
    pub enum AdvanceMode { Disabled, Enabled, Auto }
}

choice! {
    pub enum BlendType { Animation, Blend2, Blend3, Add2, OneShot, TimeScale, TimeSeek, Transition }
}

choice! {
    pub enum PointAction { AddPoint, RemovePoint, SetPoint, ListPoints }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct State {
    pub name: String,
    pub animation: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BlendNode {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<BlendType>,
    pub animation: Option<String>,
    /// A transition's input names
    #[serde(default)]
    pub inputs: Vec<String>,
    pub x: Option<f32>,
    pub y: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BlendLink {
    pub from: String,
    pub to: String,
    /// Default the first free
    pub port: Option<Json>,
}

tools! {
    "animation-tree";

    /// Add an inactive AnimationTree with an empty root.
    #[tool("create_animation_tree", "Create AnimationTree", Scene, Edits)]
    pub struct CreateAnimationTree {
        #[serde(flatten)]
        pub child: Child,
        /// Default the scene's only player
        pub anim_player_path: Option<String>,
        pub tree_root_type: Option<RootType>,
    }

    /// Replace a tree's root by a state machine, or with extend add states to it.
    #[tool("create_state_machine", "Create State Machine", Scene, Destroys)]
    pub struct CreateStateMachine {
        pub node_path: String,
        #[serde(default)]
        pub states: Vec<State>,
        #[serde(default)]
        pub extend: bool,
    }

    /// Link two states. It fires by itself if it has a condition or leaves Start, else on travel().
    #[tool("add_transition", "Add Transition", Scene, Edits)]
    pub struct AddTransition {
        pub node_path: String,
        pub from_state: String,
        pub to_state: String,
        pub xfade_time: Option<f64>,
        pub switch_mode: Option<SwitchMode>,
        pub advance_condition: Option<String>,
        pub advance_mode: Option<AdvanceMode>,
    }

    /// Replace a tree's root by a blend tree, or with extend add to it. Connect one node to "output".
    #[tool("add_blend_tree", "Add Blend Tree", Scene, Destroys)]
    pub struct AddBlendTree {
        pub node_path: String,
        #[serde(default)]
        pub nodes: Vec<BlendNode>,
        #[serde(default)]
        pub connections: Vec<BlendLink>,
        #[serde(default)]
        pub extend: bool,
    }

    /// Turn a tree on or off, or choose the state that it starts in.
    #[tool("set_active_state", "Set Active State", Scene, Edits)]
    pub struct SetActiveState {
        pub node_path: String,
        pub active: Option<bool>,
        pub state_name: Option<String>,
    }

    /// A tree's states and transitions, blend nodes, or blend points.
    #[tool("get_state_machine_info", "AnimationTree Info", Scene, Reads)]
    pub struct GetStateMachineInfo {
        pub node_path: String,
        pub include_transitions: Option<bool>,
    }

    /// Change or list a blend space's points: pos in 1D, x and y in 2D.
    #[tool("edit_blend_space", "Edit Blend Space", Scene, Edits)]
    pub struct EditBlendSpace {
        pub node_path: String,
        pub action: Option<PointAction>,
        pub animation: Option<String>,
        pub index: Option<i32>,
        pub pos: Option<f32>,
        pub x: Option<f32>,
        pub y: Option<f32>,
    }

    /// Remove a state or blend node, or with no state_name the whole AnimationTree.
    #[tool("delete_animation_tree_node", "Delete AnimationTree Node", Scene, Destroys)]
    pub struct DeleteAnimationTreeNode {
        pub node_path: String,
        pub state_name: Option<String>,
    }
}
