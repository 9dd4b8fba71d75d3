//! Many mixed calls from several clients at once.

use godot_mcp_e2e::Client;
use godot_mcp_e2e::usage::usage;

use super::size;
use crate::support::*;

const CLIENTS: usize = 8;
const ROUNDS: usize = 5;
/// Calls that each client sends before it reads a reply.
const PIPELINED: usize = 25;

pub fn eight_clients_lose_no_reply(t: &Stage) {
    let calls = size(4_000, 100_000);
    let clients: Vec<Stage> = (0..CLIENTS).map(|number| t.another(&format!("c{number}"))).collect();
    for number in 0..CLIENTS {
        t.add(&format!("N{number}"), "Node2D");
        t.file(&format!("~/{number}.txt"), &format!("of {number}"));
    }
    let (folder, mut megabytes) = (t.expand("~/"), Vec::new());
    let mut clients: Vec<Client> = clients.into_iter().map(|stage| stage.client).collect();
    let bursts = calls / CLIENTS / ROUNDS / PIPELINED;
    for round in 0..ROUNDS {
        std::thread::scope(|scope| {
            for (number, client) in clients.iter_mut().enumerate() {
                let folder = &folder;
                scope.spawn(move || {
                    (0..bursts)
                        .for_each(|index| burst(client, number, round * bursts + index, folder))
                });
            }
        });
        t.user("user.get_undo_redo().clear_history()\nawait user.frames()");
        megabytes.push(usage(t.editor.pid()).unwrap().resident_megabytes.round());
    }
    println!("{calls} calls. The editor's memory after each fifth: {megabytes:?} MB");
    // The first rounds fill the editor's Output panel, which keeps 10,000 lines. A slice never does.
    let allowed = size(64.0, 8.0);
    assert!(megabytes[ROUNDS - 1] <= megabytes[ROUNDS - 3] + allowed, "{megabytes:?}");
    assert_eq!(t.saved().matches("\nposition = ").count(), CLIENTS);
}

/// Every reply must be the one that this very call, in this order, earns.
fn burst(client: &Client, number: usize, index: usize, folder: &str) {
    let (node, scene) = (format!("N{number}"), format!("{folder}main.tscn"));
    let mut sent = Vec::new();
    for step in 0..PIPELINED / 5 {
        let at = json!({"x": 1 + index * PIPELINED + step, "y": number});
        let missing = format!("Missing{number}x{index}x{step}");
        let calls = [
            (
                "set_node_property",
                json!({"scene": scene, "node_path": node, "property": "position", "value": at}),
                json!({"new_value": at}),
            ),
            (
                "get_node_properties",
                json!({"scene": scene, "node_path": node, "names": ["position"]}),
                json!({"properties": [{"value": at}]}),
            ),
            (
                "read_file",
                json!({"path": format!("{folder}{number}.txt")}),
                json!({"content": format!("of {number}")}),
            ),
            (
                "get_node_parent",
                json!({"scene": scene, "node_path": node}),
                json!({"node_path": node}),
            ),
            (
                "delete_node",
                json!({"scene": scene, "node_path": missing}),
                json!({"message": format!("No node '{missing}' in {scene}.")}),
            ),
        ];
        sent.extend(calls.map(|(tool, args, expected)| (client.send(tool, args), expected)));
    }
    for (call, expected) in sent {
        assert_has(&client.receive(call).map_or_else(|error| error, |reply| reply.json), expected);
    }
}
