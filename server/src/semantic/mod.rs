//! `search_code` with a local embedding model, which is loaded by the first search that needs it.

mod install;
mod memory;
mod model;
mod tokens;

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use godot_mcp_project::{Project, lock, search};
use godot_mcp_protocol::{Error, Json, Object, Result, args, discovery};
pub use install::install;
use memory::Memory;
pub use model::Model;

const NAME: &str = "all-MiniLM-L6-v2";

fn folder() -> io::Result<PathBuf> {
    Ok(discovery::own_folder("models")?.join(NAME))
}

pub fn is_installed() -> bool {
    folder().is_ok_and(|folder| folder.join(model::WEIGHTS).is_file())
}

pub fn search(project: &Project, args: Object) -> Result<Json> {
    // A server stays with one project.
    static LOADED: Mutex<Option<(Model, Memory)>> = Mutex::new(None);
    let mut loaded = lock(&LOADED);
    let (model, memory) = match &mut *loaded {
        Some(loaded) => loaded,
        absent => {
            let model = folder().map_err(Into::into).and_then(|folder| Model::load(&folder));
            let model = model.map_err(|cause| {
                Error::io(format_args!("load {NAME}"), cause)
                    .hint("Run `godot-mcp setup --semantic` again.")
            })?;
            absent.insert((model, Memory::of(project)))
        }
    };
    let mut meaning = |question: &str, texts: &[&str]| memory.closeness(model, question, texts);
    search::search(project, args::parse(args)?, Some(&mut meaning))
}
