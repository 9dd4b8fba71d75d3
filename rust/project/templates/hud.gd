extends CanvasLayer
## Shows the player's health, and keeps the score. It lets clicks through.

@export var score_label: String = "Score"

var score: int = 0:
	set(value):
		score = value
		if is_node_ready():
			_show_score()

var _health: Health

@onready var _bar: ProgressBar = %HealthBar
@onready var _score: Label = %Score


func _ready() -> void:
	_show_score()


func _process(_delta: float) -> void:
	# The player may come later than the HUD, or be replaced.
	if not is_instance_valid(_health):
		_health = Health.of(get_tree().get_first_node_in_group(&"player"))
		_bar.visible = _health != null
		if _health != null:
			_health.changed.connect(_show_health)
			_show_health(_health.current, _health.maximum)


## Collectibles call this through the group "score".
func add_score(points: int) -> void:
	score += points


func _show_score() -> void:
	_score.text = "%s %d" % [tr(score_label), score]


func _show_health(current: int, maximum: int) -> void:
	_bar.max_value = maximum
	_bar.value = current
