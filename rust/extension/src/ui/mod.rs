//! The toolbar light and the dock.
