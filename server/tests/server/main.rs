//! The real server binary, with a mock editor on loopback and a home folder of its own.

mod calls;
mod clients;
mod command_line;
mod guidance;

mod discovery;
mod environment;
mod exit;
mod protocol;
mod semantic;
mod setup;
mod status;
mod support;
