//! Adds a working part of a game from a template.
