//! What a user can attach to a conversation: the conventions, the open scene and the log.

use godot_mcp_project::guidance::conventions;
use godot_mcp_protocol::catalog::editor::GetErrorLog;
use godot_mcp_protocol::catalog::insight::GetProjectOverview;
use godot_mcp_protocol::catalog::scene::GetSceneTree;
use godot_mcp_protocol::catalog::{Spec, Tool};
use godot_mcp_protocol::limits::DEFAULT_REPLY_BYTES;
use godot_mcp_protocol::{Code, Error, Object, Result};
use rmcp::model::{ReadResourceResult, Resource, ResourceContents};

use crate::Session;

const SCHEME: &str = "godot://";
const MARKDOWN: &str = "text/markdown";
const JSON: &str = "application/json";

struct Source {
    name: &'static str,
    description: &'static str,
    mime_type: &'static str,
    /// The tool that shows the same. Hiding it hides the resource.
    tool: fn() -> &'static Spec,
}

const SOURCES: [Source; 3] = [
    Source {
        name: "conventions",
        description: "The owner's conventions, from GODOT_MCP.md in the project's root.",
        mime_type: MARKDOWN,
        tool: GetProjectOverview::spec,
    },
    Source {
        name: "scene",
        description: "The nodes of the scene that is open in the editor.",
        mime_type: JSON,
        tool: GetSceneTree::spec,
    },
    Source {
        name: "log",
        description: "The latest prints, warnings and errors of the editor and the game.",
        mime_type: JSON,
        tool: GetErrorLog::spec,
    },
];

impl Source {
    fn uri(&self) -> String {
        format!("{SCHEME}{}", self.name)
    }
}

fn offered(session: &Session) -> impl Iterator<Item = &'static Source> {
    SOURCES.iter().filter(|source| session.allows((source.tool)()))
}

pub fn list(session: &Session) -> Vec<Resource> {
    let resource = |it: &Source| {
        Resource::new(it.uri(), it.name)
            .with_description(it.description)
            .with_mime_type(it.mime_type)
    };
    offered(session).map(resource).collect()
}

pub async fn read(session: &Session, uri: &str) -> Result<ReadResourceResult> {
    // Some clients add a slash as they parse a URI.
    let source = offered(session).find(|source| source.uri() == uri.trim_end_matches('/'));
    let source = source.ok_or_else(|| {
        Error::new(Code::FileNotFound, format!("There is no resource {uri:.200}."))
            .suggest(uri, offered(session).map(Source::uri))
    })?;
    let text = if source.mime_type == MARKDOWN {
        owners_conventions(session).await?
    } else {
        let output = super::answer(session, (source.tool)().name, Object::new(), None).await?;
        output.json.get().to_owned()
    };
    let contents = ResourceContents::text(text, uri).with_mime_type(source.mime_type);
    Ok(ReadResourceResult::new(vec![contents]))
}

async fn owners_conventions(session: &Session) -> Result<String> {
    let project = session.project().await.ok_or_else(crate::session::no_project)?;
    conventions::excerpt(&project, DEFAULT_REPLY_BYTES)?.ok_or_else(|| {
        Error::new(Code::FileNotFound, format!("The project has no {}.", conventions::FILE))
            .hint("Write the conventions to that file, beside project.godot.")
    })
}
