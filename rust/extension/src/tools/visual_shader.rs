//! The graphs of a visual shader.

use godot::classes::shader::Mode;
use godot::classes::visual_shader::Type as Stage;
use godot::classes::{VisualShader, VisualShaderNode};
use godot::prelude::*;
use godot_mcp_protocol::catalog::shader::{EditVisualShader, GraphNode};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::Type;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::EditorTool;
use super::resource::{load_as, new_file, save_new};
use super::shader::{uniforms, with_verdict};
use super::shader_ports::Probe;
use crate::editor::{Cx, shaders};
use crate::engine::{field, project};
use crate::value::Codec;
use crate::{classes, log};

const PREFIX: &str = "VisualShaderNode";

struct Graph {
    shader: Gd<VisualShader>,
    stage: Stage,
    /// The names of the output node's ports.
    targets: Vec<String>,
}

/// The first is the default.
fn stages(mode: Mode) -> &'static [(&'static str, Stage)] {
    match mode {
        Mode::PARTICLES => &[
            ("process", Stage::PROCESS),
            ("start", Stage::START),
            ("collide", Stage::COLLIDE),
            ("start_custom", Stage::START_CUSTOM),
            ("process_custom", Stage::PROCESS_CUSTOM),
        ],
        Mode::SKY => &[("sky", Stage::SKY)],
        Mode::FOG => &[("fog", Stage::FOG)],
        _ => &[("fragment", Stage::FRAGMENT), ("vertex", Stage::VERTEX), ("light", Stage::LIGHT)],
    }
}

impl Graph {
    fn ids(&self) -> Vec<i32> {
        self.shader.get_node_list(self.stage).to_vec()
    }

    fn node(&self, id: i32) -> Result<Gd<VisualShaderNode>> {
        let node = self.ids().contains(&id).then(|| self.shader.get_node(self.stage, id));
        node.flatten().ok_or_else(|| {
            Error::new(Code::NotFound, format!("The graph has no node {id}."))
                .hint(format!("Its nodes are {:?}. A new one needs a type.", self.ids()))
        })
    }

    fn links(&self) -> Vec<[i32; 4]> {
        let link = |entry: VarDictionary| {
            ["from_node", "from_port", "to_node", "to_port"].map(|key| field(&entry, key))
        };
        self.shader.get_node_connections(self.stage).iter_shared().map(link).collect()
    }

    fn unlink(&mut self, [from, out, to, port]: [i32; 4]) {
        self.shader.disconnect_nodes(self.stage, from, out, to, port);
    }

    fn remove(&mut self, id: i32) -> Result<()> {
        self.node(id)?;
        if id == VisualShader::NODE_ID_OUTPUT {
            return Err(
                Error::argument("The output node cannot be removed.").hint("Disconnect its ports.")
            );
        }
        self.shader.remove_node(self.stage, id);
        Ok(())
    }

    fn add(&mut self, id: i32, class: &str) -> Result<()> {
        if id < 2 || self.ids().contains(&id) {
            let free = self.shader.get_valid_node_id(self.stage);
            return Err(Error::new(Code::AlreadyExists, "That id is taken.")
                .hint(format!("{free} is free.")));
        }
        let is_whole = classes::extends(class, PREFIX);
        let node = classes::instantiate::<VisualShaderNode>(&if is_whole {
            class.into()
        } else {
            format!("{PREFIX}{class}")
        })?;
        // In a grid to the left of the output, so that none hides another.
        let index = self.ids().len() as i32 - 1;
        let position = Vector2i::new(-320 * (index / 3), 260 * (index % 3)).to_vector2();
        self.shader.add_node(self.stage, &node, position, id);
        Ok(())
    }

    fn put(&mut self, wanted: &GraphNode, probe: &mut Probe) -> Result<()> {
        wanted.class.as_ref().map(|class| self.add(wanted.id, class)).transpose()?;
        let (mut node, codec) = (self.node(wanted.id)?, Codec::default());
        codec.fill(&node.clone().upcast(), &wanted.properties)?;
        for (port, json) in &wanted.inputs {
            let count = probe.ports_of(&node)["inputs"].as_array().map_or(0, Vec::len) as i32;
            let port =
                port.parse().ok().filter(|port| (0..count).contains(port)).ok_or_else(|| {
                    Error::argument(format!("It has {count} inputs, and none is '{port:.40}'."))
                        .hint("Count them from 0.")
                })?;
            let value =
                codec.decode(json, &Type::Variant, &node.get_input_port_default_value(port))?;
            node.set_input_port_default_value(port, &value);
        }
        Ok(())
    }

