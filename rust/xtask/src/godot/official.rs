//! The Godot project's own build, downloaded and checked against its published SHA-512.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, io};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::host;

const TAG: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";

/// Marks the one failure after which another source may be tried.
#[derive(Debug)]
pub struct Unreachable;

impl fmt::Display for Unreachable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "The official download of Godot {TAG} cannot be reached")
    }
}

pub struct Release {
    url: String,
    archive: String,
    /// Appears whole or not at all.
    folder: PathBuf,
    /// Relative to `folder`.
    editor: String,
}

impl Release {
    /// `GODOT_MIRROR` names another site that has the same folders.
    pub fn for_this_machine(cache: &Path) -> Result<Self> {
        let site = env::var("GODOT_MIRROR").unwrap_or_else(|_| RELEASES.to_owned());
        Self::new(&site, cache, (OS, ARCH))
    }

    fn new(site: &str, cache: &Path, machine: (&str, &str)) -> Result<Self> {
        let platform = match machine {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64.exe",
            ("windows", "aarch64") => "windows_arm64.exe",
            ("macos", _) => "macos.universal",
            (os, arch) => bail!("No download of Godot is known for {os} on {arch}."),
        };
        let name = format!("Godot_v{TAG}_{platform}");
        Ok(Self {
            url: format!("{}/{TAG}", site.trim_end_matches('/')),
            archive: format!("{name}.zip"),
            folder: cache.join("godot-mcp").join(format!("godot-{TAG}")),
            editor: if machine.0 == "macos" {
                "Godot.app/Contents/MacOS/Godot".into()
            } else {
                name
            },
        })
    }

    pub fn cached(&self) -> Option<PathBuf> {
        Some(self.folder.join(&self.editor)).filter(|editor| editor.is_file())
    }

    pub fn download(&self) -> Result<PathBuf> {
        let parent = self.folder.parent().expect("the folder lies in the cache");
        fs::create_dir_all(parent)?;
        let scratch = tempfile::tempdir_in(parent)?;
        let [sums, archive, unpacked] =
            [SUMS, &self.archive, "unpacked"].map(|name| scratch.path().join(name));

        host::read(self.curl(SUMS, &sums)?.args(["--silent", "--max-time", "15"]))
            .context(Unreachable)?;
        eprintln!("Downloading {}/{}", self.url, self.archive);
        host::run(self.curl(&self.archive, &archive)?.args(["--progress-bar", "--retry", "2"]))?;
        self.verify(&archive, &fs::read_to_string(sums)?)?;

        zip::ZipArchive::new(File::open(archive)?)?.extract(&unpacked)?;
        ensure!(unpacked.join(&self.editor).is_file(), "{} lacks {}.", self.archive, self.editor);
        let moved = fs::rename(unpacked, &self.folder);
        // Failing to move is fine if another run has just done it.
        self.cached().with_context(|| format!("Cannot fill {}: {moved:?}", self.folder.display()))
    }

    /// curl comes with Windows and macOS, knows the user's proxy, and costs no build time.
    fn curl(&self, name: &str, destination: &Path) -> Result<Command> {
        let mut curl = Command::new(host::require("curl", &["curl", "ca-certificates"])?);
        curl.args(["--fail", "--location", "--show-error", "--connect-timeout", "5"]);
        curl.args(["--speed-time", "30", "--output"]).arg(destination);
        curl.arg(format!("{}/{name}", self.url));
        Ok(curl)
    }

    fn verify(&self, archive: &Path, sums: &str) -> Result<()> {
        let name = &self.archive;
        let (expected, _) = sums
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, listed)| listed.trim_matches([' ', '*']) == name)
            .with_context(|| format!("{SUMS} has no checksum for {name}."))?;
        let mut hasher = Sha512::new();
        io::copy(&mut File::open(archive)?, &mut hasher)?;
        let is_intact = hex::encode(hasher.finalize()).eq_ignore_ascii_case(expected);
        ensure!(is_intact, "{name} does not match its checksum, and was thrown away.");
        Ok(())
    }
}

