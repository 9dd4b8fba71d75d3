//! The handlers that need no engine. The editor runs them on a worker thread, the server alone.

mod check;
mod class_docs;
mod files;
mod licenses;
mod metrics;
mod outline;
mod overview;
mod references;
mod scenes;
mod usage;

use std::collections::HashMap;
use std::sync::LazyLock;

use godot_mcp_protocol::catalog::{self, Register, Spec, Tool, place};
use godot_mcp_protocol::{Json, Object, Result, args};

pub use references::cite_all;

use crate::Project;

pub trait ProjectTool: Tool {
    fn run(self, project: &Project) -> Result<Json>;
}

/// Runs a tool whose place is `Project`, on arguments that [`args::repair`] has passed.
pub fn run(project: &Project, spec: &Spec, args: Object) -> Result<Json> {
    static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
        let mut handlers = Handlers::default();
        catalog::register(&mut handlers);
        handlers
    });
    HANDLERS.0[spec.name](project, args)
}

type Handler = fn(&Project, Object) -> Result<Json>;

#[derive(Default)]
struct Handlers(HashMap<&'static str, Handler>);

impl<T: ProjectTool> Register<T, place::Project> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |project, args| args::parse::<T>(args)?.run(project));
    }
}

godot_mcp_protocol::handled_elsewhere!(Handlers: Server, Editor, Scene, Game, Live);
