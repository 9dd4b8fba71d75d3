//! The commands for scripts and shells.
