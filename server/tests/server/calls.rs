//! Calls on their way to the editor and back: shape, order, cancellation, size and loss.

use std::time::Duration;

use godot_mcp_protocol::{Code, Object, json, limits};
use godot_mcp_server::link::{Endpoint, Link, Target};

use crate::support::{Home, TOKEN, assert_says, body, failure};

#[test]
fn results_images_and_failures_pass_through() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let mut connection = editor.serves(&mut client);

    let id = client.begin("take_screenshot", json!({}));
    let call = connection.next()["id"].take();
    let raw = r#"{"z":1.10,"a":123456789012345678901234567890}"#;
    let images = r#"[{"mime_type":"image/png","data":"AAAA"}]"#;
    connection
        .send(format!(r#"{{"type":"tool_result","id":{call},"result":{raw},"images":{images}}}"#));
    let content = json!([
        {"type": "text", "text": raw},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    ]);
    assert_eq!(client.result(id), json!({"content": content, "isError": false}));

    let id = client.begin("save_scene", json!({}));
    let call = connection.next()["id"].take();
    let error = json!({"code": "compile_error", "message": "m", "hint": "h", "line": 3});
    connection.send(json!({"type": "tool_result", "id": call, "error": "m h", "failure": error}));
    assert_eq!(failure(&client.result(id)), error);
}

#[test]
fn pings_are_answered_and_noise_is_not() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let mut connection = editor.serves(&mut client);
    for message in ["{", r#"{"type":"new"}"#, r#"{"type":"tool_result","id":"x","result":{}}"#] {
        connection.send(message);
    }
    connection.send(json!({"type": "ping"}));
    assert_eq!(connection.next(), json!({"type": "pong"}));
}

#[test]
fn pipelined_calls_keep_their_order_and_replies_overlap() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let mut begin = |n: usize| match n % 3 {
        0 => client.begin("read_file", json!({"path": n.to_string()})),
        _ => client.begin("save_scene", json!({"scene": n.to_string()})),
    };
    let mut ids: Vec<u64> = (0..500).map(&mut begin).collect();
    let mut connection = editor.accept();
    ids.extend((500..1000).map(begin));

    let calls: Vec<_> = ids.iter().map(|_| connection.next()).collect();
    for (n, call) in calls.iter().enumerate().rev() {
        assert_eq!(call["args"][if n % 3 == 0 { "path" } else { "scene" }], n.to_string());
        connection.reply(call, json!({"n": n}));
        assert_eq!(body(&client.result(ids[n]))["n"], n);
    }
}

#[test]
fn cancellation_is_forwarded_and_a_call_not_yet_sent_never_is() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let dropped = client.begin("undo", json!({}));
    client.notify("notifications/cancelled", json!({"requestId": dropped}));
    let kept = client.begin("redo", json!({}));
    client.request("ping", json!({}));

    let mut connection = editor.accept();
    let call = connection.next();
    assert_eq!(call["tool"], "redo");
    client.notify("notifications/cancelled", json!({"requestId": kept}));
    assert_eq!(connection.next(), json!({"type": "cancel", "id": call["id"]}));
}

/// On the link itself, since the shortest limit that the binary sets is 45 seconds.
#[tokio::test]
async fn a_call_that_times_out_is_cancelled() {
    let home = Home::new();
    let editor = home.editor("game");
    let pinned = Some(Endpoint { port: editor.instance.port, token: TOKEN.into() });
    let host = "127.0.0.1".into();
    let link = Link::new(Target { host, pinned, project: None, working_directory: None });
    link.introduce(|| "tester".into());
    let heard = tokio::task::spawn_blocking(move || {
        let mut connection = editor.accept();
        connection.answer(json!({}));
        (connection.next(), connection.next())
    });
    link.call("undo", Object::new(), Duration::MAX, None).await.unwrap();
    let error = link.call("redo", Object::new(), Duration::from_secs(1), None).await.unwrap_err();
    assert_eq!(error.code, Code::Timeout);
    assert_says(error, &["did not finish within 1 "]);
    let (call, cancel) = heard.await.unwrap();
    assert_eq!(cancel, json!({"type": "cancel", "id": call["id"]}));
}

#[test]
fn megabytes_pass_and_a_call_over_the_limit_is_refused() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let file = |bytes| json!({"path": "a.txt", "content": "a".repeat(bytes)});
    let error = failure(&client.call("write_file", file(limits::REQUEST_BYTES)));
    assert_eq!(error["code"], "too_large");
    assert!(!editor.was_dialled());

    let (sent, returned) = (file(limits::REQUEST_BYTES - 200), file(limits::REQUEST_BYTES + 200));
    client.begin("write_file", sent.clone());
    let mut connection = editor.accept();
    assert!(connection.answer(json!({}))["args"] == sent);
    let id = client.begin("read_file", json!({"path": "a.txt", "end_line": 1}));
    connection.answer(returned.clone());
    assert!(body(&client.result(id)) == returned);
}

#[test]
fn a_lost_connection_fails_its_calls_and_the_next_call_finds_the_new_editor() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let ids = [client.begin("undo", json!({})), client.begin("read_file", json!({"path": "a"}))];
    let mut connection = editor.accept();
    let _ = (connection.next(), connection.next());
    drop(connection);
    editor.quit(&home);
    for id in ids {
        let error = failure(&client.result(id));
        assert_eq!(error["code"], "disconnected");
        assert_says(&error["message"], &["disconnected", "outcome is unknown"]);
    }
    client.refusal();

    let mut restarted = home.editor("game");
    restarted.instance.token = "0123".into();
    restarted.publish(&home, |_| {});
    restarted.serves(&mut client);
    assert!(!client.finish().contains(TOKEN));
}
