//! Who may connect to the editor, and how clients come and go.

use std::net::TcpStream;

use godot_mcp_e2e::Client;
use godot_mcp_e2e::process::PATIENCE;
use godot_mcp_protocol::discovery::{DEFAULT_HOST, url};
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message};

use crate::support::*;

tests! {
    shared: clients_are_independent, a_wrong_token_is_closed, a_browser_is_refused,
        a_pinned_port_needs_its_token, a_cancelled_call_never_runs,
        the_server_exits_when_its_client_goes;
}

fn clients_are_independent(t: &Stage) {
    let other = t.another("second");
    other.scene("Other", "~/other.tscn");
    for name in ["A", "B"] {
        t.add(name, "Timer");
        other.add(name, "Label");
    }
    assert_holds(&t.ok("get_status", json!({}))["clients"], "second");
    other.ok("save_scene", json!({}));
    other.client.close().unwrap();
    t.add("C", "Timer");
    assert_eq!(t.saved().matches("type=\"Timer\"").count(), 3);
    assert_eq!(t.read("~/other.tscn").matches("type=\"Label\"").count(), 2);
}

/// The first message from this test's own editor, or the HTTP status that refused the upgrade.
fn dial(t: &Stage, token: Option<&str>, origin: Option<&str>) -> Result<Message, u16> {
    let instance = t.editor.sandbox().instances().remove(0);
    let address = url(DEFAULT_HOST, instance.port, token.unwrap_or(&instance.token));
    let mut request = address.into_client_request().unwrap();
    if let Some(origin) = origin {
        request.headers_mut().insert("Origin", origin.parse().unwrap());
    }
    let stream = TcpStream::connect((DEFAULT_HOST, instance.port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    match tungstenite::client(request, stream) {
        Ok((mut socket, _)) => Ok(socket.read().unwrap()),
        Err(HandshakeError::Failure(tungstenite::Error::Http(reply))) => Err(reply.status().into()),
        Err(other) => panic!("{other}"),
    }
}

fn a_wrong_token_is_closed(t: &Stage) {
    assert_holds(dial(t, None, None).unwrap(), "\"type\":\"ready\"");
    for token in ["", "wrong", &"0".repeat(64)] {
        match dial(t, Some(token), None) {
            Ok(Message::Close(Some(frame))) => assert_eq!(u16::from(frame.code), 4001),
            other => panic!("{token:?} gave {other:?}"),
        }
    }
}

fn a_browser_is_refused(t: &Stage) {
    for origin in ["https://example.com", "http://127.0.0.1", "null"] {
        assert_eq!(dial(t, None, Some(origin)), Err(403), "{origin}");
    }
}

fn a_pinned_port_needs_its_token(t: &Stage) {
    let instance = t.editor.sandbox().instances().remove(0);
    let pinned = |token: &str| {
        let mut server = t.editor.sandbox().server();
        server.env("GODOT_MCP_PORT", instance.port.to_string()).env("GODOT_MCP_TOKEN", token);
        Client::start(server, "pinned").unwrap()
    };
    pinned(&instance.token).ok("get_editor_version", json!({}));
    let error = pinned("wrong").err("get_editor_version", json!({}), "no_editor");
    assert_holds(error.to_string().to_lowercase(), "token");
}

fn a_cancelled_call_never_runs(t: &Stage) {
    let other = t.another("busy");
    let long = block_the_editor(&other);
    let call = t.client.send("add_node", json!({"parent_path": ".", "node_type": "Timer"}));
    // The bridge answers these itself, which shows that it has had the call, and then the cancel.
    t.ok("get_status", json!({}));
    t.client.cancel(call);
    t.ok("get_status", json!({}));
    t.write_outside("~/go", "");
    other.client.receive(long).unwrap();
    t.add("Later", "Node");
    assert_eq!(t.children("."), json!(["Later"]));
}

fn the_server_exits_when_its_client_goes(t: &Stage) {
    let leaver = t.another("leaver");
    begin_long_call(&leaver);
    assert!(leaver.client.close().unwrap().success());
    t.add("A", "Node");
    assert_holds(t.saved(), "name=\"A\"");
}
