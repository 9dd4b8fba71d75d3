//! The server goes when its client does, also in the middle of a call (fault H7).

use std::io::Write;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use godot_mcp_protocol::json;

use crate::support::{Client, Home, PATIENCE};

fn exit_of(server: &mut Child) -> ExitStatus {
    let start = Instant::now();
    while server.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(10));
    }
    server.kill().ok();
    assert!(start.elapsed() < PATIENCE, "the server stayed");
    server.wait().unwrap()
}

/// Runs `end` while the editor sits on a call whose time limit is far beyond our patience.
fn exit_in_mid_call(end: impl FnOnce(&mut Child)) -> ExitStatus {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    client.begin("execute_script", json!({"code": "pass", "timeout": 600}));
    let mut connection = editor.accept();
    assert_eq!(connection.next()["tool"], "execute_script");
    end(&mut client.server);
    exit_of(&mut client.server)
}

#[test]
fn on_the_end_of_input() {
    let home = Home::new();
    assert_eq!(Client::spawn(&mut home.server()).finish(), "");
    assert_eq!(home.client().finish(), "");
    assert!(exit_in_mid_call(|server| drop(server.stdin.take())).success());
}

#[test]
fn on_a_broken_output_while_input_stays_open() {
    let home = Home::new();
    let mut server = home.server();
    let server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = server.spawn().unwrap();
    drop((server.stdout.take(), server.stderr.take()));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let list =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}});
    // Asks again and again, since a process that another test is starting may hold the pipe briefly.
    let mut input = server.stdin.take().unwrap();
    std::thread::spawn(move || {
        while writeln!(input, "{list}").is_ok() {
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    assert!(exit_of(&mut server).success());
}

#[cfg(unix)]
#[test]
fn on_a_signal() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};
    let exit = exit_in_mid_call(|it| kill_process(Pid::from_child(it), Signal::TERM).unwrap());
    assert_eq!(exit.signal(), Some(Signal::TERM.as_raw()));
}
