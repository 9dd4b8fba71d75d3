//! Profiles, finding tools, short replies, skills, prompts, resources and notes, with no editor.

mod find;
mod more;
mod notes;
mod profiles;
mod resources;
mod skills;

use std::path::PathBuf;

use godot_mcp_protocol::{Json, json};

use crate::support::{Client, Home, body, failure};

/// A client whose server works on a project in `home`, and that project's folder.
fn in_project(home: &Home, variables: &[(&str, &str)]) -> (Client, PathBuf) {
    let project = home.project("jeu é");
    let mut server = home.server();
    server.arg("--project").arg(&project).envs(variables.iter().copied());
    (Client::start(&mut server), project)
}

fn column(list: &Json, key: &str) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

impl Client {
    #[track_caller]
    fn succeeds(&mut self, tool: &str, args: Json) -> Json {
        body(&self.call(tool, args))
    }

    #[track_caller]
    fn fails(&mut self, tool: &str, args: Json) -> Json {
        failure(&self.call(tool, args))
    }

    /// The JSON-RPC error that a request gets.
    #[track_caller]
    fn rejects(&mut self, method: &str, params: Json) -> Json {
        let request = json!({"jsonrpc": "2.0", "id": "r", "method": method, "params": params});
        self.write(format!("{request}\n"));
        let mut response = self.response("r");
        assert!(response["error"].is_object(), "{response}");
        response["error"].take()
    }
}
