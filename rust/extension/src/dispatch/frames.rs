//! Lets a handler wait for the engine. Calls are served between frames, many to a frame, so
//! whatever the engine defers has to be awaited.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, Instant};

use godot_mcp_protocol::{Code, Error, Result};

thread_local! {
    static FRAME: Cell<u64> = const { Cell::new(0) };
    static WANTED_BY: Cell<Option<Instant>> = const { Cell::new(None) };
    static SPENT: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn advance() {
    FRAME.set(FRAME.get() + 1);
    WANTED_BY.set(None);
    drop_spent();
}

/// Keeps something of many small parts until the next frame, so that no reply waits for its freeing.
pub fn drop_later(spent: impl Any) {
    const MOST_KEPT: usize = 4;
    if SPENT.with_borrow(Vec::len) < MOST_KEPT {
        SPENT.with_borrow_mut(|kept| kept.push(Box::new(spent)));
    }
}

pub(super) fn drop_spent() {
    SPENT.take();
}

pub fn frame_number() -> u64 {
    FRAME.get()
}

/// When a waiting call needs the next frame to begin.
pub(super) fn wanted_by() -> Option<Instant> {
    WANTED_BY.get()
}

pub(super) fn want_by(time: Instant) {
    WANTED_BY.set(Some(WANTED_BY.get().map_or(time, |earlier| earlier.min(time))));
}

/// For waits of unknown length, which should neither spin nor cost an idle frame's 100 ms.
pub(super) fn want_soon() {
    want_by(Instant::now() + Duration::from_millis(4));
}

/// Lets the engine run one frame, at once.
pub async fn next_frame() {
    let frame = FRAME.get();
    want_by(Instant::now());
    until(|| FRAME.get() > frame).await;
}

/// Keeps frames coming until the engine has made `condition` true.
pub async fn frames_until(mut condition: impl FnMut() -> bool) {
    until(|| {
        condition() || {
            want_soon();
            false
        }
    })
    .await;
}

/// As [`until`], giving up at `deadline`.
pub async fn until_or(deadline: Instant, mut condition: impl FnMut() -> bool) {
    until(|| {
        condition() || Instant::now() >= deadline || {
            want_by(deadline);
            false
        }
    })
    .await;
}

/// Checks `condition` after every frame and every event from the bridge.
pub async fn until(mut condition: impl FnMut() -> bool) {
    poll_fn(|_| if condition() { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// Runs `work`, which must not touch Godot, while the editor goes on.
pub async fn off_main_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let (sender, result) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(work()));
    let failed = |_| {
        Error::new(Code::Internal, "Godot MCP failed on a worker thread.")
            .hint("This is a bug; please report it.")
    };
    result.await.map_err(failed)
}
