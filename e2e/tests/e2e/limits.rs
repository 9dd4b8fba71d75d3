//! The stated limits, and an editor under pressure.

use std::io::Read;
use std::net::TcpStream;

use godot_mcp_e2e::process::PATIENCE;
use godot_mcp_protocol::discovery::{DEFAULT_HOST, url};
use godot_mcp_protocol::limits::{BATCH_CALLS, CLIENTS, QUEUED_CALLS, VALUE_DEPTH};
use tungstenite::Message;

use crate::support::*;

tests! {
    shared: long_batches_and_deep_values_are_refused, a_flood_starves_no_client_and_no_frame,
        calls_wait_for_an_import;
    own: connections_and_queues_are_bounded, a_timed_out_call_never_runs_and_a_slow_one_succeeds;
}

fn long_batches_and_deep_values_are_refused(t: &Stage) {
    let calls = vec![json!({"tool": "get_editor_version"}); BATCH_CALLS + 1];
    assert_holds(t.err("batch", json!({"calls": calls}), "too_large"), "Split it");
    let deep = (0..=VALUE_DEPTH + 1).fold(json!(1), |inner, _| json!([inner]));
    let args = json!({"node_path": ".", "property": "metadata/deep", "value": deep});
    assert_holds(t.refused("set_node_property", args, "too_large"), "levels deep");
}

/// Each write to `slow` takes 20 ms until `quick` has been set, and notes its frame.
const SLOW: &str = "\
@tool
extends Node2D
var frames := {}
@export var quick := false
@export var slow := 0:
\tset(value):
\t\tslow = value
\t\tif not quick:
\t\t\tOS.delay_msec(20)
\t\t\tframes[Engine.get_process_frames()] = frames.get(Engine.get_process_frames(), 0) + 1
";

fn a_flood_starves_no_client_and_no_frame(t: &Stage) {
    const FLOOD: u64 = 500;
    t.script(".", "~/slow.gd", SLOW);
    let other = t.another("patient");
    other.open("~/main.tscn");
    let write = |value| json!({"node_path": ".", "property": "slow", "value": value});
    let sent: Vec<_> = (1..=FLOOD).map(|n| t.client.send("set_node_property", write(n))).collect();
    t.wait_until("the flood", || other.get(".", "slow").as_u64() > Some(10));
    other.set(".", "quick", json!(true));
    // On a slow machine the last of them may wait too long to run.
    sent.into_iter().for_each(|call| drop(t.client.receive(call)));
    let by_frame: Vec<u64> =
        serde_json::from_value(t.user("return user.node('.').frames.values()")).unwrap();
    assert!(by_frame.iter().sum::<u64>() < FLOOD, "the other client waited for the whole flood");
    // An unfocused editor's frame has 100 ms to spare.
    assert!(by_frame.iter().all(|calls| *calls <= 8), "{by_frame:?}");
}

/// The first of the images holds the import up until the file `~/go` exists.
fn calls_wait_for_an_import(t: &Stage) {
    const IMPORTER: &str = "\
@tool
extends EditorImportPlugin
func _get_importer_name(): return 'held'
func _get_visible_name(): return 'Held'
func _get_recognized_extensions(): return ['held']
func _get_save_extension(): return 'res'
func _get_resource_type(): return 'Resource'
func _get_import_options(_path, _preset): return []
func _import(_source, to, _options, _variants, _made):
\tFileAccess.open('~/begun', FileAccess.WRITE).close()
\twhile not FileAccess.file_exists('~/go'): OS.delay_msec(5)
\treturn ResourceSaver.save(Resource.new(), to + '.res')
";
    t.file("~/importer.gd", IMPORTER);
    t.user("user.set_meta('importer', load('~/importer.gd').new())\nuser.add_import_plugin(user.get_meta('importer'))\nawait user.frames(5)");
    t.ok("get_editor_version", json!({}));
    t.write_outside("~/art/0.held", "");
    (1..60).for_each(|n| t.write_outside(&format!("~/art/{n}.svg"), SHEET));
    t.user("user.get_tree().create_timer(0.1).timeout.connect(EditorInterface.get_resource_filesystem().scan)");
    t.wait_until("the import", || t.exists("~/begun"));
    let write = |n| t.args(json!({"path": format!("~/art/new_{n}.svg"), "content": SHEET}));
    let sent: Vec<_> = (0..3).map(|n| t.client.send("write_file", write(n))).collect();
    assert_holds(&t.ok("get_status", json!({}))["busy"], "import");
    assert!(!t.exists("~/art/new_0.svg"));
    t.write_outside("~/go", "");
    sent.into_iter().for_each(|call| drop(t.client.receive(call).unwrap()));
    assert_eq!(
        t.user(
            "return ['59', 'new_2'].map(func(it): return load('~/art/%s.svg' % it).get_width())"
        ),
        json!([64, 64])
    );
    t.ok("delete_file", json!({"path": "~/art"}));
    t.user("user.remove_import_plugin(user.get_meta('importer'))\nuser.remove_meta('importer')");
}

