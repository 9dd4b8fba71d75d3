//! The handlers of the tools whose place is the server.

use std::collections::HashMap;
use std::sync::LazyLock;

use futures_util::future::BoxFuture;
use godot_mcp_protocol::catalog::{self, Register, Spec, Tool, place};
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Object, Result, args};

use crate::Session;

/// Implemented by each tool's parameter struct. The catalog finds the implementation by itself.
pub trait ServerTool: Tool + Send {
    fn run(self, session: &Session) -> impl Future<Output = Result<Output>> + Send;
}

/// Runs a tool on arguments that [`args::repair`] has passed.
pub async fn run(session: &Session, spec: &Spec, args: Object) -> Result<Output> {
    static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
        let mut handlers = Handlers::default();
        catalog::register(&mut handlers);
        handlers
    });
    HANDLERS.0[spec.name](session, args).await
}

type Handler = for<'a> fn(&'a Session, Object) -> BoxFuture<'a, Result<Output>>;

#[derive(Default)]
struct Handlers(HashMap<&'static str, Handler>);

impl<T: ServerTool> Register<T, place::Server> for Handlers {
    fn register(&mut self) {
        self.0.insert(T::spec().name, |session, args| {
            Box::pin(async { args::parse::<T>(args)?.run(session).await })
        });
    }
}

godot_mcp_protocol::handled_elsewhere!(Handlers: Project, Editor, Scene, Game, Live);
