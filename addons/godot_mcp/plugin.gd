@tool
extends EditorPlugin

const Library: GDScript = preload("library.gd")

var _host: Object


func _enter_tree() -> void:
	_host = Library.call(&"create", &"GodotMcpEditor")
	if _host != null:
		_host.call(&"start", self)


func _exit_tree() -> void:
	if _host != null:
		_host.call(&"stop")
		_host = null


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_IN and _host != null:
		_host.call(&"rouse")


## Called by Godot 4.6 and later, for every game that the editor starts.
func _run_scene(_scene: String, args: PackedStringArray) -> PackedStringArray:
	return args if _host == null else _host.call(&"game_arguments", args)
