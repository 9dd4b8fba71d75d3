//! A virtual X display for one windowed editor.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::Process;

pub struct Display {
    pub name: String,
    _server: Process,
}

impl Display {
    pub fn start() -> Result<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process::spawn(&mut command).context("A window needs Xvfb")?;
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().expect("piped")).read_line(&mut number)?;
        ensure!(!number.is_empty(), "Xvfb exited before it opened a display.");
        Ok(Self { name: format!(":{}", number.trim()), _server: server })
    }
}
