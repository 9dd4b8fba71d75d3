//! MCP resources with no editor. The end-to-end tests read the scene and the log.

use godot_mcp_protocol::json;

use super::{column, in_project};
use crate::support::{Home, assert_says, write};

#[test]
fn the_conventions_are_a_resource_and_each_failure_says_why() {
    let home = Home::new();
    let (mut client, project) = in_project(&home, &[]);
    let uris = column(&client.request("resources/list", json!({}))["resources"], "uri");
    assert_eq!(uris, ["godot://conventions", "godot://scene", "godot://log"]);
    for (uri, cause) in [
        (&*uris[0], "no GODOT_MCP.md"),
        (&uris[1], "not connected"),
        ("godot://logs", "'godot://log'"),
    ] {
        assert_says(client.rejects("resources/read", json!({"uri": uri})), &[cause]);
    }
    write(&project.join("GODOT_MCP.md"), "Tabs.\r\n");
    let read = client.request("resources/read", json!({"uri": uris[0]}));
    assert_eq!(
        read["contents"],
        json!([{"uri": uris[0], "mimeType": "text/markdown", "text": "Tabs.\n"}])
    );
}

#[test]
fn a_hidden_category_hides_its_resource() {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[("GODOT_MCP_CATEGORIES", "scene")]);
    assert_eq!(
        column(&client.request("resources/list", json!({}))["resources"], "uri"),
        ["godot://scene"]
    );
    assert_says(client.rejects("resources/read", json!({"uri": "godot://log"})), &["no resource"]);
}
