extends CharacterBody3D
## A first-person player. Escape frees the mouse, and a click takes it back.

## Metres a second.
@export_range(0.0, 1000.0) var speed: float = 5.0
@export_range(0.1, 10000.0) var acceleration: float = 40.0
## Metres.
@export_range(0.0, 100.0) var jump_height: float = 1.2
## Degrees for each pixel that the mouse moves.
@export_range(0.0, 10.0) var mouse_sensitivity: float = 0.15
## Degrees a second at a stick's full tilt.
@export_range(0.0, 2000.0) var stick_sensitivity: float = 180.0

var _has_mouse: bool = false

@onready var _head: Node3D = $Head


func _ready() -> void:
	_capture_mouse(true)


func _exit_tree() -> void:
	_capture_mouse(false)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and _has_mouse:
		_look((event as InputEventMouseMotion).screen_relative * mouse_sensitivity)
	elif event is InputEventMouseButton and event.is_pressed():
		_capture_mouse(true)
	elif event.is_action_pressed(&"ui_cancel"):
		_capture_mouse(false)


func _physics_process(delta: float) -> void:
	var stick: Vector2 = Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
	_look(stick * stick_sensitivity * delta)

	var input: Vector2 = Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	var direction: Vector3 = global_basis * Vector3(input.x, 0.0, input.y)
	var flat: Vector3 = Vector3(velocity.x, 0.0, velocity.z)
	flat = flat.move_toward(direction * speed, acceleration * delta)
	velocity = Vector3(flat.x, velocity.y, flat.z) + get_gravity() * delta
	if is_on_floor() and Input.is_action_just_pressed(&"jump"):
		velocity.y = sqrt(2.0 * get_gravity().length() * jump_height)
	move_and_slide()


func _look(degrees: Vector2) -> void:
	# The body turns and only the head tilts, so that walking stays level.
	rotate_y(deg_to_rad(-degrees.x))
	_head.rotation_degrees.x = clampf(_head.rotation_degrees.x - degrees.y, -89.0, 89.0)


func _capture_mouse(is_captured: bool) -> void:
	_has_mouse = is_captured
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if is_captured else Input.MOUSE_MODE_VISIBLE
