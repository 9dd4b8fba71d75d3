extends Node
## Saves and loads the current scene. An autoload.
##
## A node in the group "persist" has the properties saved that its metadata "persist" lists.
## One that was gone at the time is removed on loading. Nodes made by code are not made again.

signal saved
signal loaded

## Raise it when old saves no longer fit the game.
const VERSION: int = 1

## In the user:// folder.
@export var file_name: String = "save.json"
## Whether the actions quick_save and quick_load work.
@export var quick_keys: bool = true


func _ready() -> void:
	# The menus find it by this group, so they also work without it.
	add_to_group(&"save_system")


func _unhandled_input(event: InputEvent) -> void:
	if quick_keys and event.is_action_pressed(&"quick_save"):
		save_game()
	elif quick_keys and event.is_action_pressed(&"quick_load"):
		load_game()


## False too if the file is damaged or of another version.
func has_save() -> bool:
	return not _read().is_empty()


func save_game() -> Error:
	var scene: Node = get_tree().current_scene
	if scene == null:
		return ERR_UNAVAILABLE
	var nodes: Dictionary = {}
	for node: Node in get_tree().get_nodes_in_group(&"persist"):
		if not node.is_queued_for_deletion():
			nodes[str(scene.get_path_to(node))] = _state_of(node)
	var save: Dictionary = {"version": VERSION, "scene": scene.scene_file_path, "nodes": nodes}
	var status: Error = _write(JSON.stringify(save, "\t"))
	if status == OK:
		saved.emit()
	else:
		push_error("Could not save to %s: %s" % [_path(), error_string(status)])
	return status


## Starts the saved scene afresh and then restores it. With no usable save, nothing changes.
func load_game() -> Error:
	var save: Dictionary = _read()
	if save.is_empty():
		return ERR_FILE_CANT_READ
	var status: Error = get_tree().change_scene_to_file(str(save["scene"]))
	if status == OK:
		var nodes: Dictionary = save["nodes"]
		get_tree().scene_changed.connect(func() -> void: _restore(nodes), CONNECT_ONE_SHOT)
	return status


func _restore(nodes: Dictionary) -> void:
	var scene: Node = get_tree().current_scene
	for node: Node in get_tree().get_nodes_in_group(&"persist"):
		var key: String = str(scene.get_path_to(node))
		if nodes.get(key) is Dictionary:
			var state: Dictionary = nodes[key]
			for property: String in _properties_of(node):
				if state.has(property):
					node.set(property, JSON.to_native(state[property]))
		elif scene.is_ancestor_of(node):
			node.queue_free()
	loaded.emit()


func _state_of(node: Node) -> Dictionary:
	var state: Dictionary = {}
	for property: String in _properties_of(node):
		# Plain JSON would turn vectors into text, and integers into floats.
		state[property] = JSON.from_native(node.get(property))
	return state


func _properties_of(node: Node) -> PackedStringArray:
	return node.get_meta(&"persist", PackedStringArray())


func _path() -> String:
	return "user://" + file_name.validate_filename()


## Writes beside the old save and then renames, so that a crash cannot leave half a file.
func _write(text: String) -> Error:
	var draft: String = _path() + ".new"
	var file: FileAccess = FileAccess.open(draft, FileAccess.WRITE)
	if file == null:
		return FileAccess.get_open_error()
	var is_written: bool = file.store_string(text)
	file.close()
	return DirAccess.rename_absolute(draft, _path()) if is_written else ERR_FILE_CANT_WRITE


func _read() -> Dictionary:
	var json: JSON = JSON.new()
	if not FileAccess.file_exists(_path()) or json.parse(FileAccess.get_file_as_string(_path())) != OK:
		return {}
	var save: Dictionary = json.data if json.data is Dictionary else {}
	var is_whole: bool = save.get("scene") is String and save.get("nodes") is Dictionary
	return save if is_whole and is_same(save.get("version"), float(VERSION)) else {}
