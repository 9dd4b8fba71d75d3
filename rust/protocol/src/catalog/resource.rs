//! Tools for resource files and autoloads.

use crate::Object;

choice! {
    #[derive(Default)]
    pub enum AutoloadAction {
        #[default]
        Add,
        Modify,
        Remove,
    }
}

tools! {
    "resource";

    /// The stored properties of a resource file. Large values are elided unless named.
    #[tool("read_resource", "Read Resource", Editor, Reads)]
    pub struct ReadResource {
        pub resource_path: String,
        #[serde(default)]
        pub names: Vec<String>,
    }

    /// Set properties of a .tres or .res, as set_node_property does, and save it.
    #[tool("edit_resource", "Edit Resource", Editor, Edits)]
    pub struct EditResource {
        pub resource_path: String,
        pub properties: Object,
    }

    /// Write a new .tres or .res of an engine class or class_name.
    #[tool("create_resource", "Create Resource", Editor, Edits)]
    pub struct CreateResource {
        pub resource_class: String,
        pub resource_path: String,
        #[serde(default)]
        pub properties: Object,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Write the editor's copy of a resource to its file, or to another.
    #[tool("save_resource", "Save Resource", Editor, Destroys)]
    pub struct SaveResource {
        pub source_path: String,
        pub dest_path: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// The project's autoloads, in the order that they start.
    #[tool("get_project_autoloads", "Autoloads", Editor, Reads)]
    pub struct GetProjectAutoloads {}

    /// Add, repoint or remove a singleton script or scene. Scripts can use its name at once.
    #[tool("set_autoload", "Set Autoload", Editor, Edits)]
    pub struct SetAutoload {
        pub name: String,
        #[serde(default)]
        pub action: AutoloadAction,
        pub path: Option<String>,
    }
}
