//! Skills as MCP prompts, which clients show as slash commands.

use godot_mcp_protocol::Result;
use rmcp::model::{GetPromptResult, Prompt, PromptMessage, Role};

use crate::Session;
use crate::guidance::skills::{Skill, Skills};

/// Never waits for an editor, since clients ask as they start.
pub fn list(session: &Session) -> Vec<Prompt> {
    let prompt = |skill: &Skill| Prompt::new(&skill.name, Some(&skill.description), None);
    Skills::scan(session.link().project().as_ref()).iter().map(prompt).collect()
}

pub async fn get(session: &Session, name: &str) -> Result<GetPromptResult> {
    let skills = Skills::scan(session.project().await.as_ref());
    let skill = skills.find(name)?;
    let (mut text, files) = (skill.body.clone(), skill.supporting_files().join(", "));
    if !files.is_empty() {
        text += &format!("\n\nskills_get with name={} reads its files: {files}.", skill.name);
    }
    let messages = vec![PromptMessage::new_text(Role::User, text)];
    Ok(GetPromptResult::new(messages).with_description(&skill.description))
}
