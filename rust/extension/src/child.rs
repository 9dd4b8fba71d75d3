//! A child process that nobody blocks on, and that dies when its call does.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use crate::dispatch::until_or;

const LINE_BYTES: u64 = 2_000;

pub struct Child<T: Send + 'static> {
    /// With something to drop only once the process has gone, such as the folder that it writes to.
    running: Option<(process::Child, T)>,
    lines: Receiver<String>,
}

impl<T: Send + 'static> Child<T> {
    pub fn spawn(mut command: Command, workplace: T) -> io::Result<Self> {
        let (output, sink) = io::pipe()?;
        let process =
            command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink).spawn()?;
        let (sender, lines) = mpsc::sync_channel(10_000);
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            let next_line = || {
                let mut line = Vec::new();
                output.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).ok()?;
                (!line.is_empty()).then(|| without_colours(&String::from_utf8_lossy(&line)))
            };
            std::iter::from_fn(next_line).try_for_each(|line| sender.send(line))
        });
        Ok(Self { running: Some((process, workplace)), lines })
    }

    /// Hands `hear` what the process has printed, ten times a second, until it ends.
    pub async fn finish(&mut self, mut hear: impl FnMut(Vec<String>)) -> io::Result<ExitStatus> {
        let (process, _) = self.running.as_mut().expect("taken only on drop");
        // A daemon that it started may hold the pipe open for good.
        let mut rounds_after_exit = 0..10;
        loop {
            let status = process.try_wait()?;
            let mut lines: Vec<String> = self.lines.try_iter().take(10_000).collect();
            let last = self.lines.try_recv().map(|line| lines.push(line));
            hear(lines);
            if let Some(status) = status
                && (last == Err(TryRecvError::Disconnected) || rounds_after_exit.next().is_none())
            {
                return Ok(status);
            }
            until_or(Instant::now() + Duration::from_millis(100), || false).await;
        }
    }
}

impl<T: Send + 'static> Drop for Child<T> {
    fn drop(&mut self) {
        let Some((mut process, workplace)) = self.running.take() else { return };
        if !matches!(process.try_wait(), Ok(Some(_))) {
            let _ = process.kill();
            std::thread::spawn(move || (process.wait(), drop(workplace)).0);
        }
    }
}

fn without_colours(line: &str) -> String {
    let mut parts = line.trim_end().split('\u{1b}');
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|part| Some(part.split_once('m')?.1))).collect()
}

/// The last lines of an output, within a size that suits a reply.
#[derive(Default)]
pub struct Tail {
    lines: VecDeque<String>,
    bytes: usize,
}

impl Tail {
    pub fn push(&mut self, line: String) {
        const MOST_BYTES: usize = 4_000;
        self.bytes += line.len();
        self.lines.push_back(line);
        while self.bytes > MOST_BYTES {
            self.bytes -= self.lines.pop_front().map_or(0, |line| line.len());
        }
    }

    pub fn text(self) -> String {
        Vec::from(self.lines).join("\n")
    }
}
