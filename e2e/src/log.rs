//! What a process has printed, and which of it is a fault.

use std::cell::{Cell, RefCell};
use std::process::Stdio;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

/// What Godot says, with or without the addon, on a host that has no Vulkan driver, no sound card,
/// or no window manager to embed a game with.
const HOST_NOISE: [&str; 3] =
    ["rendering_context_driver_vulkan.cpp", "audio_driver_alsa.cpp", "XServer error: BadWindow"];

/// A file rather than a pipe, so that all that was printed before a reply can be read after it.
pub struct Log {
    file: NamedTempFile,
    checked_lines: Cell<usize>,
    expected: RefCell<Vec<String>>,
}

impl Log {
    pub fn new() -> Result<Self> {
        let file = tempfile::Builder::new().append(true).tempfile()?;
        Ok(Self { file, checked_lines: Cell::new(0), expected: RefCell::default() })
    }

    pub fn sink(&self) -> Result<Stdio> {
        Ok(self.file.as_file().try_clone()?.into())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.file.path()).unwrap_or_default()).into_owned()
    }

    /// The lines since the last check.
    pub fn unchecked(&self) -> Vec<String> {
        self.text().lines().skip(self.checked_lines.get()).map(str::to_owned).collect()
    }

    pub fn expect(&self, part: &str) {
        self.expected.borrow_mut().push(part.to_owned());
    }

    /// Fails on an unexpected fault since the last check, and forgets what was expected.
    pub fn check(&self) -> Result<()> {
        let lines = self.unchecked();
        self.checked_lines.set(self.checked_lines.get() + lines.len());
        let expected = self.expected.take();
        let is_expected = |line: &str| expected.iter().any(|part| line.contains(part));
        let faults: Vec<String> = (0..lines.len())
            .filter(|at| is_fault(&lines[*at]) && !is_expected(&lines[*at]))
            .map(|at| lines[at..lines.len().min(at + 2)].join("\n"))
            .filter(|fault| !HOST_NOISE.iter().any(|part| fault.contains(part)))
            .take(20)
            .collect();
        ensure!(faults.is_empty(), "Godot reported:\n{}", faults.join("\n"));
        Ok(())
    }
}

fn is_fault(line: &str) -> bool {
    const STARTS: [&str; 4] = ["ERROR:", "SCRIPT ERROR:", "SHADER ERROR:", "USER ERROR:"];
    const PARTS: [&str; 4] = [" leaked", "Leaked instance", "panicked at", "Program crashed"];
    STARTS.iter().any(|start| line.starts_with(start))
        || PARTS.iter().any(|part| line.contains(part))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn only_declared_faults_pass_and_only_once() {
        let log = Log::new().unwrap();
        let print = |line| writeln!(log.file.as_file(), "{line}").unwrap();
        log.expect("planted");
        print("SCRIPT ERROR: planted");
        log.check().unwrap();
        for fault in ["SCRIPT ERROR: planted", "WARNING: ObjectDB instances leaked at exit"] {
            print(fault);
            assert!(log.check().unwrap_err().to_string().contains(fault));
        }
        log.check().unwrap();
    }
}
