//! Starts and ends an editor.
