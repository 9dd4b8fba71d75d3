extends CanvasLayer
## Pauses the game. Its process mode is Always, so that it runs meanwhile.

## Where "Main menu" leads. Without it, that button is hidden.
@export_file("*.tscn") var menu_scene: String = ""
@export var title: String = "Paused"

var _mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE

@onready var _title: Label = %Title
@onready var _resume: Button = %Resume
@onready var _save: Button = %Save
@onready var _restart: Button = %Restart
@onready var _main_menu: Button = %MainMenu
@onready var _quit: Button = %Quit


func _ready() -> void:
	hide()
	_resume.pressed.connect(close)
	_save.pressed.connect(_on_save_pressed)
	_restart.pressed.connect(func() -> void: get_tree().reload_current_scene())
	_main_menu.pressed.connect(func() -> void: get_tree().change_scene_to_file(menu_scene))
	_main_menu.visible = not menu_scene.is_empty()
	_quit.pressed.connect(func() -> void: get_tree().quit())
	_quit.visible = not OS.has_feature("web")


func _exit_tree() -> void:
	# The pause would otherwise outlast a change of scene.
	if visible:
		get_tree().paused = false


func _input(event: InputEvent) -> void:
	if not event.is_action_pressed(&"pause"):
		return
	get_viewport().set_input_as_handled()
	if visible:
		close()
	else:
		open()


func open() -> void:
	get_tree().paused = true
	_mouse_mode = Input.mouse_mode
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	_title.text = title
	_save.visible = get_tree().has_group(&"save_system")
	show()
	_resume.grab_focus()


func close() -> void:
	get_tree().paused = false
	Input.mouse_mode = _mouse_mode
	hide()


func _on_save_pressed() -> void:
	var status: Error = get_tree().get_first_node_in_group(&"save_system").call(&"save_game")
	_title.text = "Saved" if status == OK else "Could not save"
