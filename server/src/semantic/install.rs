//! `godot-mcp setup --semantic`: fetches the model, which is the only time that a network is used.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::model::{VOCABULARY, WEIGHTS};
use super::{NAME, folder};

/// With their SHA-256. The weights come last, since they mark the model as installed.
const FILES: [(&str, &str); 2] = [
    (VOCABULARY, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"),
    (WEIGHTS, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];

fn has_digest(file: &Path, digest: &str) -> bool {
    fs::read(file).is_ok_and(|bytes| hex::encode(Sha256::digest(bytes)) == digest)
}

/// From the folder `source`, or else from the model's hub.
pub fn install(source: Option<&Path>) -> Result<()> {
    let folder = folder()?;
    fs::create_dir_all(&folder).with_context(|| format!("Could not make {}", folder.display()))?;
    for (name, digest) in FILES {
        if has_digest(&folder.join(name), digest) {
            continue;
        }
        let partial = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        match source.map(|source| source.join(name)) {
            Some(file) => {
                fs::copy(&file, &partial)
                    .with_context(|| format!("Could not copy {}", file.display()))?;
            }
            None => download(name, &partial)?,
        }
        ensure!(
            has_digest(&partial, digest),
            "This {name} is not that of sentence-transformers/{NAME}, so it was not installed."
        );
        partial.persist(folder.join(name))?;
    }
    eprintln!("search_code now uses {NAME}. To stop that, delete {}.", folder.display());
    Ok(())
}

fn download(name: &str, to: &Path) -> Result<()> {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
    let url = format!("{hub}/sentence-transformers/{NAME}/resolve/main/{name}");
    eprintln!("Downloading {url}");
    let cure = format!("Get {VOCABULARY} and {WEIGHTS} another way, and pass --model-folder");
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--progress-bar", "--connect-timeout", "30", "--output"]);
    let status = curl.arg(to).args(["--url", &url]).status();
    ensure!(
        status.with_context(|| format!("Could not run curl. {cure}"))?.success(),
        "Could not download {url}. {cure}."
    );
    Ok(())
}
