//! What the light and the dock say about the bridge.

use std::time::Duration;

use crate::bridge::Client;
use crate::bridge::journal::{Journal, journal};
use crate::bridge::switches::{PAUSE, READ_ONLY};

/// Quicker calls would only make the light flicker.
const BUSY_AFTER: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Off,
    Listening,
    Connected,
    Busy,
}

/// A switch that is holding calls back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Restriction {
    pub text: &'static str,
    pub icon: &'static str,
}

#[derive(Clone, PartialEq, Eq)]
pub struct State {
    pub phase: Phase,
    address: String,
    pub clients: Vec<String>,
    pub problem: Option<String>,
    pub restriction: Option<Restriction>,
}

impl State {
    pub fn now(address: Option<String>, problem: Option<String>) -> Self {
        let clients: Vec<String> = Client::connected().iter().map(|it| it.name().into()).collect();
        let wait = journal().as_ref().map(Journal::longest_wait).unwrap_or_default();
        let phase = match address {
            None => Phase::Off,
            _ if clients.is_empty() => Phase::Listening,
            _ if wait > BUSY_AFTER => Phase::Busy,
            _ => Phase::Connected,
        };
        let switches = [
            (&PAUSE, Restriction { text: "Paused", icon: "Pause" }),
            (&READ_ONLY, Restriction { text: "Read-only", icon: "Lock" }),
        ];
        let restriction = switches.into_iter().find(|(switch, _)| switch.is_on()).map(|it| it.1);
        Self { phase, address: address.unwrap_or_default(), clients, problem, restriction }
    }

    pub fn headline(&self) -> String {
        match self.phase {
            Phase::Off => "Off".into(),
            Phase::Listening => format!("Listening on {}", self.address),
            Phase::Connected => "Connected".into(),
            Phase::Busy => "Busy".into(),
        }
    }
}
