extends SceneTree
## The main loop of a game that the editor starts. It loads the agent ahead of any autoload.

const Library: GDScript = preload("library.gd")


static func _static_init() -> void:
	var agent: Object = Library.call(&"create", &"GodotMcpGame")
	if agent != null:
		agent.call(&"start")
