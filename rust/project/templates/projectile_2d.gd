extends Node2D
## Flies straight ahead, and damages the first body that it meets.

signal hit(body: Node)

## Pixels a second.
@export_range(0.0, 100000.0) var speed: float = 600.0
@export_range(0, 100000) var damage: int = 1
@export_range(0.01, 600.0) var lifetime_seconds: float = 2.0
## The world, players and enemies.
@export_flags_2d_physics var collision_mask: int = 0b111

## The bodies that it passes through, such as whoever fired it.
var ignored: Array[RID] = []

var _age: float = 0.0


func _physics_process(delta: float) -> void:
	# A ray over the whole step, so that no speed carries it through a thin wall.
	var next: Vector2 = global_position + global_transform.x.normalized() * speed * delta
	var ray: PhysicsRayQueryParameters2D = PhysicsRayQueryParameters2D.create(
		global_position, next, collision_mask, ignored
	)
	ray.hit_from_inside = true
	var found: Dictionary = get_world_2d().direct_space_state.intersect_ray(ray)
	global_position = next
	_age += delta
	if not found.is_empty():
		var body: Node = found["collider"]
		Health.hurt(body, damage)
		hit.emit(body)
		queue_free()
	elif _age >= lifetime_seconds:
		queue_free()
