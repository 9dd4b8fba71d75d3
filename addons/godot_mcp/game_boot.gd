extends SceneTree
## The main loop of a game that the editor starts. It loads the agent ahead of any autoload.

const Library: GDScript = preload("library.gd")


func _init() -> void:
	start_agent(self)


static func start_agent(tree: SceneTree) -> Object:
	var agent: Object = Library.call(&"create", &"GodotMcpGame")
	if agent != null:
		agent.call(&"start", tree)
	return agent
