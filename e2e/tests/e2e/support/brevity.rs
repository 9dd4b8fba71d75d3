//! The rule that a reply leaves out what is empty.

use std::collections::BTreeSet;

use super::Json;

/// The fields that stay when empty: those that callers of version 1 read, then those whose being
/// empty is the answer.
const KEPT_EMPTY: &str = "
    get_project_info.main_scene get_project_metadata.features get_node_groups.groups
    get_node_parent.parent get_script_info.class_name get_editor_state.selected_nodes
    list_autoloads.autoloads get_animation_info.animations get_animation_info.current_animation
    get_state_machine_info.anim_player get_3d_scene_info.nodes.mesh get_particle_info.material
    get_physics_info.collision_shapes get_navigation_info.navigation_regions_3d
    get_navigation_info.navigation_regions_2d get_navigation_info.navigation_agents_3d
    get_navigation_path.path find_dependencies.dependencies find_unused_resources.unused
    list_export_presets.presets get_template_info.platform_entries validate_shader.issues
    get_project_autoloads.autoloads add_transition.advance_condition configure_bus.send
    create_animation_tree.anim_player_path create_state_machine.states_added
    add_blend_tree.nodes_added set_collision_layer.active_layers set_collision_mask.active_layers

    get_status.unsaved list_tests.files audit_licenses.unrecorded get_gridmap_cells.cells";

/// These hold a value of the project's own, which may well be empty.
const VALUES: [&str; 6] =
    ["properties", "settings", "value", "old_value", "new_value", "set_results"];

/// The paths of the fields of a tool's reply that hold nothing, and have no reason to be there.
pub fn empty_fields(tool: &str, reply: &Json) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    gather(reply, tool, &mut found);
    found.retain(|path| !KEPT_EMPTY.split_whitespace().any(|kept| kept == path));
    found
}

fn gather(value: &Json, path: &str, found: &mut BTreeSet<String>) {
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            // A batch's results are other tools' replies.
            let is_own = |key: &str| !VALUES.contains(&key) && (path, key) != ("batch", "results");
            for (key, field) in fields.iter().filter(|(key, _)| is_own(key)) {
                gather(field, &format!("{path}.{key}"), found);
            }
        }
        Json::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| gather(item, path, found));
        }
        Json::Bool(_) | Json::Number(_) => {}
        Json::String(text) if !text.is_empty() => {}
        _ => drop(found.insert(path.to_owned())),
    }
}
