//! The optional limit on a client's calls per second.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use godot_mcp_project::lock;
use godot_mcp_protocol::{Code, Error, Result};

const VARIABLE: &str = "GODOT_MCP_RATE_LIMIT";

pub struct RateLimit {
    per_second: Option<usize>,
    /// When the calls of the last second were admitted.
    recent: Mutex<VecDeque<Instant>>,
}

impl RateLimit {
    pub fn from_environment(mistakes: &mut Vec<String>) -> Self {
        let text = std::env::var(VARIABLE).unwrap_or_default();
        let parsed = text.trim().parse().ok();
        if parsed.is_none() && !text.trim().is_empty() {
            mistakes.push(format!(
                "{VARIABLE}: '{text}' is ignored. Give the calls a second as a whole number."
            ));
        }
        Self { per_second: parsed.filter(|limit| *limit > 0), recent: Mutex::default() }
    }

    pub fn admit(&self) -> Result<()> {
        let Some(limit) = self.per_second else { return Ok(()) };
        let mut recent = lock(&self.recent);
        while recent.pop_front_if(|time| time.elapsed() >= Duration::from_secs(1)).is_some() {}
        if recent.len() >= limit {
            return Err(Error::new(
                Code::TooLarge,
                format!("{VARIABLE} allows {limit} calls a second."),
            )
            .hint("Nothing was done. Wait a second, or put the calls in one batch."));
        }
        recent.push_back(Instant::now());
        Ok(())
    }
}
