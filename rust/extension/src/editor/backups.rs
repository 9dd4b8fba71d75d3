//! Backs up files before tools replace them, and scenes whose tool edits are not saved yet.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use godot_mcp_project::backups::{Backups, Header, Reason};
use godot_mcp_project::{ResPath, disk};
use godot_mcp_protocol::discovery::{self, Instance};
use godot_mcp_protocol::{Error, Result};

use super::{Scene, index, resources, tabs};
use crate::engine::{self, project};

/// How long tools must have been quiet before unsaved scenes are copied.
const QUIET: Duration = Duration::from_millis(300);
/// How long steady editing can put that off.
const LATEST: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Drafts {
    /// Scenes edited since their last copy, with the first and the last time that happened.
    edited: HashMap<String, (Instant, Instant)>,
    /// Each scene's copy from this run of the editor.
    copies: HashMap<String, u64>,
    /// What the last copy took. Large scenes are copied less often, to keep the editor smooth.
    cost: Duration,
}

thread_local! {
    static STORE: RefCell<Option<Backups>> = const { RefCell::new(None) };
    static DRAFTS: RefCell<Drafts> = RefCell::default();
}

pub fn with_store<T>(work: impl FnOnce(&mut Backups) -> io::Result<T>) -> io::Result<T> {
    STORE.with_borrow_mut(|store| match store {
        Some(store) => work(store),
        None => {
            let id = Instance { project_path: engine::project_path(), ..Instance::default() }.id();
            work(store.insert(Backups::open(discovery::own_folder("backups")?.join(id))?))
        }
    })
}

/// Call before replacing or deleting `contents`. If it fails, the file must stay.
pub fn keep(path: &str, reason: Reason, contents: &[u8]) -> io::Result<u64> {
    with_store(|store| store.keep(path, reason, contents)).map_err(|cause| {
        io::Error::other(format!("its backup in ~/.godot-mcp/backups failed: {cause}"))
    })
}

/// Backs up a file that is about to be overwritten, if there is one.
pub fn keep_file(path: &ResPath) -> Result<()> {
    let kept = disk::read(path.absolute())
        .and_then(|old| old.map(|old| keep(path.as_str(), Reason::Overwritten, &old)).transpose());
    kept.map(drop).map_err(|cause| {
        Error::io(format!("replace {path}"), cause).hint("Check permissions and free space.")
    })
}

pub fn note_edited(scene: &str) {
    let now = Instant::now();
    DRAFTS.with_borrow_mut(|drafts| {
        drafts.edited.entry(scene.to_owned()).or_insert((now, now)).1 = now
    });
}

/// The file has it all now.
pub fn note_saved(scene: &str) {
    let copy = DRAFTS.with_borrow_mut(|drafts| {
        drafts.edited.remove(scene);
        drafts.copies.remove(scene)
    });
    forget(copy);
}

fn forget(copy: Option<u64>) {
    STORE.with_borrow_mut(|store| store.as_mut().zip(copy).map(|(store, id)| store.remove(id)));
}

/// Copies the scenes whose turn has come. Call between calls.
pub fn copy_unsaved_scenes() {
    let due: Vec<String> = DRAFTS.with_borrow_mut(|drafts| {
        let cost = drafts.cost;
        let is_due = |_: &String, (first, last): &mut (Instant, Instant)| {
            last.elapsed() > QUIET + 10 * cost || first.elapsed() > LATEST + 100 * cost
        };
        drafts.edited.extract_if(is_due).map(|(scene, _)| scene).collect()
    });
    for path in due.iter().filter(|path| !path.is_empty()) {
        let Some(scene) = tabs::find(path) else { continue };
        let began = Instant::now();
        let copy = tabs::is_unsaved(path).then(|| keep_unsaved(&scene).ok()).flatten();
        let older = DRAFTS.with_borrow_mut(|drafts| {
            drafts.cost = began.elapsed();
            copy.and_then(|id| drafts.copies.insert(path.clone(), id))
        });
        forget(older);
    }
}

/// Backs up a scene as it is in the editor.
fn keep_unsaved(scene: &Scene) -> Result<u64> {
    let text = scene.as_text()?.into();
    index::note_written_out(scene, &text);
    keep(&scene.path, Reason::Unsaved, text.as_bytes())
        .map_err(|cause| Error::io(format!("back up {}", scene.name()), cause))
}

/// Backs up the edits of a tab that is about to be discarded. They count as dropped, not as lost.
pub fn keep_discarded(scene: &Scene, text: &str) -> Result<()> {
    keep(&scene.path, Reason::Deleted, text.as_bytes())
        .map_err(|cause| Error::io(format!("back up {}", scene.name()), cause))?;
    note_saved(&scene.path);
    Ok(())
}

/// As [`keep_discarded`], for the edits to a loaded resource, if it has any.
pub fn keep_discarded_resource(path: &ResPath) -> Result<()> {
    if !resources::differs_from_file(path) {
        return Ok(());
    }
    let kept = resources::unsaved_contents(path)
        .and_then(|contents| keep(path.as_str(), Reason::Deleted, &contents));
    kept.map(drop).map_err(|cause| Error::io(format!("back up {path}"), cause))
}

/// Copies of unsaved scenes from earlier runs of the editor, newer than those scenes' files.
pub fn recoverable() -> Vec<(u64, Header)> {
    thread_local!(static EARLIER: Vec<(u64, Header)> = earlier_copies());
    let is_lost = |(id, header): &&(u64, Header)| {
        let written =
            project().resolve(&header.path).ok().and_then(|path| disk::Stamp::of(path.absolute()));
        written
            .is_some_and(|file| file.modified < std::time::UNIX_EPOCH + Duration::from_micros(*id))
    };
    EARLIER.with(|copies| copies.iter().filter(is_lost).cloned().collect())
}

/// Reads every backup's header.
fn earlier_copies() -> Vec<(u64, Header)> {
    let is_earlier = |(id, header): &(u64, Header)| {
        header.reason == Reason::Unsaved
            && DRAFTS.with_borrow(|drafts| drafts.copies.get(&header.path) != Some(id))
    };
    with_store(|store| Ok(store.list().filter(is_earlier).collect())).unwrap_or_default()
}
