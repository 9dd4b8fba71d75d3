@tool
extends RefCounted
## Loads the native library on demand. This folder has a .gdignore, so the engine never does.
## Any Godot 4 must be able to parse this file, to say that it is too old.

const FOLDER: String = "res://addons/godot_mcp/"
const OLDEST_GODOT: int = 0x040500


## Returns an object of one of the library's classes, or null after saying why not.
static func create(type: StringName) -> Object:
	var problem: String = "" if ClassDB.class_exists(type) else _load()
	if not problem.is_empty():
		push_error("Godot MCP: " + problem)
		return null
	return ClassDB.instantiate(type)


static func _load() -> String:
	var version: Dictionary = Engine.get_version_info()
	if version["hex"] < OLDEST_GODOT:
		return "this is Godot %s. Open the project in Godot 4.5 or later." % version["string"]

	var extension: String = FOLDER + "godot_mcp.gdextension"
	var config: ConfigFile = ConfigFile.new()
	if config.load(extension) != OK:
		return "%s is missing. Run `godot-mcp setup` on this project." % extension
	var library: String = FOLDER + str(config.get_value("libraries", OS.get_name().to_lower(), "bin"))
	if not FileAccess.file_exists(library):
		return "%s is missing. Run `godot-mcp setup` on this project." % library
	if GDExtensionManager.load_extension(extension) != GDExtensionManager.LOAD_STATUS_OK:
		return "%s did not load. Run `godot-mcp setup` from a build for this system." % library
	return ""
