//! Tools for shaders and their materials.

use crate::{Json, Object};

choice! {
    pub enum ShaderKind {
        Spatial,
        CanvasItem,
        Particles,
        Sky,
        Fog,
    }
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
pub struct GraphNode {
    /// 2 or more
    pub id: i32,
    /// Such as ColorConstant; omit to change a node
    #[serde(rename = "type")]
    pub class: Option<String>,
    #[serde(default)]
    pub properties: Object,
    /// Values of open ports, by number
    #[serde(default)]
    pub inputs: Object,
}

tools! {
    "shader";

    /// Write a .gdshader, and a material for it if asked. Replies with the compiler's verdict.
    #[tool("create_shader", "Create Shader", Editor, Edits)]
    pub struct CreateShader {
        pub shader_path: String,
        /// For code with no shader_type line; default spatial
        pub shader_type: Option<ShaderKind>,
        pub code: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
        pub material_path: Option<String>,
    }

    /// Replace or extend a shader's code. Replies with the compiler's verdict.
    #[tool("edit_shader", "Edit Shader", Editor, Destroys)]
    pub struct EditShader {
        pub shader_path: String,
        pub code: String,
        #[serde(default)]
        pub append: bool,
    }

    /// Give a node a material file, or a new material for a shader.
    #[tool("assign_material", "Assign Material", Scene, Edits)]
    pub struct AssignMaterial {
        pub node_path: String,
        pub shader_path: Option<String>,
        pub material_path: Option<String>,
        #[serde(default)]
        pub surface_index: u16,
        pub save_material_path: Option<String>,
    }

    /// Set a uniform on a node's shader material.
    #[tool("set_shader_param", "Set Shader Parameter", Scene, Edits)]
    pub struct SetShaderParam {
        pub node_path: String,
        pub param_name: String,
        pub param_value: Json,
        #[serde(default)]
        pub surface_index: u16,
    }

    /// The code and uniforms of a shader, found by its file, a material or a node.
    #[tool("get_shader_info", "Shader Info", Scene, Reads)]
    pub struct GetShaderInfo {
        pub shader_path: Option<String>,
        pub material_path: Option<String>,
        pub node_path: Option<String>,
        #[serde(default)]
        pub surface_index: u16,
    }

    /// Compile a shader file or text. A bad one gives valid=false and the engine's error and line.
    #[tool("validate_shader", "Validate Shader", Editor, Reads)]
    pub struct ValidateShader {
        pub shader_path: Option<String>,
        pub code: Option<String>,
    }

    /// Change one graph of a visual shader .tres, give those nodes' ports and compile it.
    /// With no change it lists all nodes. Node 0 is the output.
    #[tool("edit_visual_shader", "Edit Visual Shader", Editor, Edits)]
    pub struct EditVisualShader {
        pub shader_path: String,
        /// Creates the file if it is missing
        pub shader_type: Option<ShaderKind>,
        /// Default fragment; or vertex, light, start, process...
        pub stage: Option<String>,
        #[serde(default)]
        pub remove: Vec<i32>,
        #[serde(default)]
        pub nodes: Vec<GraphNode>,
        #[serde(default)]
        pub disconnect: Vec<String>,
        /// "node:port>node:port", such as "2:0>0:ALBEDO"
        #[serde(default)]
        pub connect: Vec<String>,
    }
}
