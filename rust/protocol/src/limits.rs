//! Every stated limit. `docs/configuration.md` lists them for users.

use std::time::Duration;

/// The largest call that the server takes.
pub const REQUEST_BYTES: usize = 16 * 1024 * 1024;
/// The largest WebSocket message either way. Leaves room for escaping and for images.
pub const MESSAGE_BYTES: usize = 64 * 1024 * 1024;
/// What a reply's bulk is cut to when the caller names no limit of its own.
pub const DEFAULT_REPLY_BYTES: usize = 28_000;
/// What the server cuts any reply to, unless the caller names a limit of its own.
pub const REPLY_BYTES: usize = 30_000;
/// The cut replies whose rest `read_more` still has.
pub const KEPT_REPLIES: usize = 8;
pub const SKILL_FILE_BYTES: u64 = 256 * 1024;
pub const NOTE_BYTES: usize = 2_000;
pub const DEFAULT_MAX_RESULTS: usize = 500;
/// The largest file that is read or searched as text.
pub const TEXT_FILE_BYTES: u64 = 32 * 1024 * 1024;
/// How deep a value may nest.
pub const VALUE_DEPTH: usize = 48;
pub const PATCH_EDITS: usize = 500;
pub const QUERY_BYTES: usize = 2_000;
pub const FILL_CELLS: usize = 1 << 20;
/// The cells that one reply shows as a text map.
pub const MAP_CELLS: usize = 128 * 128;
pub const ATLAS_TILES: i64 = 128 * 128;
/// What one import may hold, unpacked.
pub const ASSET_BYTES: usize = 512 << 20;
pub const ASSET_FILES: usize = 5_000;
pub const BATCH_CALLS: usize = 20_000;
/// Calls that one client may have waiting.
pub const QUEUED_CALLS: usize = 4_096;
pub const CLIENTS: usize = 128;
/// Messages that the log keeps. Errors and warnings have a share of their own.
pub const LOG_ENTRIES: usize = 5_000;
pub const LOG_MESSAGE_BYTES: usize = 8_000;
pub const HANDSHAKE: Duration = Duration::from_secs(10);
/// What one project's backups may take up before the oldest go.
pub const BACKUP_BYTES: u64 = 512 * 1024 * 1024;
pub const BACKUP_FILES: usize = 20_000;
/// How long `get_status` waits for the main thread before the bridge says what holds it up.
pub const STATUS_WAIT: Duration = Duration::from_secs(1);
/// Added to a tool's time limit for the wait behind other calls.
pub const QUEUE_WAIT: Duration = Duration::from_secs(30);
/// Physics ticks in one step of a game.
pub const STEP_FRAMES: u64 = 100_000;
pub const STEP_WATCHES: usize = 32;
/// Input events in one step or replay.
pub const INPUT_EVENTS: usize = 200_000;
