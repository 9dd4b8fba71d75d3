//! Variants in.

use godot::global::type_convert;
use godot::prelude::*;
use godot_mcp_protocol::value::{Packed, Type, Value};
use godot_mcp_protocol::{Code, Error, Result};

use super::{Codec, load_resource, math};
use crate::{classes, nodes};

impl Codec {
    /// `current` gives typed containers their element types.
    pub(super) fn make(&self, value: Value, declared: &Type, current: &Variant) -> Result<Variant> {
        Ok(match value {
            Value::Nil | Value::Instance(_) | Value::Opaque(_) => Variant::nil(),
            Value::Bool(value) => value.to_variant(),
            Value::Int(value) => value.to_variant(),
            Value::Float(value) => value.to_variant(),
            Value::String(text) if current.get_type() == VariantType::STRING_NAME => {
                StringName::from(&text).to_variant()
            }
            Value::String(text) => text.to_variant(),
            Value::StringName(text) => StringName::from(&text).to_variant(),
            Value::NodePath(text) => NodePath::from(&text).to_variant(),
            Value::Math(shape, numbers) => math::make(shape, numbers),
            Value::Rid(id) => Rid::new(id).to_variant(),
            Value::Packed(kind, items) => {
                let array = self.array(items, &Type::Variant, &Variant::nil())?;
                type_convert(&array.to_variant(), packed_type(kind).ord().into())
            }
            Value::Array(items) => {
                let element =
                    if let Type::Array(element) = declared { element } else { &Type::Variant };
                typed_like(current, self.array(items, element, current)?.to_variant())?
            }
            Value::Dictionary(entries) => {
                typed_like(current, self.dictionary(entries, declared, current)?)?
            }
            Value::Node(path) => of_class(self.node(&path)?.upcast(), declared)?,
            Value::Resource(path) => of_class(load_resource(&path)?.upcast(), declared)?,
            Value::Inline { class, properties } => {
                let resource = classes::instantiate::<Resource>(&class)?.upcast();
                self.fill(&resource, &properties).map_err(|error| error.within(&class))?;
                of_class(resource, declared)?
            }
            Value::Callable { node, method } => self.node(&node)?.callable(&method).to_variant(),
            Value::Signal { node, signal } => {
                Signal::from_object_signal(&self.node(&node)?, &signal).to_variant()
            }
        })
    }

    fn array(&self, items: Vec<Value>, element: &Type, current: &Variant) -> Result<VarArray> {
        let held = current.try_to::<AnyArray>().ok();
        let item = |(index, item)| {
            let current = held.as_ref().and_then(|held| held.get(index)).unwrap_or_default();
            self.make(item, element, &current)
                .map_err(|error| error.within(format!("item {index}")))
        };
        items.into_iter().enumerate().map(item).collect()
    }

    fn dictionary(
        &self,
        entries: Vec<(Value, Value)>,
        declared: &Type,
        current: &Variant,
    ) -> Result<Variant> {
        let (key_type, value_type) = match declared {
            Type::Dictionary(key, value) => (&**key, &**value),
            _ => (&Type::Variant, &Type::Variant),
        };
        let held = current.try_to::<AnyDictionary>().ok();
        let mut dictionary = VarDictionary::new();
        for (key, value) in entries {
            let key = self.make(key, key_type, &Variant::nil())?;
            let current = held.as_ref().and_then(|held| held.get(&key)).unwrap_or_default();
            dictionary.set(&key, &self.make(value, value_type, &current)?);
        }
        Ok(dictionary.to_variant())
    }

    fn node(&self, path: &str) -> Result<Gd<Node>> {
        let root = self.root.as_ref().ok_or_else(|| {
            Error::new(Code::InvalidValue, "A node cannot be stored here.")
                .hint("Store its path as text.")
        })?;
        nodes::find(root, path)
    }
}

/// `container` with the element types of `model`, since typed properties refuse untyped containers.
fn typed_like(model: &Variant, container: Variant) -> Result<Variant> {
    if model.get_type() != container.get_type() || !model.call("is_typed", &[]).booleanize() {
        return Ok(container);
    }
    let typed = model.call("duplicate", &[]);
    let (_, errors) = crate::log::capture(|| typed.call("assign", &[container]));
    if errors.is_empty() {
        return Ok(typed);
    }
    Err(Error::new(
        Code::InvalidValue,
        format!("The elements do not fit: {}.", crate::log::reason(&errors)),
    )
    .hint("Send elements of the container's own type."))
}

fn of_class(object: Gd<Object>, declared: &Type) -> Result<Variant> {
    let (Type::Node(allowed) | Type::Resource(allowed)) = declared else {
        return Ok(object.to_variant());
    };
    let allowed: Vec<&str> =
        allowed.split(',').map(str::trim).filter(|class| !class.starts_with('-')).collect();
    if allowed.iter().any(|class| classes::is_a(&object, class)) {
        return Ok(object.to_variant());
    }
    let allowed = allowed.join(" or ");
    Err(Error::new(
        Code::InvalidValue,
        format!("Expected {allowed}, got a {}.", object.get_class()),
    )
    .hint(format!("Send something that is or extends {allowed}.")))
}

fn packed_type(kind: Packed) -> VariantType {
    match kind {
        Packed::Byte => VariantType::PACKED_BYTE_ARRAY,
        Packed::Int32 => VariantType::PACKED_INT32_ARRAY,
        Packed::Int64 => VariantType::PACKED_INT64_ARRAY,
        Packed::Float32 => VariantType::PACKED_FLOAT32_ARRAY,
        Packed::Float64 => VariantType::PACKED_FLOAT64_ARRAY,
        Packed::String => VariantType::PACKED_STRING_ARRAY,
        Packed::Vector2 => VariantType::PACKED_VECTOR2_ARRAY,
        Packed::Vector3 => VariantType::PACKED_VECTOR3_ARRAY,
        Packed::Vector4 => VariantType::PACKED_VECTOR4_ARRAY,
        Packed::Color => VariantType::PACKED_COLOR_ARRAY,
    }
}
