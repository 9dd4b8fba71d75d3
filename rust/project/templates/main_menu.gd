extends Control
## The title screen, for mouse, keyboard and gamepad.

## What Play starts.
@export_file("*.tscn") var game_scene: String = ""
## By default the project's name.
@export var title: String = ""

@onready var _title: Label = %Title
@onready var _continue: Button = %Continue
@onready var _play: Button = %Play
@onready var _quit: Button = %Quit


func _ready() -> void:
	_title.text = title if title else str(ProjectSettings.get_setting("application/config/name"))
	var saves: Node = get_tree().get_first_node_in_group(&"save_system")
	_continue.visible = saves != null and saves.call(&"has_save")
	_continue.pressed.connect(func() -> void: saves.call(&"load_game"))
	_play.pressed.connect(func() -> void: get_tree().change_scene_to_file(game_scene))
	_quit.pressed.connect(func() -> void: get_tree().quit())
	_quit.visible = not OS.has_feature("web")
	# Keys and gamepads do nothing until a control has the focus.
	(_continue if _continue.visible else _play).grab_focus()
