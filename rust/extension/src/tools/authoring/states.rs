//! The state machine at the root of an `AnimationTree`.

use godot::classes::{AnimationNodeStateMachine, AnimationNodeStateMachineTransition};
use godot::obj::NewGd;
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation_tree::{
    AddTransition, AdvanceMode, CreateStateMachine, SetActiveState, SwitchMode,
};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::tree::{Tree, check_new_name, members, playing, require};
use super::{at_least, choice_name, fill, merged, report};
use crate::editor::Cx;
use crate::tools::EditorTool;

pub(super) const START: &str = "Start";
pub(super) const END: &str = "End";

type Machine = Gd<AnimationNodeStateMachine>;

impl EditorTool for CreateStateMachine {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let tree = Tree::new(cx, &self.node_path).await?;
        let added = tree.build(cx, self.extend, |machine: &mut Machine| {
            let (mut added, before) = (Vec::new(), members(machine).len() - 2);
            for state in self.states.iter().filter(|state| ![START, END].contains(&&*state.name)) {
                check_new_name(machine, &state.name)?;
                // In rows between Start and End, so that the graph can be read in the editor.
                let place = before + added.len();
                let at = Vector2::new(
                    400.0 + (place % 2) as f32 * 250.0,
                    100.0 + (place / 2) as f32 * 100.0,
                );
                let clip = playing(Some(state.animation.as_ref().unwrap_or(&state.name)));
                machine.add_node_ex(&state.name, &clip).position(at).done();
                added.push(state.name.clone());
            }
            Ok(added)
        })?;
        Ok(merged(tree.reply(), json!({"states_added": added})))
    }
}

pub(super) fn describe_transition(transition: &Gd<AnimationNodeStateMachineTransition>) -> Json {
    report(transition, &["xfade_time", "advance_condition"])
        .with("switch_mode", choice_name::<SwitchMode>(transition.get_switch_mode().ord()))
        .with("advance_mode", choice_name::<AdvanceMode>(transition.get_advance_mode().ord()))
}

fn link(machine: &mut Machine, from: &str, to: &str, properties: Json) -> Result<Json> {
    [from, to].iter().try_for_each(|state| require(machine, state))?;
    if from == to || from == END || to == START {
        return Err(Error::argument(format!(
            "There can be no transition from '{from}' to '{to}'."
        ))
        .hint("Link two different states. Nothing leaves End or enters Start."));
    }
    if machine.has_transition(from, to) {
        let message = format!("A transition from '{from}' to '{to}' already exists.");
        return Err(Error::new(Code::AlreadyExists, message).hint("Link other states."));
    }
    let transition = AnimationNodeStateMachineTransition::new_gd();
    fill(&transition, properties)?;
    machine.add_transition(from, to, &transition);
    Ok(describe_transition(&transition))
}

impl EditorTool for AddTransition {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let tree = Tree::new(cx, &self.node_path).await?;
        let condition = self.advance_condition.filter(|condition| !condition.is_empty());
        let fires = (condition.is_some() || self.from_state == START).then_some(AdvanceMode::Auto);
        let properties = json!({
            "xfade_time": at_least("xfade_time", self.xfade_time.unwrap_or(0.0), 0.0)?,
            "switch_mode": self.switch_mode.map(|mode| mode as i32), "advance_condition": condition,
            "advance_mode": self.advance_mode.or(fires).map(|mode| mode as i32),
        });
        let made =
            tree.change(cx, |machine| link(machine, &self.from_state, &self.to_state, properties))?;
        Ok(merged(json!({"from_state": self.from_state, "to_state": self.to_state}), made))
    }
}

/// Makes `state` the one that Start leads to, unless a condition says otherwise.
fn start_in(machine: &mut Machine, state: &str) -> Result<bool> {
    require(machine, state)?;
    let was_set = machine.has_transition(START, state);
    for index in (0..machine.get_transition_count()).rev() {
        let is_plain = machine.get_transition(index).is_some_and(|transition| {
            transition.get_advance_condition().is_empty()
                && transition.get_advance_expression().is_empty()
        });
        if is_plain
            && machine.get_transition_from(index) == START
            && machine.get_transition_to(index) != state
        {
            machine.remove_transition_by_index(index);
        }
    }
    if !was_set {
        link(machine, START, state, json!({"advance_mode": AdvanceMode::Auto as i32}))?;
    }
    Ok(was_set)
}

impl EditorTool for SetActiveState {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.active.is_none() && self.state_name.is_none() {
            return Err(
                Error::argument("There is nothing to set.").hint("Pass active or state_name.")
            );
        }
        let tree = Tree::new(cx, &self.node_path).await?;
        let start = |state: &String| tree.change(cx, |machine| start_in(machine, state));
        let was_set = self.state_name.as_ref().map(start).transpose()?;
        if let Some(active) = self.active {
            cx.edit.set(&tree.scene, &tree.node, "active", &active.into())?;
        }
        let reply = merged(tree.reply(), report(&tree.node, &["active"]));
        Ok(reply.with("initial_state", self.state_name).with("already_set", was_set))
    }
}