    /// Reads `node:port>node:port`. A port that is left out is 0.
    fn parse(&self, text: &str) -> Result<[i32; 4]> {
        let malformed =
            || Error::argument("That is not a connection.").hint("Write it as 2:0>0:ALBEDO.");
        let end = |end: &str| {
            let (id, port) = end.split_once(':').unwrap_or((end, "0"));
            let (id, port) = (id.trim().parse().map_err(|_| malformed())?, port.trim());
            self.node(id)?;
            let names = if id == VisualShader::NODE_ID_OUTPUT { &self.targets[..] } else { &[] };
            let is_it = |name: &String| {
                [name, name.split('.').next().unwrap_or(name)]
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(port))
            };
            let number = port.parse().ok().or(names.iter().position(is_it).map(|at| at as i32));
            let unknown = || {
                Error::argument(format!("Node {id} has no port '{port:.40}'."))
                    .suggest(port, names)
                    .or_hint("Use its number.")
            };
            Ok::<_, Error>((id, number.ok_or_else(unknown)?))
        };
        let (from, to) = text.split_once('>').ok_or_else(malformed)?;
        let ((from, out), (to, port)) = (end(from.trim_end_matches('-'))?, end(to)?);
        Ok([from, out, to, port])
    }

    fn disconnect(&mut self, text: &str) -> Result<()> {
        let link = self.parse(text)?;
        if !self.links().contains(&link) {
            return Err(Error::new(Code::NotFound, "There is no such connection.")
                .hint("Call with no change to list them."));
        }
        self.unlink(link);
        Ok(())
    }

    fn connect(&mut self, text: &str) -> Result<()> {
        let [from, out, to, port] = self.parse(text)?;
        // An input takes one connection.
        self.links()
            .into_iter()
            .filter(|old| old[2..] == [to, port])
            .for_each(|old| self.unlink(old));
        if !self.shader.can_connect_nodes(self.stage, from, out, to, port) {
            return Err(Error::argument(
                "A port is missing, the two do not fit, or this would close a loop.",
            )
            .hint("Call with no change to list the ports."));
        }
        self.shader.connect_nodes(self.stage, from, out, to, port);
        Ok(())
    }

    fn apply(&mut self, call: &EditVisualShader, probe: &mut Probe) -> Result<()> {
        for text in &call.disconnect {
            self.disconnect(text).map_err(|error| error.within(format!("{text:.80}")))?;
        }
        call.remove.iter().try_for_each(|id| self.remove(*id))?;
        for node in &call.nodes {
            self.put(node, probe).map_err(|error| error.within(format!("node {}", node.id)))?;
        }
        call.connect.iter().try_for_each(|text| {
            self.connect(text).map_err(|error| error.within(format!("{text:.80}")))
        })
    }

    fn describe(&self, id: i32, probe: &mut Probe) -> Json {
        let Some(node) =
            self.shader.get_node(self.stage, id).filter(|_| id != VisualShader::NODE_ID_OUTPUT)
        else {
            return json!({"id": id, "type": "Output", "inputs": self.targets});
        };
        let mut properties =
            Codec::default().brief(&node.to_variant()).as_object().cloned().unwrap_or_default();
        properties.retain(|name, _| name != "class" && name != "default_input_values");
        let mut ports = probe.ports_of(&node);
        json!({"id": id, "type": node.get_class().to_string().trim_start_matches(PREFIX)})
            .with("properties", properties)
            .with("inputs", ports["inputs"].take())
            .with("outputs", ports["outputs"].take())
    }
}

impl EditorTool for EditVisualShader {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let is_new = project().existing(&self.shader_path).is_err() && self.shader_type.is_some();
        let shader = match self.shader_type.filter(|_| is_new) {
            Some(kind) => {
                let mut shader = VisualShader::new_gd();
                shader.set_mode(Mode::from_ord(kind as i32));
                save_new(cx, shader, &new_file(&self.shader_path, false)?)?
            }
            None => {
                load_as::<VisualShader>(&self.shader_path).map_err(|error| match error.code {
                    Code::FileNotFound => {
                        error.hint("Check the path, or pass shader_type to create it.")
                    }
                    _ => error,
                })?
            }
        };
        let kind = shaders::type_of(&shader.clone().upcast());
        if self.shader_type.is_some_and(|asked| shaders::TYPES[asked as usize] != kind) {
            return Err(
                Error::argument(format!("This is a {kind} shader.")).hint("Leave shader_type out.")
            );
        }
        let choices = stages(shader.get_mode());
        let asked = self.stage.as_deref().unwrap_or(choices[0].0);
        let &(name, stage) =
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(asked)).ok_or_else(|| {
                Error::argument(format!("A {kind} shader has no stage '{asked:.40}'."))
                    .suggest(asked, choices.iter().map(|choice| choice.0))
            })?;
        let mut probe = Probe::new(&shader, stage);
        let mut graph = Graph { shader: shader.clone(), stage, targets: probe.output_names() };
        // The graph compiles as it changes. Only the final verdict counts.
        log::capture(|| cx.edit.change_resource(None, &shader, |_| graph.apply(&self, &mut probe)))
            .0?;

        let path = shader.get_path().to_string();
        let verdict = shaders::compile(&log::capture(|| shader.get_code()).0.to_string(), &path);
        // A change to a graph that was there before shows the nodes that it names.
        let mut ids = graph.ids();
        let is_change = !(self.nodes.is_empty()
            && self.remove.is_empty()
            && self.connect.is_empty()
            && self.disconnect.is_empty());
        if is_change && !is_new {
            ids.retain(|id| self.nodes.iter().any(|node| node.id == *id));
        }
        let nodes = Budget::share(2).take(ids.iter().map(|id| graph.describe(*id, &mut probe)));
        let note = (nodes.len() < ids.len())
            .then_some("The list of nodes is cut; read_file has the rest.");
        let links: Json = graph
            .links()
            .iter()
            .map(|[from, out, to, port]| format!("{from}:{out}>{to}:{port}"))
            .collect();
        let reply = json!({"shader_path": path, "shader_type": kind, "stage": name});
        Ok(with_verdict(
            reply
                .with("nodes", nodes)
                .with("connections", links)
                .with("uniforms", uniforms(&verdict))
                .with("note", note),
            &verdict,
        ))
    }
}
