extends CharacterBody2D
## A player seen from above, who moves as fast diagonally as straight.

## Pixels a second.
@export_range(0.0, 10000.0) var speed: float = 220.0
@export_range(1.0, 100000.0) var acceleration: float = 2000.0

## Where a gun aims.
var facing: Vector2 = Vector2.RIGHT

@onready var _body: Node2D = $Body


func _physics_process(delta: float) -> void:
	var direction: Vector2 = Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	velocity = velocity.move_toward(direction * speed, acceleration * delta)
	if direction != Vector2.ZERO:
		facing = direction.normalized()
		_body.rotation = facing.angle()
	move_and_slide()
