extends Camera2D
## Follows a node smoothly.

## By default the first node in the group "player".
@export var target: Node2D
## Higher is tighter. At any frame rate, it closes 63% of the gap in 1 / this seconds.
@export_range(0.1, 1000.0) var stiffness: float = 6.0
## It leads a moving character by this much of its motion.
@export_range(0.0, 5.0) var look_ahead_seconds: float = 0.2

var _has_arrived: bool = false


func _ready() -> void:
	make_current()
	# After the target has moved, in the same tick.
	process_physics_priority = 1


func _physics_process(delta: float) -> void:
	if not is_instance_valid(target):
		target = get_tree().get_first_node_in_group(&"player") as Node2D
	if target == null:
		return
	var goal: Vector2 = target.global_position
	if target is CharacterBody2D:
		goal += (target as CharacterBody2D).velocity * look_ahead_seconds
	# It starts at its target, rather than gliding in.
	var weight: float = 1.0 - exp(-stiffness * delta) if _has_arrived else 1.0
	global_position = global_position.lerp(goal, weight)
	_has_arrived = true
