//! The ports of visual shader nodes. The engine does not show them, so they are found by trying
//! connections in a scratch graph.

use godot::classes::visual_shader::Type as Stage;
use godot::classes::{VisualShader, VisualShaderNode};
use godot::prelude::*;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Json, json};

use crate::value::Codec;
use crate::{classes, log};

const OUTPUT: i32 = VisualShader::NODE_ID_OUTPUT;
const SUBJECT: i32 = 2;
const MOST_PORTS: i32 = 64;

/// Numbers, booleans and vectors convert into each other; the other kinds fit only themselves.
/// Each has a node that gives it, and a node and port that take it.
const KINDS: [(&str, &str, &str, i32); 3] = [
    ("value", "FloatConstant", "FloatFunc", 0),
    ("transform", "TransformConstant", "TransformFunc", 0),
    ("sampler", "Texture2DParameter", "Texture", 2),
];

pub struct Probe {
    graph: Gd<VisualShader>,
    stage: Stage,
}

fn giver(kind: usize) -> i32 {
    10 + kind as i32
}

fn taker(kind: usize) -> i32 {
    20 + kind as i32
}

impl Probe {
    pub fn new(shader: &Gd<VisualShader>, stage: Stage) -> Self {
        let mut graph = VisualShader::new_gd();
        graph.set_mode(shader.get_mode());
        for (kind, (_, gives, takes, _)) in KINDS.into_iter().enumerate() {
            for (class, id) in [(gives, giver(kind)), (takes, taker(kind))] {
                let node =
                    classes::instantiate::<VisualShaderNode>(&format!("VisualShaderNode{class}"));
                graph.add_node(stage, &node.expect("an engine class"), Vector2::ZERO, id);
            }
        }
        Self { graph, stage }
    }

    /// The kind of each port, up to the first that nothing fits.
    fn kinds(fits: impl Fn(usize, i32) -> bool) -> Vec<usize> {
        (0..MOST_PORTS).map_while(|port| (0..KINDS.len()).find(|kind| fits(*kind, port))).collect()
    }

    fn input_kinds(&self, id: i32) -> Vec<usize> {
        Self::kinds(|kind, port| self.graph.can_connect_nodes(self.stage, giver(kind), 0, id, port))
    }

    /// What each port of the output node assigns to, such as `ALBEDO` or `COLOR.a`.
    pub fn output_names(&mut self) -> Vec<String> {
        let kinds = self.input_kinds(OUTPUT);
        let name = |(port, kind): (usize, usize)| {
            self.graph.connect_nodes(self.stage, giver(kind), 0, OUTPUT, port as i32);
            let code = self.graph.get_code().to_string();
            self.graph.disconnect_nodes(self.stage, giver(kind), 0, OUTPUT, port as i32);
            let assignment =
                code.split_once("// Output:0").and_then(|(_, rest)| rest.split_once(" = "));
            assignment.map_or(port.to_string(), |(target, _)| target.trim().to_owned())
        };
        log::capture(|| kinds.into_iter().enumerate().map(name).collect()).0
    }

    /// `{inputs, outputs}`, each in port order. An input shows its value while nothing is connected.
    pub fn ports_of(&mut self, node: &Gd<VisualShaderNode>) -> Json {
        self.graph.add_node(self.stage, &node.duplicate_resource(), Vector2::ZERO, SUBJECT);
        let input =
            |(port, kind): (usize, usize)| match node.get_input_port_default_value(port as i32) {
                unset if unset.is_nil() => json!(KINDS[kind].0),
                value => Codec::default().brief(&value),
            };
        let inputs: Json = self.input_kinds(SUBJECT).into_iter().enumerate().map(input).collect();
        let outputs = Self::kinds(|kind, port| {
            self.graph.can_connect_nodes(self.stage, SUBJECT, port, taker(kind), KINDS[kind].3)
        });
        self.graph.remove_node(self.stage, SUBJECT);
        json!({})
            .with("inputs", inputs)
            .with("outputs", outputs.into_iter().map(|kind| KINDS[kind].0).collect::<Json>())
    }
}
