//! A stand-in on loopback for the two asset libraries, and the files that it serves.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::support::{Json, SHEET, json};

pub const TRIANGLE: &str = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"uri":"data/tri.bin","byteLength":36}],
"bufferViews":[{"buffer":0,"byteLength":36}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[1,1,0]}]}"#;

pub fn corners() -> Vec<u8> {
    [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].into_iter().flat_map(f32::to_le_bytes).collect()
}

pub fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(SHEET.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A server on loopback that notes what it is asked for.
pub struct StandIn {
    pub origin: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    /// `elsewhere` is where its `/away.svg` redirects to.
    pub fn start(elsewhere: String) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let this =
            Self { origin: format!("http://{}", listener.local_addr()?), asked: Arc::default() };
        let (origin, asked) = (this.origin.clone(), this.asked.clone());
        std::thread::spawn(move || {
            let mut stalled: Vec<TcpStream> = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let head: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let target =
                    head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
                asked.lock().unwrap().push(target.into());
                match target {
                    "/stall.svg" => stalled.push(stream),
                    _ => drop(stream.write_all(&answer(target, &origin, &elsewhere))),
                }
            }
        });
        Ok(this)
    }

    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

fn answer(target: &str, origin: &str, elsewhere: &str) -> Vec<u8> {
    let head = |status: &str, header: String| {
        format!("HTTP/1.1 {status}\r\n{header}\r\nConnection: close\r\n\r\n").into_bytes()
    };
    let moved = |to: String| head("302 Found", format!("Location: {to}\r\nContent-Length: 0"));
    let file = |path: &str| json!({"url": format!("{origin}/dl/{path}"), "size": 1, "md5": ""});
    let text = |json: Json| json.to_string().into_bytes();
    let body = match target.split('?').next().unwrap_or_default() {
        "/assets" => text(json!({
            "mossy_rock": {"name": "Mossy Rock", "type": 2, "tags": ["stone"], "categories": ["nature"], "download_count": 1},
            "chair": {"name": "Chair", "type": 2, "tags": ["wood"], "categories": [], "download_count": 5},
            "boulder": {"name": "Boulder", "type": 2, "tags": ["rock", "stone"], "categories": [], "download_count": 9},
        })),
        "/info/boulder" => {
            text(json!({"name": "Boulder", "type": 2, "authors": {"A. Mason": "All"}}))
        }
        "/files/boulder" => {
            let mut model = file("boulder_1k.gltf");
            model["include"] = json!({"data/tri.bin": file("tri.bin")});
            text(json!({"gltf": {"1k": {"gltf": model}}}))
        }
        "/v2/full_json" => {
            let download = |size: &str| json!({"attribute": size, "downloadLink": format!("{origin}/get?file=Rock1_{size}.zip")});
            let folders = json!({"default": {"downloadFiletypeCategories": {"zip": {"downloads": (["1K-PNG", "2K-JPG", "1K-JPG"].map(download))}}}});
            text(
                json!({"foundAssets": [{"assetId": "Rock1", "displayName": "Rock 1", "tags": ["rock"], "downloadFolders": folders}]}),
            )
        }
        "/get" => return moved(format!("{origin}/dl/rock.zip")),
        "/dl/rock.zip" => zip_of(&["Rock1_Color.svg", "Rock1_Normal.svg", "Rock1.usdc"]),
        "/dl/boulder_1k.gltf" => TRIANGLE.into(),
        "/dl/tri.bin" => corners(),
        "/near.svg" => return moved("/dl/a%20b.svg".into()),
        "/dl/a%20b.svg" => SHEET.into(),
        "/away.svg" => return moved(format!("{elsewhere}/dl/a%20b.svg")),
        "/loop.svg" => return moved("/loop.svg".into()),
        "/huge.svg" => return head("200 OK", "Content-Length: 999999999".into()),
        "/cut.svg" => {
            return [head("200 OK", "Content-Length: 9999".into()), SHEET.into()].concat();
        }
        _ => return head("404 Not Found", "Content-Length: 0".into()),
    };
    [head("200 OK", format!("Content-Length: {}", body.len())), body].concat()
}
