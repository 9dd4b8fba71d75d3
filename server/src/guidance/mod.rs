//! What guides an assistant: finding tools, skills and the owner's notes.
