//! A child process whose output is kept within bounds, and which dies when it is dropped.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::lock;

/// How often to look whether a child has ended.
pub const POLL: Duration = Duration::from_millis(10);
const LINE_BYTES: u64 = 8_000;
const KEPT_BYTES: usize = 1 << 20;

pub struct Child {
    process: process::Child,
    unread: Arc<Mutex<Tail<KEPT_BYTES>>>,
    /// Disconnects when the output ends.
    reader: Receiver<()>,
}

impl Child {
    /// Takes the command whole, since it would otherwise hold the pipe open.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (output, sink) = io::pipe()?;
        let process =
            command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink).spawn()?;
        let (reading, reader) = mpsc::channel();
        let child = Self { process, unread: Arc::default(), reader };
        let unread = child.unread.clone();
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
            {
                lock(&unread).push(without_colours(&String::from_utf8_lossy(&line)));
                line.clear();
            }
            drop(reading);
        });
        Ok(child)
    }

    /// `None` while it runs.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    /// Blocks until it ends, or until `go_on` fails.
    pub fn wait<E>(&mut self, go_on: impl Fn() -> Result<(), E>) -> Result<ExitStatus, E> {
        loop {
            if let Some(status) = self.status() {
                return Ok(status);
            }
            go_on()?;
            std::thread::sleep(POLL);
        }
    }

    /// Whether its output has ended. A program that it started may hold the pipe open for good.
    pub fn is_silent(&self) -> bool {
        self.reader.try_recv() == Err(TryRecvError::Disconnected)
    }

    /// What it has printed since this was last asked.
    pub fn new_lines(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.unread)).lines.into()
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
    }

    /// Ends the process, and gives the last of what it printed.
    pub fn output(&mut self) -> String {
        self.kill();
        let _ = self.reader.recv_timeout(Duration::from_secs(2));
        self.new_lines().join("\n")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.process.wait();
    }
}

fn without_colours(line: &str) -> String {
    let mut parts = line.trim_end().split('\u{1b}');
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|part| Some(part.split_once('m')?.1))).collect()
}

/// The last lines of an output, within a number of bytes.
#[derive(Default)]
pub struct Tail<const BYTES: usize> {
    lines: VecDeque<String>,
    bytes: usize,
}

impl<const BYTES: usize> Tail<BYTES> {
    pub fn push(&mut self, mut line: String) {
        line.truncate(line.floor_char_boundary(BYTES / 2));
        self.bytes += line.len() + 1;
        self.lines.push_back(line);
        while self.bytes > BYTES {
            self.bytes -= self.lines.pop_front().map_or(0, |line| line.len() + 1);
        }
    }

    pub fn text(self) -> String {
        Vec::from(self.lines).join("\n")
    }
}
