//! Tools for the nodes of an edited scene.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::schema_of;
use crate::fields::respell;
use crate::{Json, Object, Result, args};

/// A node to create, with its subtree.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewNode {
    pub node_type: String,
    pub node_name: Option<String>,
    #[serde(default)]
    pub properties: Object,
    /// Untyped, since a schema without `$ref` cannot recurse.
    #[serde(default)]
    pub children: Vec<Object>,
}

impl NewNode {
    pub fn parse(mut fields: Object) -> Result<Self> {
        static SCHEMA: LazyLock<Json> = LazyLock::new(schema_of::<NewNode>);
        // The spelling of `get_scene_tree`.
        respell(&mut fields, &[("type", "node_type"), ("name", "node_name")]);
        args::parse(args::repair(&SCHEMA, fields)?)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Link {
    pub source_node_path: String,
    pub signal_name: String,
    pub target_node_path: String,
    pub callback_name: String,
}

tools! {
    "node";

    /// Create a node, optionally with its properties and a whole subtree. Node paths are relative to
    /// the scene's root, which is ".".
    #[tool("add_node", "Add Node", Scene, Edits)]
    pub struct AddNode {
        pub parent_path: String,
        /// Engine class or class_name
        pub node_type: String,
        pub node_name: Option<String>,
        /// As in set_node_property; may hold script
        #[serde(default)]
        pub properties: Object,
        /// Each {node_type, node_name, properties, children}
        #[serde(default)]
        pub children: Vec<Object>,
    }

    /// Remove one or several nodes with their children. The root and inherited nodes are refused.
    /// Lists the paths that this breaks.
    #[tool("delete_node", "Delete Node", Scene, Destroys, indexed())]
    pub struct DeleteNode {
        pub node_path: Option<String>,
        #[serde(default)]
        pub node_paths: Vec<String>,
    }

    /// Copy a node and its children as its next sibling. Resources stay shared.
    #[tool("duplicate_node", "Duplicate Node", Scene, Edits)]
    pub struct DuplicateNode {
        pub node_path: String,
        pub new_name: Option<String>,
    }

    /// Reparent or reorder a node. Its local transform stays; paths to it follow, as in rename_node.
    #[tool("move_node", "Move Node", Scene, Edits, indexed())]
    pub struct MoveNode {
        pub node_path: String,
        pub new_parent_path: String,
        /// Default -1, last
        pub index: Option<i32>,
        /// Only show the diff of the paths
        #[serde(default)]
        pub dry_run: bool,
    }

    /// Change a node's name. Paths to it in scripts, properties, tracks and other scenes follow.
    #[tool("rename_node", "Rename Node", Scene, Edits, indexed())]
    pub struct RenameNode {
        pub node_path: String,
        pub new_name: String,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }

    /// A node's inspector properties with types and values. Large values are elided unless named.
    #[tool("get_node_properties", "Node Properties", Scene, Reads)]
    pub struct GetNodeProperties {
        pub node_path: String,
        /// Only these; sub-paths such as shape:radius work
        #[serde(default)]
        pub names: Vec<String>,
        #[serde(default)]
        pub include_categories: bool,
        #[serde(default)]
        pub changed_only: bool,
    }

    /// Set one property, or several. Values convert to the declared type: {"x":1,"y":2}, [1,2],
    /// "#ff0000", enum names, node paths, "res://..." or {"class":"CircleShape2D","radius":8}.
    /// A vector given in part keeps its other parts.
    #[tool("set_node_property", "Set Property", Scene, Edits)]
    pub struct SetNodeProperty {
        pub node_path: String,
        /// May be a sub-path: position:x, shape:radius
        pub property: Option<String>,
        #[serde(default, deserialize_with = "crate::fields::even_null")]
        pub value: Option<Json>,
        /// Name to value, set in order
        #[serde(default)]
        pub properties: Object,
    }

    /// A node's signals, and what each is connected to.
    #[tool("get_node_signals", "Node Signals", Scene, Reads)]
    pub struct GetNodeSignals {
        pub node_path: String,
    }

    /// Connect a signal to a method that exists on the target. Saved with the scene.
    #[tool("connect_signal", "Connect Signal", Scene, Edits)]
    pub struct ConnectSignal {
        #[serde(flatten)]
        pub link: Link,
    }

    /// Remove a connection that is saved with the scene.
    #[tool("disconnect_signal", "Disconnect Signal", Scene, Destroys)]
    pub struct DisconnectSignal {
        #[serde(flatten)]
        pub link: Link,
    }

    /// Put a node in a group that is saved with the scene.
    #[tool("add_to_group", "Add to Group", Scene, Edits)]
    pub struct AddToGroup {
        pub node_path: String,
        pub group_name: String,
    }

    /// Take a node out of a group that it joined in this scene.
    #[tool("remove_from_group", "Remove from Group", Scene, Destroys)]
    pub struct RemoveFromGroup {
        pub node_path: String,
        pub group_name: String,
    }

    /// The names of the groups that a node is in.
    #[tool("get_node_groups", "Node Groups", Scene, Reads)]
    pub struct GetNodeGroups {
        pub node_path: String,
    }

    /// The name, type, path and script of a node's parent.
    #[tool("get_node_parent", "Node Parent", Scene, Reads)]
    pub struct GetNodeParent {
        pub node_path: String,
    }

    /// A node's direct children, in order.
    #[tool("get_node_children", "Node Children", Scene, Reads)]
    pub struct GetNodeChildren {
        pub node_path: String,
        /// Default 500; 0 for all
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }
}
