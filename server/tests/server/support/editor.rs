//! The editor's end of the bridge, which a test works by hand.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};

use godot_mcp_protocol::discovery::{FORMAT, Instance};
use godot_mcp_protocol::wire::CLOSE_BAD_TOKEN;
use godot_mcp_protocol::{Json, VERSION, json};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{self, WebSocket};

use super::{Client, Home, PATIENCE, body};

pub const TOKEN: &str = "5ec2e75ec2e75ec2e7";

pub struct Editor {
    listener: TcpListener,
    pub instance: Instance,
}

pub struct Connection {
    socket: WebSocket<TcpStream>,
    /// The request line of the upgrade.
    pub request: String,
}

impl Editor {
    pub fn listen(host: &str, project: &Path) -> Self {
        let listener = TcpListener::bind((host, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let instance = Instance {
            format: FORMAT,
            port: listener.local_addr().unwrap().port(),
            token: TOKEN.into(),
            project_path: format!("{}/", project.display()).replace('\\', "/"),
            project_name: project.file_name().unwrap().to_string_lossy().into(),
            pid: Some(std::process::id()),
            plugin_version: VERSION.into(),
            ..Instance::default()
        };
        Self { listener, instance }
    }

    fn file(&self, home: &Home) -> std::path::PathBuf {
        home.path.join(format!(".godot-mcp/instances/{}.json", self.instance.id()))
    }

    pub fn publish(&self, home: &Home, change: impl FnOnce(&mut Instance)) {
        let mut instance = self.instance.clone();
        change(&mut instance);
        super::write(&self.file(home), serde_json::to_vec(&instance).unwrap());
    }

    pub fn quit(self, home: &Home) {
        std::fs::remove_file(self.file(home)).unwrap();
    }

    pub fn was_dialled(&self) -> bool {
        self.listener.accept().is_ok()
    }

    /// Takes the next socket as far as the upgrade.
    pub fn upgrade(&self) -> Connection {
        let start = Instant::now();
        let stream = loop {
            match self.listener.accept() {
                Ok((stream, _)) => break stream,
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
            assert!(start.elapsed() < PATIENCE, "nobody dialled");
        };
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut head = [0; 128];
        let length = stream.peek(&mut head).unwrap();
        let request = String::from_utf8_lossy(&head[..length]).lines().next().unwrap().to_owned();
        Connection { socket: tungstenite::accept(stream).unwrap(), request }
    }

    pub fn accept(&self) -> Connection {
        self.accept_from("tester")
    }

    pub fn accept_from(&self, client: &str) -> Connection {
        let mut connection = self.upgrade();
        assert_eq!(connection.request, format!("GET /{} HTTP/1.1", self.instance.token));
        connection.greet(&self.instance.plugin_version, client);
        connection
    }

    /// Checks that the next call of `client` lands here.
    pub fn serves(&self, client: &mut Client) -> Connection {
        let id = client.begin("save_scene", json!({}));
        let mut connection = self.accept();
        connection.answer(json!({"port": self.instance.port}));
        assert_eq!(body(&client.result(id))["port"], self.instance.port);
        connection
    }
}

impl Connection {
    fn greet(&mut self, plugin_version: &str, client: &str) {
        self.send(json!({
            "type": "ready", "godot_version": "4.6", "plugin_version": plugin_version, "plugin_id": "x",
        }));
        assert_eq!(self.next(), json!({"type": "hello", "client": client}));
        assert!(Path::new(self.next()["executable"].as_str().unwrap()).is_file());
    }

    pub fn refuse_token(&mut self) {
        let close = CloseFrame { code: CLOSE_BAD_TOKEN.into(), reason: "".into() };
        self.socket.close(Some(close)).unwrap();
    }

    pub fn send(&mut self, message: impl ToString) {
        self.socket.send(message.to_string().into()).unwrap();
    }

    pub fn next(&mut self) -> Json {
        serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap()
    }

    pub fn reply(&mut self, call: &Json, result: Json) {
        self.send(json!({"type": "tool_result", "id": call["id"], "result": result}));
    }

    /// Replies to the next call, and gives that call.
    pub fn answer(&mut self, result: Json) -> Json {
        let call = self.next();
        assert_eq!(call["type"], "tool_call");
        self.reply(&call, result);
        call
    }

    /// Returns once the server has noticed, and has dropped its end.
    pub fn hang_up(mut self) {
        self.socket.close(None).unwrap();
        while self.socket.read().is_ok() {}
    }
}
