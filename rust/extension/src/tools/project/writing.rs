//! Writes any text file.

use godot_mcp_project::config::Config;
use godot_mcp_project::text::TextFile;
use godot_mcp_project::{Project, ResPath};
use godot_mcp_protocol::catalog::project::WriteFile;
use godot_mcp_protocol::{Json, Result, json};

use crate::editor::Cx;
use crate::engine::project;
use crate::tools::EditorTool;
use crate::tools::script::write_script;

/// `text` as the whole contents of `path`, in the line ends and BOM of the file that is there.
pub fn in_style_of(path: &ResPath, text: &str) -> String {
    TextFile::read(path).unwrap_or_default().replaced(text)
}

impl EditorTool for WriteFile {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project().writable(&self.path)?.vacant(self.overwrite)?;
        let contents = in_style_of(&path, &self.content);
        let reply = json!({"path": path.as_str(), "bytes": contents.len()});
        if path.has_extension(&["gd"]) {
            return write_script(cx, &path, contents, reply);
        }
        if path.relative() == Project::FILE {
            Config::parse(&contents).map_err(|error| error.within(&path))?;
        }
        cx.edit.write_file(&path, contents)?;
        Ok(reply)
    }
}
