//! Hears the engine's messages through the addon's `Logger`, and keeps this process's log.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use godot::classes::{GDScript, Logger, Os};
use godot::prelude::*;
use godot_mcp_protocol::catalog::editor::LogSource;
use godot_mcp_protocol::limits::LOG_MESSAGE_BYTES;
use godot_mcp_protocol::log::{Entry, Frame, Kind, Log, Record};

thread_local! {
    /// The innermost [`capture`] in progress.
    static CAPTURED: RefCell<Option<Vec<Entry>>> = const { RefCell::new(None) };
    static TAPS: RefCell<Vec<Weak<RefCell<Vec<Entry>>>>> = const { RefCell::new(Vec::new()) };
    static SINK: RefCell<Option<Sink>> = const { RefCell::new(None) };
}

pub const STACK_OVERFLOW: &str = "Stack overflow. Check for endless recursion.";

type Sink = Box<dyn Fn(Entry)>;

/// Shared with the bridge, which adds the games' messages.
pub fn log() -> MutexGuard<'static, Log> {
    static LOG: LazyLock<Mutex<Log>> = LazyLock::new(Mutex::default);
    godot_mcp_project::lock(&LOG)
}

/// Errors and warnings that `source` raised after `cursor`.
pub fn problems_since(cursor: u64, source: LogSource) -> Vec<Record> {
    log().problems_since(cursor).filter(|record| record.source == source).cloned().collect()
}

/// Runs `work`, and gives the errors and warnings that it raises instead of logging them.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Entry>) {
    struct Restore(Option<Vec<Entry>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CAPTURED.set(self.0.take());
        }
    }
    let _outer = Restore(CAPTURED.replace(Some(Vec::new())));
    let result = work();
    (result, CAPTURED.take().unwrap_or_default())
}

/// Hands a message to the [`capture`] in progress, or else to the listener's sink.
pub fn report(entry: Entry) {
    if !entry.is_print() && CAPTURED.with_borrow(Option::is_some) {
        CAPTURED.with_borrow_mut(|captured| captured.get_or_insert_default().push(entry));
    } else {
        TAPS.with_borrow_mut(|taps| {
            taps.retain(|tap| tap.upgrade().inspect(|heard| Tap::hear(heard, &entry)).is_some())
        });
        SINK.with_borrow(|sink| sink.as_ref().map(|sink| sink(entry)));
    }
}

/// Gets a copy of each message that is logged while it lives.
pub struct Tap(Rc<RefCell<Vec<Entry>>>);

impl Tap {
    pub fn new() -> Self {
        let heard = Rc::default();
        TAPS.with_borrow_mut(|taps| taps.push(Rc::downgrade(&heard)));
        Self(heard)
    }

    fn hear(heard: &RefCell<Vec<Entry>>, entry: &Entry) {
        // A loop that prints must not fill the memory, nor hide the error that ends it.
        const MOST: usize = 100_000;
        if heard.borrow().len() < MOST || entry.kind == Kind::Script {
            heard.borrow_mut().push(entry.clone());
        }
    }

    pub fn take(&self) -> Vec<Entry> {
        self.0.take()
    }
}

/// The first error among `entries`, as the end of a sentence.
pub fn reason(entries: &[Entry]) -> String {
    let error = entries.iter().find(|entry| entry.kind != Kind::Warning);
    error
        .map_or("the engine gave no reason", |error| error.message.trim_end_matches('.'))
        .to_owned()
}

/// Passes each message to a sink for as long as it lives.
pub struct Listener {
    logger: Gd<Logger>,
    has_waiting: StringName,
    flushed: Cell<Instant>,
}

impl Listener {
    pub fn new(trace_prints: bool, sink: impl Fn(Entry) + 'static) -> Self {
        SINK.set(Some(Box::new(sink)));
        let mut script = load::<GDScript>(&crate::engine::addon_file("logger.gd"));
        let mut logger: Gd<Logger> = script.instantiate(&[]).to();
        let deliver = |arguments: &[&Variant]| {
            for message in arguments[0].to::<AnyArray>().iter_shared() {
                let entry = parse(&message.to());
                // A headless editor prints its progress bars, in colour.
                if !(entry.is_print()
                    && entry.stack.is_empty()
                    && entry.message.contains("\u{1b}[1m")
                    && crate::engine::is_editor())
                {
                    report(entry);
                }
            }
        };
        logger.set("sink", &Callable::from_fn("godot_mcp_log", deliver).to_variant());
        logger.set("trace_prints", &trace_prints.to_variant());
        Os::singleton().add_logger(&logger);
        Self { logger, has_waiting: "has_waiting".into(), flushed: Cell::new(Instant::now()) }
    }

    /// Even asking the script is too dear for every idle frame.
    pub fn is_due_for_flush(&self, interval: Duration) -> bool {
        self.flushed.get().elapsed() > interval
    }

    /// Takes in what other threads have logged.
    pub fn flush(&self) {
        self.flushed.set(Instant::now());
        if self.logger.get(&self.has_waiting).booleanize() {
            self.logger.clone().call("flush", &[]);
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        Os::singleton().remove_logger(&self.logger);
    }
}

fn parse(message: &AnyArray) -> Entry {
    let line = |value: Variant| value.to::<i64>().max(0) as usize;
    let frame = |frame: Variant| {
        let frame: AnyArray = frame.to();
        Frame {
            file: frame.at(0).to_string(),
            line: line(frame.at(1)),
            function: frame.at(2).to_string(),
        }
    };
    let frames = message.at(4).to::<AnyArray>();
    let stack: Vec<Frame> =
        frames.iter_shared().map(frame).filter(|frame| !frame.is_in_addon()).collect();

    let kind = serde_json::from_value(message.at(0).to_string().into()).unwrap_or(Kind::Error);
    let mut text = message.at(1).to_string();
    text.truncate(text.strip_suffix('\n').unwrap_or(&text).floor_char_boundary(LOG_MESSAGE_BYTES));
    // The engine's own message about it is lost, as the logger is a script with no stack left.
    if text.starts_with("Stack underflow!") {
        let message = STACK_OVERFLOW.to_owned();
        return Entry { kind: Kind::Script, message, file: String::new(), line: 0, stack };
    }
    let (mut file, mut line) = (message.at(2).to_string(), line(message.at(3)));
    // The script that called into the engine matters more than the engine's own source line.
    if let Some(caller) = stack.first().filter(|_| !matches!(kind, Kind::Script | Kind::Shader)) {
        (file, line) = (caller.file.clone(), caller.line);
    }
    Entry { kind, message: text, file, line, stack }
}
