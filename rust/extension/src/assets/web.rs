//! The product's only way out to the network: the engine's client, polled between frames.

use std::time::{Duration, Instant};

use godot::classes::HttpClient;
use godot::classes::http_client::{Method, Status};
use godot::prelude::*;
use godot_mcp_project::address::Url;
use godot_mcp_protocol::{Code, Error, Json, Result, VERSION};

use super::too_large;
use crate::dispatch::frames_until;

const ORIGINS_VARIABLE: &str = "GODOT_MCP_ASSET_ORIGINS";
const ORIGINS: &str = "https://api.polyhaven.com,https://dl.polyhaven.org,https://ambientcg.com,\
    https://acg-download.struffelproductions.com,https://kenney.nl,https://opengameart.org";
const REDIRECTS: usize = 5;
const SILENCE: Duration = Duration::from_secs(30);
const LISTING_BYTES: usize = 32 << 20;

/// An address at an origin that the user allows.
pub struct Address(Url);

impl Address {
    pub fn allowed(url: &str) -> Result<Self> {
        let origins = std::env::var(ORIGINS_VARIABLE).unwrap_or_else(|_| ORIGINS.into());
        Url::parse(url).filter(|url| url.is_among(&origins)).map(Self).ok_or_else(|| {
            Error::new(Code::InvalidPath, format!("'{url:.200}' is not at an allowed origin."))
                .hint(format!("Allowed: {origins}. The user can download it, or set {ORIGINS_VARIABLE} for the editor."))
        })
    }

    /// The end of the path, or of a query such as `?file=a.zip`.
    pub fn file_name(&self) -> String {
        let mut names = self.0.file_names();
        let chosen = names.iter().position(|name| super::check_kind(name).is_ok());
        std::mem::take(&mut names[chosen.unwrap_or(0)])
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::io(format!("fetch {}{:.200}", self.0.host, self.0.target), cause)
            .hint("Check the address and the connection.")
    }

    /// Waits for as long as `client` is in one of the `busy` states.
    async fn wait(&self, client: &mut Gd<HttpClient>, busy: &[Status]) -> Result<()> {
        let deadline = Instant::now() + SILENCE;
        frames_until(|| {
            client.poll();
            !busy.contains(&client.get_status()) || Instant::now() > deadline
        })
        .await;
        match client.get_status() {
            Status::CONNECTED | Status::BODY => Ok(()),
            _ if client.has_response() => Ok(()),
            status => Err(self.failed(format!("the connection stopped at {status:?}"))),
        }
    }

    /// Sends the request, and returns once the reply's headers are in.
    async fn open(&self) -> Result<Gd<HttpClient>> {
        let mut client = HttpClient::new_gd();
        client.set_read_chunk_size(1 << 20);
        client.connect_to_host_ex(&self.0.host).port(self.0.port.into()).done();
        self.wait(&mut client, &[Status::RESOLVING, Status::CONNECTING]).await?;
        let agent = GString::from(&format!("User-Agent: godot-mcp/{VERSION}"));
        client.request(Method::GET, &self.0.target, &[agent].into());
        self.wait(&mut client, &[Status::REQUESTING]).await.map(|()| client)
    }

    async fn body(&self, mut client: Gd<HttpClient>, most: usize) -> Result<Vec<u8>> {
        let stated = usize::try_from(client.get_response_body_length()).ok();
        if stated.is_some_and(|stated| stated > most) {
            return Err(too_large());
        }
        let (mut bytes, mut last_heard) = (Vec::new(), Instant::now());
        frames_until(|| {
            // A few chunks a frame, so that a fast line neither waits for frames nor holds them up.
            for _ in 0..16 {
                let chunk = (client.get_status() == Status::BODY)
                    .then(|| client.read_response_body_chunk());
                let Some(chunk) = chunk.filter(|chunk| !chunk.is_empty()) else { break };
                bytes.extend_from_slice(chunk.as_slice());
                last_heard = Instant::now();
            }
            client.get_status() != Status::BODY
                || bytes.len() > most
                || last_heard.elapsed() > SILENCE
        })
        .await;
        let has_ended = matches!(client.get_status(), Status::CONNECTED | Status::DISCONNECTED);
        match bytes.len() {
            size if size > most => Err(too_large()),
            size if stated.map_or(has_ended, |stated| stated == size) => Ok(bytes),
            size => Err(self.failed(format!("it broke off after {size} bytes"))),
        }
    }
}

/// At most `most` bytes. Each redirect must be to an allowed origin as well.
pub async fn get(url: &str, most: usize) -> Result<Vec<u8>> {
    let mut address = Address::allowed(url)?;
    for _ in 0..=REDIRECTS {
        let client = address.open().await?;
        let header = |line: &GString| {
            let line = line.to_string();
            let (name, value) = line.split_once(':')?;
            name.eq_ignore_ascii_case("location").then(|| value.trim().to_owned())
        };
        address = match (
            client.get_response_code(),
            client.get_response_headers().as_slice().iter().find_map(header),
        ) {
            (200, _) => return address.body(client, most).await,
            (300..400, Some(target)) if target.starts_with('/') && !target.starts_with("//") => {
                Address(Url { target, ..address.0 })
            }
            (300..400, Some(url)) => {
                Address::allowed(&url).map_err(|error| error.within("A redirect"))?
            }
            (code, _) => return Err(address.failed(format!("the server answered {code}"))),
        };
    }
    Err(address.failed("it redirects too often"))
}

pub async fn get_json(url: &str) -> Result<Json> {
    serde_json::from_slice(&get(url, LISTING_BYTES).await?)
        .map_err(|cause| Error::io(format!("understand {url:.200}"), cause))
}
