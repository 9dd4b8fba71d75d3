class_name Health
extends Node
## Hit points for the node that it is a child of.

signal changed(current: int, maximum: int)
signal damaged(amount: int)
signal died

@export_range(1, 100000) var maximum: int = 3
## After a hit, further damage is ignored for this long.
@export_range(0.0, 60.0) var invulnerable_seconds: float = 0.0
@export_enum("free_parent", "restart_scene", "nothing") var on_death: String = "free_parent"

var current: int = 0:
	set(value):
		current = clampi(value, 0, maximum)
		changed.emit(current, maximum)

var _invulnerable_left: float = 0.0


## The Health among the children of [param node], or null.
static func of(node: Node) -> Health:
	if node != null:
		for child: Node in node.get_children():
			if child is Health:
				return child as Health
	return null


## Damages [param node] if it has Health.
static func hurt(node: Node, amount: int) -> void:
	var health: Health = of(node)
	if health != null:
		health.damage(amount)


func _ready() -> void:
	current = maximum


func _physics_process(delta: float) -> void:
	_invulnerable_left = maxf(_invulnerable_left - delta, 0.0)


func damage(amount: int) -> void:
	if amount <= 0 or current == 0 or _invulnerable_left > 0.0:
		return
	_invulnerable_left = invulnerable_seconds
	current -= amount
	damaged.emit(amount)
	if current == 0:
		_die()


## The dead stay dead. To revive, set [member current].
func heal(amount: int) -> void:
	if amount > 0 and current > 0:
		current += amount


func _die() -> void:
	died.emit()
	match on_death:
		"free_parent":
			get_parent().queue_free()
		"restart_scene":
			# Deferred, since bodies cannot be removed during a physics callback.
			get_tree().reload_current_scene.call_deferred()
