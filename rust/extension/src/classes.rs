//! Engine classes and the project's `class_name` classes, under one roof.

use std::cell::RefCell;
use std::collections::HashSet;

use godot::classes::class_db::ApiType;
use godot::classes::{ClassDb, ProjectSettings, Script};
use godot::meta::ClassId;
use godot::prelude::*;
use godot_mcp_protocol::{Code, Error, Result};

use crate::engine::text;
use crate::value::load_resource;

struct ScriptClass {
    name: String,
    base: String,
    path: String,
}

fn script_classes() -> Vec<ScriptClass> {
    let class = |entry| ScriptClass {
        name: text(&entry, "class"),
        base: text(&entry, "base"),
        path: text(&entry, "path"),
    };
    ProjectSettings::singleton().get_global_class_list().iter_shared().map(class).collect()
}

/// The script that has `class` as its `class_name`.
pub fn script_path(class: &str) -> Option<String> {
    script_classes().into_iter().find(|script| script.name == class).map(|script| script.path)
}

/// The engine class that `class` is or extends.
fn native_base(class: &str) -> Option<String> {
    let database = ClassDb::singleton();
    if database.class_exists(class) {
        return Some(class.to_owned());
    }
    let scripts = script_classes();
    let base_of =
        |name: &String| scripts.iter().find(|script| script.name == *name).map(|s| s.base.clone());
    // Bounded, since classes can be made to extend each other.
    let mut bases = std::iter::successors(Some(class.to_owned()), base_of).take(scripts.len() + 1);
    bases.find(|base| database.class_exists(base))
}

/// Whether `class` is the engine class `base`, or extends it.
pub fn extends(class: &str, base: &str) -> bool {
    native_base(class).is_some_and(|native| ClassDb::singleton().is_parent_class(&native, base))
}

/// An object's script, and the scripts that it extends.
pub fn scripts_of(object: &Gd<Object>) -> impl Iterator<Item = Gd<Script>> + use<> {
    std::iter::successors(object.get_script(), |script| script.get_base_script())
}

pub fn is_a(object: &Gd<Object>, class: &str) -> bool {
    object.is_class(class) || scripts_of(object).any(|script| script.get_global_name() == class)
}

fn is_usable(class: &str) -> bool {
    let database = ClassDb::singleton();
    database.can_instantiate(class) && database.class_get_api_type(class) != ApiType::EDITOR
}

fn usable_heirs(base: &str) -> Vec<String> {
    let heirs = ClassDb::singleton().get_inheriters_from_class(base);
    heirs.as_slice().iter().map(GString::to_string).filter(|heir| is_usable(heir)).collect()
}

/// The error for a name that is no class extending `base`.
pub fn unknown(class: &str, base: &str) -> Error {
    let names = usable_heirs(base)
        .into_iter()
        .chain(script_classes().into_iter().map(|script| script.name));
    Error::new(Code::NotFound, format!("'{class:.80}' is not a class that extends {base}."))
        .suggest(class, names)
        .or_hint("Use an engine class or a script's class_name.")
}

/// A new object of `class`, which must extend `T`.
pub fn instantiate<T: Inherits<Object>>(class: &str) -> Result<Gd<T>> {
    thread_local! {
        /// The engine classes that have passed the checks below, each with what it was asked as.
        static SOUND: RefCell<HashSet<(ClassId, String)>> = RefCell::default();
    }
    let (database, key) = (ClassDb::singleton(), (T::class_id(), class.to_owned()));
    if SOUND.with_borrow(|sound| sound.contains(&key))
        && let Ok(object) = database.instantiate(class).try_to()
    {
        return Ok(object);
    }
    let wanted = T::class_id().to_string();
    let native = native_base(class).filter(|native| database.is_parent_class(native, &wanted));
    let native = native.ok_or_else(|| unknown(class, &wanted))?;
    if !is_usable(&native) {
        return Err(Error::argument(format!("{class} is abstract, or only for the editor.")).hint(
            format!("Use a class that extends it: {:.400}.", usable_heirs(&native).join(", ")),
        ));
    }
    let path = (native != class).then(|| script_path(class)).flatten();
    if native == class {
        SOUND.with_borrow_mut(|sound| sound.insert(key));
    }
    let script = path.map(|path| load_resource(&path)).transpose()?;
    let mut object: Gd<Object> = database.instantiate(&native).to();
    if let Some(script) = script {
        object.set("script", &script.to_variant());
    }
    Ok(object.cast())
}
