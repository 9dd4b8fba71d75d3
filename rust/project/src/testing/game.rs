//! Starts a game with the agent inside, and stands in for the editor that it dials.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use godot_mcp_protocol::limits::HANDSHAKE;
use godot_mcp_protocol::log::Kind;
use godot_mcp_protocol::playtest::{Cause, Failure, JOB, Job, Playtest};
use godot_mcp_protocol::wire::{
    GAME_VARIABLE, GameLaunch, GameNotice, Request, ToolCall, ToolResult, encode,
};
use godot_mcp_protocol::{Error, json};
use serde::de::DeserializeOwned;
use tungstenite::handshake::server::{Callback, ErrorResponse, Request as Upgrade, Response};
use tungstenite::{Message, WebSocket};

use super::Runner;
use super::process::{Limit, Process, crash};
use crate::child::POLL;

/// Starting is not counted against a test's own time.
const LONGEST_START: Duration = Duration::from_secs(120);

pub type Outcome<T> = Result<T, Box<Failure>>;

pub fn invalid(error: Error) -> Box<Failure> {
    Box::new(error.into())
}

pub struct Game<'a> {
    runner: &'a Runner,
    process: Process,
    socket: WebSocket<TcpStream>,
    /// The first error of the present job, which says more than an exit code does.
    error: Option<Failure>,
}

impl<'a> Game<'a> {
    /// In lockstep on a playtest's scene, or else in real time with no scene.
    pub fn start(runner: &'a Runner, playtest: Option<&Playtest>) -> Outcome<Self> {
        let unheard = |cause| invalid(Error::io("listen for the game", cause));
        let boot = runner.boot.as_ref().ok_or_else(|| {
            Failure::new(Cause::Invalid, "The project's main loop is not a GDScript SceneTree.")
        })?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(unheard)?;
        listener.set_nonblocking(true).map_err(unheard)?;
        let secret = format!("/{:032x}", rand::random::<u128>());
        let launch = GameLaunch {
            url: format!("ws://{}{secret}", listener.local_addr().map_err(unheard)?),
            owned: true,
            lockstep: playtest.is_some(),
            seed: playtest.map(|playtest| playtest.seed),
            ..GameLaunch::default()
        };
        let mut process = Process::start(runner, |command, _| {
            command.env(GAME_VARIABLE, encode(&launch)).args(["--script", boot]);
            match playtest {
                Some(Playtest { window: true, .. }) => command.args(["--audio-driver", "Dummy"]),
                _ => command.arg("--headless"),
            };
            if let Some(Playtest { scene, args, .. }) = playtest {
                let ticks = runner.ticks_per_second.to_string();
                command.args(["--fixed-fps", &ticks, "--scene", scene, "--"]);
                command.args(args.iter().map(|argument| argument.replace(' ', "%20")));
            }
            Ok(())
        })
        .map_err(invalid)?;

        let limit = Limit::new(runner, LONGEST_START);
        let socket = loop {
            if let Some(socket) = accept(&listener, &secret) {
                break socket;
            }
            if let Some(status) = process.child.status() {
                let failure = crash(status, &process.child.output());
                return Err(Failure { cause: Cause::Invalid, ..failure }.into());
            }
            limit.check()?;
            std::thread::sleep(POLL);
        };
        Ok(Self { runner, process, socket, error: None })
    }

    /// After a failure the game is of no more use.
    pub fn ask<T: DeserializeOwned>(&mut self, job: &Job, allowed: Duration) -> Outcome<T> {
        let limit = Limit::new(self.runner, allowed);
        let args = json!(job).as_object().cloned().unwrap_or_default();
        let call = Request::ToolCall(ToolCall { id: String::new(), tool: JOB.into(), args });
        // A game that has gone is found out by the reading, with its last words.
        let _ = self.socket.send(Message::text(encode(&call)));
        self.error = None;
        loop {
            limit.check().map_err(|failure| self.explained(*failure))?;
            let text = match self.socket.read() {
                Ok(Message::Text(text)) => text,
                Ok(Message::Close(_)) => return Err(self.ended(&limit)),
                Ok(_) => continue,
                Err(tungstenite::Error::Io(error)) if is_pause(error.kind()) => continue,
                Err(_) => return Err(self.ended(&limit)),
            };
            match serde_json::from_str(&text) {
                Ok(GameNotice::Log(entry)) if matches!(entry.kind, Kind::Error | Kind::Script) => {
                    self.error.get_or_insert_with(|| (&entry).into());
                }
                Ok(_) => {}
                Err(_) => {
                    let unread = |cause| invalid(Error::io("read the game's answer", cause));
                    let result: ToolResult = serde_json::from_str(&text).map_err(unread)?;
                    return match result.outcome() {
                        Ok(output) => serde_json::from_str(output.json.get()).map_err(unread),
                        Err(error) if error.code == godot_mcp_protocol::Code::Disconnected => {
                            Err(self.ended(&limit))
                        }
                        Err(error) => Err(invalid(error)),
                    };
                }
            }
        }
    }

    fn ended(&mut self, limit: &Limit) -> Box<Failure> {
        // The game waits for its end of the connection to close.
        let _ = self.socket.get_ref().shutdown(std::net::Shutdown::Both);
        let failure = match self.process.wait(limit) {
            Ok(status) => crash(status, &self.process.child.output()),
            Err(failure) => *failure,
        };
        self.explained(failure)
    }

    fn explained(&mut self, failure: Failure) -> Box<Failure> {
        Box::new(match self.error.take() {
            Some(Failure { message, file, line, .. }) => {
                let message = format!("{}\nIts first error: {message}", failure.message);
                Failure { message, file, line, ..failure }
            }
            None => failure,
        })
    }
}

fn is_pause(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Lets in only the one who knows this path.
struct Secret<'a>(&'a str);

impl Callback for Secret<'_> {
    fn on_request(self, request: &Upgrade, response: Response) -> Result<Response, ErrorResponse> {
        if request.uri().path() == self.0 {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = tungstenite::http::StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

fn accept(listener: &TcpListener, secret: &str) -> Option<WebSocket<TcpStream>> {
    let (stream, _) = listener.accept().ok()?;
    stream.set_nonblocking(false).ok()?;
    stream.set_nodelay(true).ok()?;
    stream.set_read_timeout(Some(HANDSHAKE)).ok()?;
    stream.set_write_timeout(Some(HANDSHAKE)).ok()?;
    let socket = tungstenite::accept_hdr(stream, Secret(secret)).ok()?;
    socket.get_ref().set_read_timeout(Some(POLL)).ok()?;
    Some(socket)
}
