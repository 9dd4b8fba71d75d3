//! What a model is told before its first call. Some clients drop it, so tools say it all again.

use godot_mcp_protocol::catalog::Tool;
use godot_mcp_protocol::catalog::guidance::SkillsGet;

use crate::Session;
use crate::guidance::skills::Skills;

/// Claude Code cuts at 2,048 characters.
const MOST_BYTES: usize = 2_000;

const BASICS: &str = "\
Works in the user's running Godot editor. Call get_status first, and whenever something is off. \
get_project_overview has the owner's conventions and earlier notes. \
Scene tools act on the active tab unless `scene` names a res:// path. \
Node paths are relative to the scene's root, which is `.`. \
Each edit is one undo step; batch makes many edits one step, all or nothing. \
Scene edits stay in memory until save_scene. After play_scene, read get_error_log.";

pub fn of(session: &Session) -> String {
    let mut text = BASICS.to_owned();
    let unlisted = session.allowed_tools().count() - session.tools().count();
    if unlisted > 0 {
        text += &format!(
            " {unlisted} more tools are not listed: find_tools searches them, \
             and call_tool or a step of batch runs them."
        );
    }
    if session.allows(SkillsGet::spec()) {
        text += " Before a job that a skill covers, read it with skills_get. Skills:";
        for skill in Skills::scan(session.link().project().as_ref()).iter() {
            if text.len() + skill.name.len() > MOST_BYTES {
                return text + " and more.";
            }
            text += &format!(" {},", skill.name);
        }
        text.replace_range(text.len() - 1.., ".");
    }
    text
}
