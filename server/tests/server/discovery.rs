//! Which editor a server chooses, and what it says when it will not choose.

use godot_mcp_protocol::json;

use crate::support::{Client, Home, SERVER, TOKEN, assert_says, body, failure, write};

#[test]
fn an_editor_that_starts_later_is_found_by_the_next_call() {
    let home = Home::new();
    let mut client = home.client();
    assert_says(client.refusal(), &["No running Godot editor found"]);
    home.editor("game").serves(&mut client);
}

#[test]
fn broken_dead_and_private_files_are_passed_over() {
    let home = Home::new();
    let mut ended =
        home.command(SERVER).arg("--version").stdout(std::process::Stdio::null()).spawn();
    let ended = ended.as_mut().unwrap();
    ended.wait().unwrap();
    let others = ["dead", "portless", "tokenless", "private"].map(|name| home.editor(name));
    others[0].publish(&home, |instance| instance.pid = Some(ended.id()));
    others[1].publish(&home, |instance| instance.port = 0);
    others[2].publish(&home, |instance| instance.token.clear());
    others[3].publish(&home, |instance| instance.private = true);
    write(&home.path.join(".godot-mcp/instances/broken.json"), "{");

    let mut client = home.client();
    assert_says(client.refusal(), &["'private' on port", "GODOT_MCP_TOKEN"]);
    let editor = home.editor("game");
    editor.publish(&home, |instance| instance.pid = None);
    editor.serves(&mut client);
}

#[test]
fn the_only_editor_is_taken_unless_the_working_directory_is_another_project() {
    let home = Home::new();
    let editor = home.editor("game");
    for other in ["game2", "game/nested"] {
        let mut client = Client::start(home.server().current_dir(home.project(other)));
        assert_says(client.refusal(), &["A different project is open", "'game'", "--project"]);
        assert!(!editor.was_dialled());
    }
    write(&home.path.join("notes/a"), "");
    editor.serves(&mut Client::start(home.server().current_dir(home.path.join("notes"))));
}

#[test]
fn among_several_the_working_directory_or_the_flag_chooses() {
    let home = Home::new();
    let [one, two] = ["repo/Mön game", "repo2/game"].map(|name| home.editor(name));
    write(&home.path.join("repo2/game/levels/a"), "");
    let server_in = |folder: &str, flag: &[&str]| {
        Client::start(home.server().current_dir(home.path.join(folder)).args(flag))
    };
    one.serves(&mut server_in("repo", &[]));
    two.serves(&mut server_in("repo2/game/levels", &[]));
    one.serves(&mut server_in("repo2/game", &["--project", "../../repo/Mön game/"]));
    two.serves(&mut server_in("repo2/game", &["--project", "project.godot"]));

    let error = server_in("", &[]).refusal().to_string();
    for editor in [&one, &two] {
        assert_says(&error, &[&editor.instance.project_path, &editor.instance.port.to_string()]);
    }
    assert!(!error.contains(TOKEN));
}

#[cfg(unix)]
#[test]
fn a_project_is_the_same_through_a_link() {
    let home = Home::new();
    let editor = home.editor("game");
    let link = home.path.join("link");
    std::os::unix::fs::symlink(home.path.join("game"), &link).unwrap();
    editor.serves(&mut Client::start(home.server().arg("--project").arg(&link)));
    editor.publish(&home, |instance| instance.project_path = format!("{}/", link.display()));
    editor.serves(&mut Client::start(home.server().args(["--project", "game"])));
}

#[test]
fn a_server_never_moves_to_another_project() {
    let home = Home::new();
    let first = home.editor("first");
    let mut client = home.client();
    first.serves(&mut client).hang_up();
    first.quit(&home);

    let second = home.editor("second");
    assert_says(client.refusal(), &["first", "A different project is open", "'second'"]);
    write(&home.path.join("first/a.txt"), "mine");
    assert_eq!(body(&client.call("read_file", json!({"path": "a.txt"})))["content"], "mine");
    home.editor("first").serves(&mut client);
    assert!(!second.was_dialled());
}

#[test]
fn a_known_project_can_be_read_with_no_editor() {
    let home = Home::new();
    let project = home.project("game");
    write(&project.join("data/a.txt"), "\u{feff}é\r\n");
    let read = json!({"path": "res://data/a.txt"});
    for server in [
        home.server().arg("--project").arg(&project),
        home.server().current_dir(project.join("data")),
    ] {
        let mut client = Client::start(server);
        assert_eq!(body(&client.call("read_file", read.clone()))["content"], "é\n");
        let outside = failure(&client.call("read_file", json!({"path": "../a"})));
        assert_eq!(outside["code"], "invalid_path");
        client.refusal();
    }
    assert_eq!(failure(&home.client().call("read_file", read))["code"], "no_editor");
    let mut client = Client::start(home.server().args(["--project", "."]));
    let error = failure(&client.call("read_file", json!({"path": "game/data/a.txt"})));
    assert_says(error, &["is not a Godot project"]);
}
