//! Creates, reads, changes and copies resource files.

use godot::classes::ResourceSaver;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_protocol::catalog::resource::{
    CreateResource, EditResource, ReadResource, SaveResource,
};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use crate::classes;
use crate::editor::{Cx, resources};
use crate::engine::project;
use crate::value::{Codec, Property, Snapshot, load_resource, resolve_uid};

/// Where a new resource may be written.
pub(super) fn new_file(path: &str, overwrite: bool) -> Result<ResPath> {
    project().writable(path)?.expect("a resource file", resources::EXTENSIONS)?.vacant(overwrite)
}

/// Saves a new resource, and gives it as loaded from its file, which is what others should hold.
pub(super) fn save_new<T: Inherits<Resource>>(
    cx: &mut Cx,
    resource: Gd<T>,
    path: &ResPath,
) -> Result<Gd<T>> {
    cx.edit.save_resource(&resource.upcast(), path)?;
    load_as(path.as_str())
}

/// The `T` at `path`, as its file now has it.
pub(super) fn load_as<T: Inherits<Resource>>(path: &str) -> Result<Gd<T>> {
    let file = project().readable(resolve_uid(path)?.split("::").next().unwrap_or_default())?;
    if resources::is_resource_file(&file) {
        resources::catch_up(&file)?;
    }
    load_resource(path)?.try_cast().map_err(|other| {
        Error::argument(format!("{file} is a {}, not a {}.", other.get_class(), T::class_id()))
            .hint("Choose another file.")
    })
}

pub(super) fn hex(color: Color) -> String {
    format!("#{}", color.to_html())
}

/// Colours gain their hex form, and references their class.
fn annotated(value: &Variant, json: Json) -> Json {
    if let Ok(color) = value.try_to::<Color>() {
        return json.with("html", hex(color));
    }
    match value.try_to::<Gd<Resource>>() {
        Ok(held) if json.is_string() => {
            json!({"class": held.get_class().to_string(), "path": json})
        }
        _ => json,
    }
}

impl EditorTool for ReadResource {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let resource = load_as::<Resource>(&self.resource_path)?;
        let (object, codec) = (resource.clone().upcast::<Object>(), Codec::default());
        let (mut properties, mut budget, mut left_out) = (Fields::new(), Budget::share(1), 0);
        for name in &self.names {
            let value = codec.slot(&object, name)?.get();
            properties.insert(name.clone(), annotated(&value, codec.whole(&value)));
        }
        let all = if self.names.is_empty() { Property::all(&object) } else { Vec::new() };
        for Property { name, .. } in all.into_iter().filter(Property::is_stored) {
            if budget.is_spent() {
                left_out += 1;
                continue;
            }
            let value = object.get(&name);
            let json = annotated(&value, codec.brief(&value));
            budget.spend(&json!([name, json]));
            properties.insert(name, json);
        }
        let class = resource.get_class().to_string();
        Ok(json!({"resource_path": resource.get_path().to_string(), "class": class, "properties": properties})
            .with("resource_name", resource.get_name().to_string())
            .with("truncated", left_out > 0)
            .with("note", (left_out > 0).then(|| format!("{left_out} more. Pass names, or use read_file."))))
    }
}

/// Sets one property path of `root`, which must not lead into another file.
fn set(root: &Gd<Resource>, path: &str, json: &Json) -> Result<()> {
    let slot = Codec::default().slot(&root.clone().upcast(), path)?;
    let home = slot.holder.clone().try_cast().map(|holder| Snapshot::file_of(&holder));
    if let Some(other) =
        home.ok().filter(|home| !home.is_empty() && *home != Snapshot::file_of(root))
    {
        return Err(Error::new(Code::NotEditable, format!("That lies in {other}."))
            .hint("Call edit_resource on that file."));
    }
    slot.write(&slot.decode(json)?)
}

type Skipped<'a> = Vec<(&'a str, Error)>;

/// Sets the properties that exist. Gives their names, and the errors of those that do not.
fn set_known<'a>(
    root: &Gd<Resource>,
    properties: &'a Fields,
) -> Result<(Vec<&'a str>, Skipped<'a>)> {
    let (mut updated, mut skipped) = (Vec::new(), Vec::new());
    for (path, json) in Codec::script_first(properties) {
        match set(root, path, json) {
            Ok(()) => updated.push(path.as_str()),
            Err(error) if error.code == Code::PropertyNotFound => {
                skipped.push((path.as_str(), error))
            }
            Err(error) => return Err(error.within(format!("{path:.120}"))),
        }
    }
    Ok((updated, skipped))
}

impl EditorTool for EditResource {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let resource = load_as::<Resource>(&self.resource_path)?;
        let (updated, skipped) =
            cx.edit.change_resource(None, &resource, |root| set_known(root, &self.properties))?;
        // `success: false` would not stop a batch.
        if let Some((_, error)) = skipped.first().filter(|_| updated.is_empty() && cx.in_batch) {
            return Err(error.clone());
        }
        let (skipped, reasons): (Vec<&str>, Vec<String>) =
            skipped.into_iter().map(|(name, error)| (name, error.to_string())).unzip();
        Ok(json!({
            "success": !updated.is_empty(),
            "resource_path": resource.get_path().to_string(),
            "class": resource.get_class().to_string(),
            "updated": updated,
        })
        .with("skipped", skipped)
        .with("warning", reasons[..reasons.len().min(3)].join(" ")))
    }
}

impl EditorTool for CreateResource {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = new_file(&self.resource_path, self.overwrite)?;
        let resource = classes::instantiate::<Resource>(&self.resource_class)?;
        let (_, unknown) = set_known(&resource, &self.properties)?;
        if let Some((_, error)) = unknown.into_iter().next() {
            return Err(error);
        }
        let (saved, codec) = (save_new(cx, resource, &path)?.upcast(), Codec::default());
        let read_back = |name: &String| {
            Some((name.clone(), codec.brief(&codec.slot(&saved, name).ok()?.get())))
        };
        let results: Fields = self.properties.keys().filter_map(read_back).collect();
        Ok(json!({"resource_path": path.as_str(), "class": self.resource_class})
            .with("set_results", results))
    }
}

impl EditorTool for SaveResource {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let resource = load_resource(&self.source_path)?;
        project().readable(&Snapshot::file_of(&resource))?;
        let source = resource.get_path().to_string();
        let to = project().writable(
            self.dest_path.as_deref().filter(|path| !path.is_empty()).unwrap_or(&source),
        )?;
        let is_copy = to.as_str() != source;
        let formats = ResourceSaver::singleton().get_recognized_extensions(&resource);
        let formats: Vec<String> = formats.as_slice().iter().map(GString::to_string).collect();
        let formats: Vec<&str> = formats.iter().map(String::as_str).collect();
        let to = to
            .expect("a format that holds this resource", &formats)?
            .vacant(self.overwrite || !is_copy)?;
        cx.edit.save_resource(&resource, &to)?;
        let class = resource.get_class().to_string();
        Ok(
            json!({"source_path": source, "dest_path": to.as_str(), "class": class, "copied": is_copy}),
        )
    }
}
