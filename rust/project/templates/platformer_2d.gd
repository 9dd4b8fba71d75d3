extends CharacterBody2D
## A side-view player who runs and jumps.

signal jumped

## Pixels a second.
@export_range(0.0, 10000.0) var speed: float = 260.0
@export_range(1.0, 100000.0) var acceleration: float = 2000.0
## Pixels, with the button held. Letting go early jumps lower.
@export_range(0.0, 10000.0) var jump_height: float = 96.0
## A jump still works this long after leaving a ledge.
@export_range(0.0, 1.0) var coyote_seconds: float = 0.1
## A jump pressed this long before landing still counts.
@export_range(0.0, 1.0) var buffer_seconds: float = 0.1

## Where a gun aims.
var facing: Vector2 = Vector2.RIGHT

var _since_floor: float = INF
var _since_press: float = INF

@onready var _body: Node2D = $Body


func _physics_process(delta: float) -> void:
	var direction: float = Input.get_axis(&"move_left", &"move_right")
	velocity.x = move_toward(velocity.x, direction * speed, acceleration * delta)
	if direction != 0.0:
		facing = Vector2(signf(direction), 0.0)
		_body.scale.x = facing.x * absf(_body.scale.x)
	velocity += get_gravity() * delta
	_jump(delta)
	move_and_slide()


func _jump(delta: float) -> void:
	_since_floor = 0.0 if is_on_floor() else _since_floor + delta
	_since_press = 0.0 if Input.is_action_just_pressed(&"jump") else _since_press + delta
	if _since_floor <= coyote_seconds and _since_press <= buffer_seconds:
		velocity.y = -sqrt(2.0 * get_gravity().length() * jump_height)
		_since_floor = INF
		_since_press = INF
		jumped.emit()
	elif Input.is_action_just_released(&"jump") and velocity.y < 0.0:
		velocity.y *= 0.5
