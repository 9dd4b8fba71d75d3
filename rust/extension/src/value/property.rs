//! The engine's description of a property, and the codec's type for it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::global::type_string;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags as Usage};
use godot_mcp_project::gdscript;
use godot_mcp_protocol::value::{Member, Type};
use godot_mcp_protocol::{Code, Error, Result};

use crate::classes;
use crate::dispatch::drop_later;
use crate::engine::{field, setting_text, string, text};

/// The types that a hint can narrow.
const HINTED: [VariantType; 6] = [
    VariantType::INT,
    VariantType::STRING,
    VariantType::STRING_NAME,
    VariantType::OBJECT,
    VariantType::ARRAY,
    VariantType::DICTIONARY,
];

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    kind: VariantType,
    hint: i32,
    hint_string: String,
    class_name: String,
    usage: u64,
}

/// The name that GDScript has for a built-in type.
pub fn type_name(kind: VariantType) -> String {
    thread_local!(static NAMES: RefCell<HashMap<i32, String>> = RefCell::default());
    let ask = || type_string(kind.ord().into()).to_string();
    NAMES.with_borrow_mut(|names| names.entry(kind.ord()).or_insert_with(ask).clone())
}

impl Property {
    /// Reads one entry of `get_property_list`, or one argument of a method or signal.
    pub fn new(entry: &VarDictionary) -> Self {
        Self::reader(None)(entry).expect("every usage is wanted")
    }

    /// Makes the keys once for a whole list, and reads no further in an entry that has none of the
    /// `wanted` flags. Each look-up is a call into the engine.
    fn reader(wanted: Option<Usage>) -> impl Fn(&VarDictionary) -> Option<Self> {
        let [name, kind, hint, hint_string, class_name, usage] =
            ["name", "type", "hint", "hint_string", "class_name", "usage"]
                .map(|key| key.to_variant());
        move |entry| {
            let number = |key: &Variant| entry.get_or_nil(key).to::<i64>();
            let text = |key: &Variant| string(&entry.get_or_nil(key).stringify());
            let usage = number(&usage) as u64;
            if wanted.is_some_and(|wanted| usage & wanted.ord() == 0) {
                return None;
            }
            let kind = VariantType::from_ord(number(&kind) as i32);
            let hint = if HINTED.contains(&kind) { number(&hint) as i32 } else { 0 };
            let is_object = kind == VariantType::OBJECT;
            Some(Self {
                name: text(&name),
                kind,
                hint,
                hint_string: if hint == 0 { String::new() } else { text(&hint_string) },
                class_name: if is_object { text(&class_name) } else { String::new() },
                usage,
            })
        }
    }

    fn list(entries: &Array<VarDictionary>, wanted: Option<Usage>) -> Vec<Self> {
        let read = Self::reader(wanted);
        entries.iter_shared().filter_map(|entry| read(&entry)).collect()
    }

    fn untyped(name: &str, kind: VariantType, hint: i32, hint_string: &str) -> Self {
        let usage = Usage::DEFAULT.ord();
        Self {
            name: name.into(),
            kind,
            hint,
            hint_string: hint_string.into(),
            class_name: String::new(),
            usage,
        }
    }

    /// The object's properties now, with the inspector's headings between them.
    pub fn all(object: &Gd<Object>) -> Vec<Self> {
        Self::list(&object.get_property_list(), None)
    }

    /// Those that the inspector shows, and its categories.
    pub fn shown(object: &Gd<Object>) -> Vec<Self> {
        let entries = object.get_property_list();
        let shown = Self::list(&entries, Some(Usage::EDITOR | Usage::CATEGORY));
        drop_later(entries);
        shown
    }

    /// What every object of an engine class has. Cached, as asking takes a fifth of a millisecond.
    pub fn of_class(class: &str) -> Rc<[Self]> {
        thread_local! {
            static CACHE: RefCell<HashMap<String, Rc<[Property]>>> = RefCell::default();
        }
        CACHE.with_borrow(|cache| cache.get(class).cloned()).unwrap_or_else(|| {
            let list = ClassDb::singleton().class_get_property_list(class);
            let properties: Rc<[Self]> = Self::list(&list, None).into();
            CACHE.with_borrow_mut(|cache| cache.insert(class.to_owned(), properties.clone()));
            properties
        })
    }

