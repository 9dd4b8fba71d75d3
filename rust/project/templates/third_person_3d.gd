extends CharacterBody3D
## A third-person player, with a camera that orbits and keeps out of walls.

## Metres from the player to the camera.
@export_range(0.5, 100.0) var camera_distance: float = 4.0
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

@onready var _body: Node3D = $Body
@onready var _arm: SpringArm3D = $CameraArm


func _ready() -> void:
	_arm.spring_length = camera_distance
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
	# Forward is away from whichever camera is in use.
	var camera: Camera3D = get_viewport().get_camera_3d()
	var yaw: float = camera.global_rotation.y if camera != null else 0.0
	var direction: Vector3 = Vector3(input.x, 0.0, input.y).rotated(Vector3.UP, yaw)
	if direction != Vector3.ZERO:
		var heading: float = atan2(-direction.x, -direction.z)
		_body.global_rotation.y = rotate_toward(_body.global_rotation.y, heading, 12.0 * delta)
	var flat: Vector3 = Vector3(velocity.x, 0.0, velocity.z)
	flat = flat.move_toward(direction * speed, acceleration * delta)
	velocity = Vector3(flat.x, velocity.y, flat.z) + get_gravity() * delta
	if is_on_floor() and Input.is_action_just_pressed(&"jump"):
		velocity.y = sqrt(2.0 * get_gravity().length() * jump_height)
	move_and_slide()


func _look(degrees: Vector2) -> void:
	_arm.rotation_degrees.y = wrapf(_arm.rotation_degrees.y - degrees.x, -180.0, 180.0)
	_arm.rotation_degrees.x = clampf(_arm.rotation_degrees.x - degrees.y, -75.0, 40.0)


func _capture_mouse(is_captured: bool) -> void:
	_has_mouse = is_captured
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if is_captured else Input.MOUSE_MODE_VISIBLE
