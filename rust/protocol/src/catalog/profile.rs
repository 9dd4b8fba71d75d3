//! Which tools each profile puts in a model's context.

use super::{CATEGORIES, Spec};
use crate::value::spelling::same_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Full,
    /// Fits clients that take 128 tools.
    Core,
    Lean,
}

const LEAN: &[&str] = &[
    "get_status",
    "get_project_overview",
    "get_class_docs",
    "list_project_files",
    "read_file",
    "write_file",
    "check_project",
    "get_scene_tree",
    "create_scene",
    "open_scene",
    "save_scene",
    "add_node",
    "delete_node",
    "get_node_properties",
    "set_node_property",
    "connect_signal",
    "create_script",
    "patch_script",
    "attach_script",
    "play_scene",
    "step_game",
    "stop_scene",
    "take_screenshot",
    "get_error_log",
    "batch",
    "undo",
    "skills_get",
    "find_tools",
    "call_tool",
];

/// The tools of core categories that `core` leaves to `find_tools` and `call_tool`.
const BEYOND_CORE: &[&str] = &[
    "restore_backup",
    "close_scene",
    "disconnect_signal",
    "redo",
    "eval_in_game",
    "get_game_ui",
    "debug_game",
    "get_bounds",
    "set_editor_camera",
    "edit_sprite_frames",
    "set_gridmap_cells",
    "get_gridmap_cells",
    "rename_symbol",
    "find_references",
    "move_file",
    "copy_file",
    "delete_file",
    "search_code",
    "import_asset",
    "find_asset",
    "audit_licenses",
    "edit_visual_shader",
    "save_branch_as_scene",
    "set_control_layout",
    "read_more",
    "skills_list",
    "remember",
    "scaffold",
    "launch_editor",
];

impl Profile {
    pub const ALL: [Self; 3] = [Self::Full, Self::Core, Self::Lean];

    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Core => "core",
            Self::Lean => "lean",
        }
    }

    /// No name, and `all`, stand for `full`.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name.is_empty() || same_name(name, "all") { "full" } else { name };
        Self::ALL.into_iter().find(|profile| same_name(profile.name(), name))
    }

    pub fn lists(self, spec: &Spec) -> bool {
        match self {
            Self::Full => true,
            Self::Core => {
                CATEGORIES.contains(&(spec.category, true)) && !BEYOND_CORE.contains(&spec.name)
            }
            Self::Lean => LEAN.contains(&spec.name),
        }
    }
}