    pub fn find(object: &Gd<Object>, name: &str) -> Result<Self> {
        let is_it = |property: &&Self| property.name == name && !property.is_heading();
        let class = object.get_class().to_string();
        // An object narrows or fills in its class's enums, as with the names of its animations.
        let is_fixed = |property: &&Self| property.hint != PropertyHint::ENUM.ord();
        if let Some(property) = Self::of_class(&class).iter().find(is_it).filter(is_fixed) {
            return Ok(property.clone());
        }
        if name
            .strip_prefix("metadata/")
            .is_some_and(|key| gdscript::is_identifier(key) && key.is_ascii())
        {
            return Ok(Self::untyped(name, VariantType::NIL, 0, ""));
        }
        let all = Self::all(object);
        all.iter().find(is_it).cloned().ok_or_else(|| {
            let names = all.iter().filter(|property| !property.is_heading()).map(|p| &p.name);
            Error::new(Code::PropertyNotFound, format!("{class} has no property '{name:.80}'."))
                .suggest(name, names)
                .or_hint("get_node_properties lists them. A script's variable needs @export.")
        })
    }

    fn has(&self, usage: Usage) -> bool {
        self.usage & usage.ord() != 0
    }

    pub fn is_heading(&self) -> bool {
        self.has(Usage::CATEGORY | Usage::GROUP | Usage::SUBGROUP)
    }

    pub fn is_category(&self) -> bool {
        self.has(Usage::CATEGORY)
    }

    pub fn is_stored(&self) -> bool {
        self.has(Usage::STORAGE)
    }

    pub fn may_store_node_paths(&self) -> bool {
        use VariantType as Kind;
        self.is_stored()
            && matches!(self.kind, Kind::NODE_PATH | Kind::ARRAY | Kind::DICTIONARY | Kind::NIL)
    }

    pub fn is_shown(&self) -> bool {
        self.has(Usage::EDITOR)
    }

    pub fn is_from_script(&self) -> bool {
        self.has(Usage::SCRIPT_VARIABLE)
    }

    /// Whether null unsets it, as with a theme override or a shader parameter.
    pub fn is_optional(&self) -> bool {
        self.has(Usage::CHECKABLE) || self.name.starts_with("shader_parameter/")
    }

    /// Whether `value` is what a new object has, so that saving would not write it.
    pub fn is_default(&self, object: &Gd<Object>, value: &Variant) -> bool {
        // The editor's stand-in for a script does not mark the script's variables as such.
        let scripted = object.get_script().map(|it| it.get_property_default_value(&self.name));
        let default = scripted.filter(|default| !default.is_nil()).unwrap_or_else(|| {
            let class = StringName::from(&object.get_class());
            ClassDb::singleton().class_get_property_default_value(&class, &self.name)
        });
        *value == default || (value.get_type() == VariantType::OBJECT && !value.booleanize())
    }

    fn hint(&self) -> PropertyHint {
        PropertyHint::try_from_ord(self.hint).unwrap_or(PropertyHint::NONE)
    }

    /// The type that a value for it is decoded by.
    pub fn declared(&self) -> Type {
        let layers = layer_names(self.hint()).filter(|_| self.kind == VariantType::INT);
        layers.map_or_else(|| self.described(), Type::Layers)
    }

