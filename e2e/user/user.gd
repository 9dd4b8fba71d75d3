@tool
extends EditorPlugin
## Runs the scripts that a test posts, and offers them what a person can do.

var _mailbox: String = OS.get_environment("E2E_MAILBOX")
var _busy: bool = false


func _process(_delta: float) -> void:
	var request: String = _mailbox.path_join("request")
	if _busy or _mailbox.is_empty() or not FileAccess.file_exists(request):
		return
	if EditorInterface.get_resource_filesystem().is_scanning():
		return
	_busy = true
	var script := GDScript.new()
	script.source_code = "@tool\n" + FileAccess.get_file_as_string(request)
	DirAccess.remove_absolute(request)
	var result: String = ""
	if script.reload() == OK:
		var runner: RefCounted = script.new()
		result = JSON.stringify(await runner.call(&"run", self))
	var draft: String = _mailbox.path_join("result draft")
	var file := FileAccess.open(draft, FileAccess.WRITE)
	file.store_string(result)
	file.close()
	DirAccess.rename_absolute(draft, _mailbox.path_join("result"))
	_busy = false


func frames(count: int = 2) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func node(path: NodePath) -> Node:
	return EditorInterface.get_edited_scene_root().get_node(path)


## Changes a property as the inspector does.
func edit(path: NodePath, property: StringName, value: Variant) -> void:
	var target: Node = node(path)
	var manager: EditorUndoRedoManager = get_undo_redo()
	manager.create_action("By hand", UndoRedo.MERGE_DISABLE, target)
	manager.add_do_property(target, property, value)
	manager.add_undo_property(target, property, target.get(property))
	manager.commit_action()


## The names of the steps that can be undone: the active scene's, then the global ones.
func history() -> Array[String]:
	var manager: EditorUndoRedoManager = get_undo_redo()
	var ids: Array[int] = [EditorUndoRedoManager.GLOBAL_HISTORY]
	if EditorInterface.get_edited_scene_root():
		ids.push_front(manager.get_object_history_id(EditorInterface.get_edited_scene_root()))
	var names: Array[String] = []
	for id: int in ids:
		var steps: UndoRedo = manager.get_history_undo_redo(id)
		for step: int in steps.get_current_action() + 1:
			names.append(steps.get_action_name(step))
	return names


## Presses a key with Ctrl, or with Command on macOS.
func shortcut(key: Key, shift: bool = false) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.physical_keycode = key
		event.command_or_control_autoremap = true
		event.shift_pressed = shift
		event.pressed = pressed
		Input.parse_input_event(event)
		await frames()


## Shows a script's tab, and gives its text box.
func script_tab(path: String) -> CodeEdit:
	EditorInterface.edit_script(load(path))
	await frames()
	return EditorInterface.get_script_editor().get_current_editor().get_base_editor()
