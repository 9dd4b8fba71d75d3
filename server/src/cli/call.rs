//! `godot-mcp call`: one tool call, with JSON on stdout and the outcome in the exit code.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use base64::prelude::*;
use godot_mcp_protocol::catalog::launch::LaunchEditor;
use godot_mcp_protocol::catalog::{self, Tool};
use godot_mcp_protocol::wire::{Image, Output};
use godot_mcp_protocol::{Code, Error, Json, Object, Result, args, json};
use tokio::sync::mpsc;

use super::arguments;

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 done, 1 the tool failed, 2 wrong tool or arguments, 3 no editor, 4 outcome unknown.

Example: godot-mcp call add_node parent_path=. node_type=Sprite2D node_name=Hero")]
pub struct Options {
    /// One of those that `godot-mcp tools` lists
    tool: String,
    /// key=value, key@FILE, a JSON object, or - for a JSON object on stdin
    arguments: Vec<String>,
    /// The project's folder or its project.godot
    #[arg(long)]
    project: Option<PathBuf>,
    /// First start the project's editor, unless it is running
    #[arg(long)]
    launch: bool,
    /// Where images go [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Indent the JSON, as is done on a terminal
    #[arg(long)]
    pretty: bool,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let (reply, code) = match super::block_on(call(options))? {
        Ok(reply) => (reply, 0),
        Err(error) => {
            let code = match error.code {
                Code::UnknownTool | Code::InvalidArgument => 2,
                Code::NoEditor => 3,
                Code::Disconnected => 4,
                _ => 1,
            };
            (json!({"error": error}), code)
        }
    };
    let is_pretty = options.pretty || io::stdout().is_terminal();
    super::print(if is_pretty { format!("{reply:#}") } else { reply.to_string() })?;
    Ok(code.into())
}

async fn call(options: &Options) -> Result<Json> {
    let spec = catalog::find(&options.tool)?;
    // Checked here too, so that a slip starts no editor.
    let args = args::repair(spec.schema(), arguments::parse(spec.schema(), &options.arguments)?)?;
    if let Some(folder) = &options.images {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::io(format!("make {}", folder.display()), cause))?;
    }
    let session = super::session(options.project.clone());
    if options.launch {
        session.call(LaunchEditor::spec().name, Object::new()).await?;
    }
    let (progress, mut messages) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        while let Some(message) = messages.recv().await {
            writeln!(io::stderr(), "{message}").ok();
        }
    });
    let Output { json, images } = session.call_reporting(spec.name, args, Some(progress)).await?;
    let mut reply: Json = serde_json::from_str(json.get()).map_err(|cause| {
        Error::new(Code::Internal, format!("The reply is unreadable: {cause}."))
    })?;
    if !images.is_empty() {
        let files: io::Result<Json> = images.iter().map(|image| save(image, options)).collect();
        reply["image_files"] = files.map_err(|cause| Error::io("save the image", cause))?;
    }
    Ok(reply)
}

/// Under a new name, so that nothing is overwritten.
fn save(image: &Image, options: &Options) -> io::Result<Json> {
    let folder = std::path::absolute(options.images.clone().unwrap_or_else(std::env::temp_dir))?;
    let ending = if image.mime_type == "image/jpeg" { ".jpg" } else { ".png" };
    let name = format!("{}-", options.tool);
    let mut file = tempfile::Builder::new().prefix(&name).suffix(ending).tempfile_in(folder)?;
    file.write_all(&BASE64_STANDARD.decode(&image.data).map_err(io::Error::other)?)?;
    Ok(file.keep()?.1.to_string_lossy().into())
}
