extends CharacterBody2D
## An enemy that patrols, goes to look at what it hears, and chases the player that it sees.
## It walks straight at its goal. For a maze, steer by a NavigationAgent2D in [method _walk_to].

signal state_changed(state: State)

enum State { PATROL, INVESTIGATE, CHASE }

## How loud a moving player is, where a shot is 1.
const FOOTSTEPS: float = 0.25
## Near enough to a goal.
const ARRIVED: float = 4.0

## From the side it falls and stops at ledges.
@export_enum("like_player", "side", "top_down") var view: String = "like_player"
## Pixels a second.
@export_range(0.0, 10000.0) var patrol_speed: float = 60.0
@export_range(0.0, 10000.0) var chase_speed: float = 140.0
## It walks this far ahead of where it starts, and back. With 0 it stands guard.
@export_range(-100000.0, 100000.0) var patrol_distance: float = 128.0
@export_range(0.0, 100000.0) var sight_range: float = 240.0
## The whole width of its view.
@export_range(0.0, 360.0) var sight_degrees: float = 110.0
@export_range(0.0, 100000.0) var hearing_range: float = 400.0
## How long it looks for what it has lost or heard.
@export_range(0.0, 600.0) var search_seconds: float = 3.0
@export_range(0.0, 10000.0) var attack_range: float = 32.0
@export_range(0, 100000) var damage: int = 1
@export_range(0.0, 60.0) var attack_seconds: float = 1.0

var state: State = State.PATROL
var facing: Vector2 = Vector2.RIGHT

## The two ends of its patrol. It is heading for the first.
var _route: Array[Vector2] = []
var _last_known: Vector2 = Vector2.ZERO
var _search_left: float = 0.0
var _attack_left: float = 0.0

@onready var _body: Node2D = $Body


func _ready() -> void:
	motion_mode = MOTION_MODE_GROUNDED if view == "side" else MOTION_MODE_FLOATING
	_route = [global_position + facing * patrol_distance, global_position]


func _physics_process(delta: float) -> void:
	var player: CharacterBody2D = get_tree().get_first_node_in_group(&"player") as CharacterBody2D
	if player != null and view == "like_player":
		motion_mode = player.motion_mode
	_sense(player)
	_attack_left -= delta
	match state:
		State.PATROL:
			if not _walk_to(_route[0], patrol_speed):
				_route.reverse()
		State.INVESTIGATE:
			_walk_to(_last_known, patrol_speed)
			_search_left -= delta
			if _search_left <= 0.0:
				_enter(State.PATROL)
		State.CHASE:
			_chase(player)
	if motion_mode == MOTION_MODE_GROUNDED:
		velocity += get_gravity() * delta
	move_and_slide()


## Anything can make a noise: get_tree().call_group(&"listeners_2d", &"hear", global_position, 1.0)
func hear(where: Vector2, loudness: float) -> void:
	if state != State.CHASE and global_position.distance_to(where) <= hearing_range * loudness:
		_last_known = where
		_enter(State.INVESTIGATE)


func can_see(target: Node2D) -> bool:
	var offset: Vector2 = target.global_position - global_position
	var is_in_view: bool = roundf(rad_to_deg(absf(facing.angle_to(offset)))) <= sight_degrees / 2.0
	# Once it gives chase, it keeps track all round.
	if offset.length() > sight_range or not (is_in_view or state == State.CHASE):
		return false
	# Whatever it cannot walk through also blocks its sight.
	var ray: PhysicsRayQueryParameters2D = PhysicsRayQueryParameters2D.create(
		global_position, target.global_position, collision_mask, [get_rid()]
	)
	var hit: Dictionary = get_world_2d().direct_space_state.intersect_ray(ray)
	return hit.is_empty() or hit["collider"] == target


func _sense(player: CharacterBody2D) -> void:
	if player != null and can_see(player):
		_last_known = player.global_position
		_enter(State.CHASE)
	elif state == State.CHASE:
		_enter(State.INVESTIGATE)
	elif player != null and player.velocity.length() > ARRIVED:
		hear(player.global_position, FOOTSTEPS)


func _enter(next: State) -> void:
	_search_left = search_seconds
	if next != state:
		state = next
		state_changed.emit(state)


func _chase(player: Node2D) -> void:
	var is_in_reach: bool = global_position.distance_to(_last_known) <= attack_range
	_walk_to(_last_known, 0.0 if is_in_reach else chase_speed)
	if is_in_reach and _attack_left <= 0.0:
		_attack_left = attack_seconds
		Health.hurt(player, damage)


## Gives false once it has arrived, or a wall or a ledge is in the way.
func _walk_to(goal: Vector2, speed: float) -> bool:
	var is_side_view: bool = motion_mode == MOTION_MODE_GROUNDED
	var offset: Vector2 = goal - global_position
	if is_side_view:
		offset.y = 0.0
	velocity = Vector2(0.0, velocity.y if is_side_view else 0.0)
	if offset.length() <= maxf(ARRIVED, speed * get_physics_process_delta_time()):
		return false
	facing = offset.normalized()
	if is_side_view:
		_body.scale.x = facing.x * absf(_body.scale.x)
	else:
		_body.rotation = facing.angle()
	var ahead: Transform2D = global_transform.translated(facing * 24.0)
	if is_on_floor() and not test_move(ahead, Vector2.DOWN * 32.0):
		return false
	velocity += facing * speed
	return not (is_on_wall() and get_wall_normal().dot(facing) < -0.7)
