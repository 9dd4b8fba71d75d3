@tool
extends Logger
## Collects the engine's messages. They come from any thread, and the library may be called on the
## main thread alone, so the others' wait here.

## Takes a list of [level, text, file, line, frames], where a frame is [file, line, function].
var sink: Callable
## Whether prints carry their stack, which is too slow for a game that prints every frame.
var trace_prints: bool = false
## Spares the library a call of [method flush] that would find nothing.
var has_waiting: bool = false

var _waiting: Array[Array] = []
var _mutex: Mutex = Mutex.new()


func _log_message(message: String, error: bool) -> void:
	var traces: Array[ScriptBacktrace] = []
	if trace_prints:
		traces = Engine.capture_script_backtraces()
	_add(["stderr" if error else "stdout", message, "", 0, _frames(traces)])


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	traces: Array[ScriptBacktrace],
) -> void:
	var level: String = ["error", "warning", "script", "shader"][error_type]
	_add([level, code if rationale.is_empty() else rationale, file, line, _frames(traces)])


func flush() -> void:
	_mutex.lock()
	var messages: Array[Array] = _waiting
	_waiting = []
	has_waiting = false
	_mutex.unlock()
	if not messages.is_empty():
		sink.call(messages)


func _add(message: Array) -> void:
	_mutex.lock()
	_waiting.append(message)
	has_waiting = true
	_mutex.unlock()
	# At once, since a game may hang or crash before its next frame.
	if OS.get_thread_caller_id() == OS.get_main_thread_id():
		flush()


func _frames(traces: Array[ScriptBacktrace]) -> Array[Array]:
	var frames: Array[Array] = []
	for trace: ScriptBacktrace in traces:
		for i: int in mini(trace.get_frame_count(), 64):
			frames.append([trace.get_frame_file(i), trace.get_frame_line(i), trace.get_frame_function(i)])
	return frames
