//! The tool that compares a node with expectations.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Json;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Expectation {
    pub property: String,
    pub expected: Json,
}

tools! {
    "testing";

    /// Compare a node's properties in the game, or with no game in the editor. A mismatch gives
    /// passed false. Of a vector given in part, only that part is compared.
    #[tool("assert_node_state", "Assert Node State", Live, Reads)]
    pub struct AssertNodeState {
        pub node_path: String,
        #[serde(default)]
        pub assertions: Vec<Expectation>,
        pub property: Option<String>,
        #[serde(default, deserialize_with = "crate::fields::even_null")]
        pub expected: Option<Json>,
    }
}
