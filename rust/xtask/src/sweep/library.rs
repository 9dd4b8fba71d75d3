//! A stand-in on loopback for the asset libraries, so that the sweep needs no network.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use anyhow::Result;
use godot_mcp_e2e::{Json, json};

/// About as many as Poly Haven lists of one type.
const ASSETS: u32 = 1_000;

/// Answers every request with one listing until the program ends. Gives its origin.
pub fn serve() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let origin = format!("http://{}", listener.local_addr()?);
    let asset = |n| (format!("rock_{n}"), json!({"name": "Rock", "download_count": n}));
    let body = Json::from_iter((0..ASSETS).map(asset)).to_string();
    let length = body.len();
    let answer =
        format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            // The tool reports an answer that did not arrive.
            let _ = stream.write_all(answer.as_bytes());
        }
    });
    Ok(origin)
}
