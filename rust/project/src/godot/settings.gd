extends SceneTree
## Writes the name, type and default of each of the engine's project settings to a JSON file.


func _initialize() -> void:
	var settings: Array[Array] = []
	for property: Dictionary in ProjectSettings.get_property_list():
		var path: String = property["name"]
		if path.contains("/") and not path.begins_with("input/"):
			var value: Variant = ProjectSettings.get_setting(path)
			settings.append([path, type_string(typeof(value)), var_to_str(value)])
	var report: FileAccess = FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	report.store_string(JSON.stringify(settings))
	report.close()
	quit()
