extends Area2D
## Gives the player who touches it points or health, and disappears.

signal collected(by: Node2D)

## Added to the score of every node in the group "score", such as the HUD.
@export_range(0, 1000000) var points: int = 1
@export_range(0, 100000) var healing: int = 0


func _ready() -> void:
	body_entered.connect(_on_body_entered)


func _on_body_entered(body: Node2D) -> void:
	if not body.is_in_group(&"player") or is_queued_for_deletion():
		return
	get_tree().call_group(&"score", &"add_score", points)
	var health: Health = Health.of(body)
	if health != null:
		health.heal(healing)
	collected.emit(body)
	queue_free()
