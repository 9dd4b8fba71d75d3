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


## The engine declares the autoloads' names, then loads and runs them. This spoils the loading.
class Decoy extends ResourceFormatLoader:
	func _recognize_path(_path: String, _type: StringName) -> bool:
		return true

	func _get_resource_type(_path: String) -> String:
		return "Resource"

	func _load(_path: String, _original: String, _threads: bool, _cache: int) -> Variant:
		return Resource.new()


var _listener: Listener = Listener.new()
var _decoy: Decoy = Decoy.new()


func _init() -> void:
	ResourceLoader.add_resource_format_loader(_decoy, true)


func _initialize() -> void:
	ResourceLoader.remove_resource_format_loader(_decoy)
	OS.add_logger(_listener)
	var files: PackedStringArray = OS.get_cmdline_user_args()
	var targets: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(files[0]))
	for target: String in targets:
		_compile(target, str(targets[target]))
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
		shader = resource as Shader
	else:
		shader = Shader.new()
		shader.set_path_cache(target)
		shader.code = code
	if shader != null:
		shader.get_rid()