/// This machine's export template, if the editor's template manager has installed it.
pub fn installed_template(version: &str, kind: &str) -> Option<PathBuf> {
    // The folder is named by the numbers and the status: 4.6.3.stable.
    let parts: Vec<&str> = version.split('.').collect();
    let status = parts.iter().position(|part| part.parse::<u32>().is_err())?;
    let arch = if ARCH == "aarch64" { "arm64" } else { ARCH };
    let (godot, file) = match OS {
        "windows" => ("Godot", format!("windows_{kind}_{arch}.exe")),
        "macos" => ("Godot", "macos.zip".to_owned()),
        _ => ("godot", format!("linux_{kind}.{arch}")),
    };
    let folder = dirs::data_dir()?.join(godot).join("export_templates");
    Some(folder.join(parts[..=status].join(".")).join(file)).filter(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor, Write};
    use std::net::TcpListener;

    use super::*;

    const LINUX: (&str, &str) = ("linux", "x86_64");
    const LINUX_EDITOR: &str = "Godot_v4.6.3-stable_linux.x86_64";

    fn zipped(path: &str) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(path, options).unwrap();
        zip.write_all(b"the editor").unwrap();
        zip.finish().unwrap().into_inner()
    }

    fn sums(name: &str, bytes: &[u8]) -> (String, Vec<u8>) {
        let text = format!("00  {name}.sig\n{}  {name}\n", hex::encode(Sha512::digest(bytes)));
        (SUMS.to_owned(), text.into_bytes())
    }

    /// Stands in for the release site, on loopback.
    fn site(files: Vec<(String, Vec<u8>)>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let is_asked = |name| head[0].starts_with(&format!("GET /{TAG}/{name} "));
                let (status, body) = match files.iter().find(|(name, _)| is_asked(name)) {
                    Some((_, body)) => (200, body.as_slice()),
                    None => (404, [].as_slice()),
                };
                write!(stream, "HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len())
                    .and_then(|()| stream.write_all(body))
                    .unwrap();
            }
        });
        url
    }

    /// Why downloading from a site with these files fails. Nothing may be left behind.
    fn refusal(files: Vec<(String, Vec<u8>)>) -> anyhow::Error {
        let cache = tempfile::tempdir().unwrap();
        let error =
            Release::new(&site(files), cache.path(), LINUX).unwrap().download().unwrap_err();
        assert_eq!(fs::read_dir(cache.path().join("godot-mcp")).unwrap().count(), 0);
        error
    }

    #[test]
    fn each_platform_is_downloaded_and_unpacked() {
        for (machine, platform, editor) in [
            (LINUX, "linux.x86_64", LINUX_EDITOR),
            (("windows", "x86_64"), "win64.exe", "Godot_v4.6.3-stable_win64.exe"),
            (("macos", "aarch64"), "macos.universal", "Godot.app/Contents/MacOS/Godot"),
        ] {
            let (name, bytes) = (format!("Godot_v4.6.3-stable_{platform}.zip"), zipped(editor));
            let site = site(vec![sums(&name, &bytes), (name, bytes)]);
            let cache = tempfile::Builder::new().prefix("my caché ").tempdir().unwrap();
            let release = Release::new(&site, cache.path(), machine).unwrap();
            assert_eq!(release.cached(), None);

            let found = release.download().unwrap();
            assert_eq!(fs::read(&found).unwrap(), b"the editor");
            assert!(cfg!(windows) || which::which(&found).is_ok(), "it must be executable");
            assert_eq!(release.cached(), Some(found));
        }
    }

    #[test]
    fn a_wrong_or_missing_checksum_is_fatal() {
        let (name, bytes) = (format!("{LINUX_EDITOR}.zip"), zipped(LINUX_EDITOR));
        for (sums, complaint) in [
            (sums(&name, b"other bytes"), "does not match its checksum"),
            (sums("other.zip", &bytes), "has no checksum"),
        ] {
            let error = refusal(vec![sums, (name.clone(), bytes.clone())]);
            assert!(error.to_string().contains(complaint), "{error}");
            assert!(!error.is::<Unreachable>());
        }
    }

    #[test]
    fn a_site_that_gives_nothing_lets_another_source_be_tried() {
        assert!(refusal(Vec::new()).is::<Unreachable>());
    }
}