    /// As [`Self::declared`] without the names of layers, which take 32 look-ups.
    pub fn described(&self) -> Type {
        let hint = self.hint();
        let hinted = || self.hint_string.split(';').map(|element| element_type(element, hint));
        let has_hint = !self.hint_string.is_empty();
        match (self.kind, hint) {
            (VariantType::INT, PropertyHint::ENUM) if has_hint => {
                Type::Enum(Member::from_hint(&self.hint_string, false))
            }
            (VariantType::INT, PropertyHint::FLAGS) if has_hint => {
                Type::Flags(Member::from_hint(&self.hint_string, true))
            }
            (VariantType::INT, _) => Type::Int,
            (VariantType::STRING | VariantType::STRING_NAME, PropertyHint::ENUM) if has_hint => {
                Type::Choice(self.hint_string.split(',').map(String::from).collect())
            }
            (VariantType::OBJECT, PropertyHint::RESOURCE_TYPE) if has_hint => {
                Type::Resource(self.hint_string.clone())
            }
            (VariantType::OBJECT, PropertyHint::NODE_TYPE) if has_hint => {
                Type::Node(self.hint_string.clone())
            }
            (VariantType::OBJECT, _) => named_type(&self.class_name),
            (VariantType::ARRAY, _) => {
                Type::Array(Box::new(hinted().next().unwrap_or(Type::Variant)))
            }
            (VariantType::DICTIONARY, _) => {
                let mut types = hinted().map(Box::new);
                let mut next = || types.next().unwrap_or(Box::new(Type::Variant));
                Type::Dictionary(next(), next())
            }
            (kind, _) => Type::named(&type_name(kind)).unwrap_or(Type::Variant),
        }
    }

    /// As [`Self::declared`], with constants such as `PROCESS_MODE_ALWAYS` beside the labels.
    pub fn declared_with_constants(&self, object: &Gd<Object>) -> Type {
        let mut declared = self.declared();
        if let Type::Enum(members) | Type::Flags(members) = &mut declared {
            let (mut database, class) =
                (ClassDb::singleton(), StringName::from(&object.get_class()));
            // Only the getter's return type names the enum.
            let getter = database.class_get_property_getter(&class, &self.name).to_string();
            let methods = database.class_get_method_list(&class);
            let returned = methods.iter_shared().find(|method| text(method, "name") == getter);
            let enumeration = returned.map(|method| text(&field(&method, "return"), "class_name"));
            if let Some((owner, name)) =
                enumeration.as_deref().and_then(|name| name.split_once('.'))
            {
                for constant in database.class_get_enum_constants(owner, name).as_slice() {
                    let value =
                        database.class_get_integer_constant(owner, &StringName::from(constant));
                    if !constant.ends_with("_MAX") {
                        members.push(Member { name: constant.to_string(), value, is_alias: true });
                    }
                }
            }
        }
        declared
    }
}

fn named_type(name: &str) -> Type {
    Type::named(name).unwrap_or_else(|| match name {
        _ if classes::extends(name, "Node") => Type::Node(name.into()),
        _ if classes::extends(name, "Resource") => Type::Resource(name.into()),
        _ => Type::Variant,
    })
}

/// Reads a container's hint for its elements: a type's name, or `type/hint:hint_string`.
fn element_type(element: &str, hint: PropertyHint) -> Type {
    let coded = element.split_once(':').and_then(|(codes, hint_string)| {
        let (kind, hint) = codes.split_once('/').unwrap_or((codes, "0"));
        let kind = VariantType::try_from_ord(kind.parse().ok()?)?;
        Some(Property::untyped("", kind, hint.parse().ok()?, hint_string).declared())
    });
    let is_named = matches!(hint, PropertyHint::ARRAY_TYPE | PropertyHint::DICTIONARY_TYPE);
    coded.unwrap_or_else(|| if is_named { named_type(element) } else { Type::Variant })
}

/// The names that the project gives to the layers of a mask with this hint.
fn layer_names(hint: PropertyHint) -> Option<Vec<Member>> {
    let group = match hint {
        PropertyHint::LAYERS_2D_PHYSICS => "2d_physics",
        PropertyHint::LAYERS_2D_RENDER => "2d_render",
        PropertyHint::LAYERS_2D_NAVIGATION => "2d_navigation",
        PropertyHint::LAYERS_3D_PHYSICS => "3d_physics",
        PropertyHint::LAYERS_3D_RENDER => "3d_render",
        PropertyHint::LAYERS_3D_NAVIGATION => "3d_navigation",
        PropertyHint::LAYERS_AVOIDANCE => "avoidance",
        _ => return None,
    };
    let layer =
        |n: u32| Member::new(setting_text(&format!("layer_names/{group}/layer_{n}")), 1 << (n - 1));
    Some((1..=32).map(layer).filter(|layer| !layer.name.is_empty()).collect())
}
