extends SceneTree
## Compiles the scripts and shaders that one JSON file lists, and writes the complaints to another.


class Listener extends Logger:
	var heard: Array[Array] = []
	var target: String = ""
	var _mutex: Mutex = Mutex.new()

	func _log_error(
		function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		error_type: int,
		_traces: Array[ScriptBacktrace],
	) -> void:
		if error_type == ERROR_TYPE_SHADER:
			add(file if file.begins_with("res://") else target, line, false, code)
		elif function == "GDScript::reload" and error_type == ERROR_TYPE_SCRIPT:
			add(file, line, false, code)
		elif function == "GDScript::reload" and error_type == ERROR_TYPE_WARNING:
			add(file, line, true, "%s (%s)" % [rationale, code])

	func add(file: String, line: int, is_warning: bool, message: String) -> void:
		_mutex.lock()
		heard.append([file, line, is_warning, message])
		_mutex.unlock()


## The engine declares the autoloads' names, then loads and runs them. This gives it empty scripts.
class Decoy extends ResourceFormatLoader:
	var stand_ins: Dictionary[String, GDScript] = {}

	func _recognize_path(_path: String, _type: StringName) -> bool:
		return true

	func _get_resource_type(_path: String) -> String:
		return "Resource"

	func _load(path: String, _original: String, _threads: bool, _cache: int) -> Variant:
		var stand_in: GDScript = GDScript.new()
		stand_in.source_code = "extends Node"
		stand_in.reload()
		stand_ins[path] = stand_in
		return stand_in


var _listener: Listener = Listener.new()
var _decoy: Decoy = Decoy.new()
## Kept, so that no script is freed and then compiled again in another order.
var _loaded: Array[Script] = []


func _init() -> void:
	ResourceLoader.add_resource_format_loader(_decoy, true)


func _initialize() -> void:
	ResourceLoader.remove_resource_format_loader(_decoy)
	OS.add_logger(_listener)
	var files: PackedStringArray = OS.get_cmdline_user_args()
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(files[0]))
	var roots: Dictionary = job["roots"]
	for path: String in _decoy.stand_ins:
		_decoy.stand_ins[path].resource_path = ""
		# The compiler takes the type of an autoload scene from the path of its node's script.
		if roots.has(path):
			_decoy.stand_ins[path].set_path_cache(str(roots[path]))
	var targets: Array = job["targets"]
	for target: Array in targets:
		_compile(str(target[0]), str(target[1]))
	OS.remove_logger(_listener)
	var report: FileAccess = FileAccess.open(files[1], FileAccess.WRITE)
	report.store_string(JSON.stringify(_listener.heard))
	report.close()
	quit()


## `code` is that of a built-in shader, which loading its file would not keep unless it is used.
func _compile(target: String, code: String) -> void:
	_listener.target = target
	var shader: Shader = null
	if code.is_empty():
		var resource: Resource = ResourceLoader.load(target.get_slice("::", 0))
		if resource == null and not target.contains("::"):
			_listener.add(target, 0, false, "Godot could not load this file.")
		if resource is Script:
			_loaded.append(resource as Script)
		shader = resource as Shader
	else:
		shader = Shader.new()
		shader.set_path_cache(target)
		shader.code = code
	if shader != null:
		shader.get_rid()
