extends Marker2D
## Fires projectiles the way that its parent's [code]facing[/code] points, or else along its own x axis.

signal fired(shot: Node2D)

@export var projectile: PackedScene
## Leave it empty on an enemy, and call [method fire].
@export var action: StringName = &"fire"
@export_range(0.0, 60.0) var reload_seconds: float = 0.25

var _reload_left: float = 0.0


func _physics_process(delta: float) -> void:
	_reload_left -= delta
	if not action.is_empty() and Input.is_action_pressed(action):
		fire()


## Does nothing while it reloads.
func fire() -> void:
	if _reload_left > 0.0:
		return
	_reload_left = reload_seconds
	var shot: Node2D = projectile.instantiate() as Node2D
	shot.set(&"ignored", _carriers())
	# In the level, so that it does not move with the gun.
	get_tree().current_scene.add_child(shot)
	shot.global_position = global_position
	var facing: Variant = get_parent().get(&"facing")
	var direction: Vector2 = facing if facing is Vector2 else global_transform.x
	shot.global_rotation = direction.angle()
	get_tree().call_group(&"listeners_2d", &"hear", global_position, 1.0)
	fired.emit(shot)


func _carriers() -> Array[RID]:
	var bodies: Array[RID] = []
	var node: Node = get_parent()
	while node != null:
		if node is CollisionObject2D:
			bodies.append((node as CollisionObject2D).get_rid())
		node = node.get_parent()
	return bodies