fn connections_and_queues_are_bounded(t: &Stage) {
    let instance = t.editor.sandbox().instances().remove(0);
    let connect = || {
        let stream = TcpStream::connect((DEFAULT_HOST, instance.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).map(|()| stream).unwrap()
    };
    let join = || {
        let address = url(DEFAULT_HOST, instance.port, &instance.token);
        let (mut socket, _) = tungstenite::client(address, connect()).ok()?;
        socket.read().ok().map(|first| (socket, first))
    };
    // The stage's own client is the first.
    let mut clients: Vec<_> = (1..CLIENTS).map(|_| join().unwrap()).collect();
    assert!(clients.iter().all(|(_, first)| first.is_text()));
    assert_holds(format!("{:?}", join().unwrap().1), "too many clients");

    let long = block_the_editor(t);
    let (mut socket, _) = clients.swap_remove(0);
    for id in 0..=QUEUED_CALLS {
        let call = json!({"type": "tool_call", "id": id.to_string(), "tool": "get_editor_version"});
        socket.send(Message::text(call.to_string())).unwrap();
    }
    socket.send(Message::text(r#"{"type":"ping"}"#)).unwrap();
    assert_holds(socket.read().unwrap(), "pong");
    t.write_outside("~/go", "");
    t.client.receive(long).unwrap();
    assert_holds(socket.read().unwrap(), "calls of yours are waiting already");
    drop((clients, socket));

    let mut silent: Vec<_> = (0..CLIENTS).map(|_| connect()).collect();
    assert!(join().is_none(), "one more than may wait for a token");
    t.add("Meanwhile", "Node");
    assert_eq!(silent[0].read(&mut [0]).unwrap(), 0, "the handshake's time runs out");
    drop(silent);
    t.wait_until("room for a client", || join().is_some_and(|(_, first)| first.is_text()));
}

/// The first script holds the main thread for longer than either call is allowed.
fn a_timed_out_call_never_runs_and_a_slow_one_succeeds(t: &Stage) {
    let slow = "@tool\nstatic func _static_init():\n\tFileAccess.open('~/begun', FileAccess.WRITE).close()\n\
                \twhile not FileAccess.file_exists('~/go'): OS.delay_msec(5)\n";
    let other = t.another("other");
    other.open("~/main.tscn");
    let first = t
        .client
        .send("create_script", t.args(json!({"script_path": "~/slow.gd", "content": slow})));
    t.wait_until("the call to begin", || t.exists("~/begun"));
    let error = other.err("create_script", json!({"script_path": "~/late.gd"}), "timeout");
    t.write_outside("~/go", "");
    assert_holds(error, "running create_script for 'tester'");
    assert_has(&t.client.receive(first).unwrap().json, json!({"success": true}));
    other.add("Later", "Node");
    assert!(t.exists("~/slow.gd") && !t.exists("~/late.gd"));
}
