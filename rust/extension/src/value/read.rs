//! Variants out.

use godot::global::type_convert;
use godot::prelude::*;
use godot_mcp_protocol::limits::VALUE_DEPTH;
use godot_mcp_protocol::value::{ELIDED, Type, Value, encode};
use godot_mcp_protocol::{Json, Object as Fields, json};

use super::{Codec, Property, math, type_name};
use crate::nodes;

/// How many values a [`Codec::brief`] one may hold.
const BRIEF: usize = 160;

impl Codec {
    pub fn read(&self, variant: &Variant) -> Value {
        self.reader(usize::MAX).read(variant, 0).unwrap_or(Value::Nil)
    }

    /// With objects as bare ids, for comparing values or finding a member.
    pub(super) fn read_shallow(&self, variant: &Variant) -> Value {
        Reader { objects_by_id: true, ..self.reader(usize::MAX) }
            .read(variant, 0)
            .unwrap_or(Value::Nil)
    }

    pub fn whole(&self, variant: &Variant) -> Json {
        encode(&self.read(variant))
    }

    /// Whether saving two resources would write the same. False too if they are very large.
    pub fn store_alike(&self, resources: [&Gd<Resource>; 2]) -> bool {
        const VALUES: usize = 100_000;
        let [a, b] =
            resources.map(|it| self.reader(VALUES).changed_properties(&it.clone().upcast(), 0));
        a.is_some() && a == b
    }

    /// As `whole`, for a value that code returned: long byte arrays become a preview.
    pub fn result(&self, variant: &Variant) -> Json {
        let value = Reader { previews_bytes: true, ..self.reader(usize::MAX) }.read(variant, 0);
        value.as_ref().map_or(Json::Null, encode)
    }

    /// As `whole`, unless it is large: then only its type and size.
    pub fn brief(&self, variant: &Variant) -> Json {
        if let Some(value) = self.reader(BRIEF).read(variant, 0) {
            return encode(&value);
        }
        match variant.try_to::<Gd<Object>>() {
            Ok(object) => json!({"class": object.get_class().to_string(), ELIDED: true}),
            Err(_) => {
                json!({"type": type_name(variant.get_type()), "size": size(variant), ELIDED: true})
            }
        }
    }

    /// Whether `json` is the [`Self::whole`] of `variant`, at a cost bounded by the size of `json`.
    pub(super) fn is_whole(&self, json: &Json, variant: &Variant) -> bool {
        let values = godot_mcp_protocol::reply::size(json);
        values > BRIEF
            && self.reader(values).read(variant, 0).is_some_and(|value| encode(&value) == *json)
    }

    fn reader(&self, values: usize) -> Reader<'_> {
        Reader {
            root: self.root.as_ref(),
            values,
            objects_by_id: false,
            previews_bytes: false,
            open: Vec::new(),
            open_containers: Vec::new(),
            after_cycle: None,
        }
    }
}

struct Reader<'a> {
    root: Option<&'a Gd<Node>>,
    /// How many more values may be read.
    values: usize,
    objects_by_id: bool,
    previews_bytes: bool,
    /// The resources being read, which may refer back to each other.
    open: Vec<InstanceId>,
    open_containers: Vec<Variant>,
    /// How many more containers and resources may be opened, once one is known to hold itself.
    after_cycle: Option<usize>,
}

impl Reader<'_> {
    /// `None` if it holds too many values.
    fn read(&mut self, variant: &Variant, depth: usize) -> Option<Value> {
        self.values = self.values.checked_sub(1)?;
        if depth > VALUE_DEPTH {
            return Some(Value::Opaque("<nested too deep>".into()));
        }
        Some(match variant.get_type() {
            VariantType::NIL => Value::Nil,
            VariantType::BOOL => Value::Bool(variant.to()),
            VariantType::INT => Value::Int(variant.to()),
            VariantType::FLOAT => Value::Float(variant.to()),
            VariantType::STRING => Value::String(variant.to()),
            VariantType::STRING_NAME => Value::StringName(variant.to_string()),
            VariantType::NODE_PATH => Value::NodePath(variant.to_string()),
            VariantType::RID => Value::Rid(variant.to::<Rid>().to_u64()),
            VariantType::OBJECT => match variant.try_to::<Gd<Object>>() {
                Ok(object) => self.object(object, depth)?,
                Err(_) => Value::Nil,
            },
            VariantType::CALLABLE => {
                let callable: Callable = variant.to();
                match self.node_path(callable.object()).zip(callable.method_name()) {
                    Some((node, method)) => Value::Callable { node, method: method.to_string() },
                    None => Value::Opaque(variant.to_string()),
                }
            }
            VariantType::SIGNAL => {
                let signal: Signal = variant.to();
                match self.node_path(signal.object()) {
                    Some(node) => Value::Signal { node, signal: signal.name().to_string() },
                    None => Value::Opaque(variant.to_string()),
                }
            }
            VariantType::DICTIONARY | VariantType::ARRAY => self.container(variant, depth)?,
            VariantType::PACKED_BYTE_ARRAY if self.previews_bytes && size(variant) > 64 => {
                let bytes: PackedByteArray = variant.to();
                let field = |key: &str, value| (Value::String(key.into()), value);
                Value::Dictionary(vec![
                    field("type", Value::String("PackedByteArray".into())),
                    field("size", Value::Int(bytes.len() as i64)),
                    field("preview_hex", Value::String(hex::encode(&bytes.as_slice()[..16]))),
                ])
            }
            other => match math::read(variant) {
                Some(value) => value,
                None => match Type::named(&type_name(other)) {
                    Some(Type::Packed(kind)) if size(variant) <= self.values => {
                        let array = type_convert(variant, VariantType::ARRAY.ord().into());
                        Value::Packed(kind, self.items(&array, depth)?)
                    }
                    _ => return None,
                },
            },
        })
    }

    /// Whether to read what a container or a resource holds. Where each links to its neighbours,
    /// the ways through them are past counting.
    fn may_open(&mut self, is_open: bool) -> bool {
        const AFTER_CYCLE: usize = 1_000;
        self.after_cycle = match self.after_cycle {
            Some(left) if !is_open => Some(left.saturating_sub(1)),
            left => left.or(is_open.then_some(AFTER_CYCLE)),
        };
        !is_open && self.after_cycle != Some(0)
    }

    fn container(&mut self, container: &Variant, depth: usize) -> Option<Value> {
        let is_open = self.open_containers.iter().any(|it| godot::global::is_same(it, container));
        if !self.may_open(is_open) {
            return Some(Value::Opaque(if is_open { "<cycle>" } else { "<left out>" }.into()));
        }
        self.open_containers.push(container.clone());
        let value = if container.get_type() == VariantType::ARRAY {
            Value::Array(self.items(container, depth)?)
        } else {
            let entry =
                |(key, value)| Some((self.read(&key, depth + 1)?, self.read(&value, depth + 1)?));
            let entries = container.to::<AnyDictionary>();
            Value::Dictionary(entries.iter_shared().map(entry).collect::<Option<_>>()?)
        };
        self.open_containers.pop();
        Some(value)
    }

    fn items(&mut self, array: &Variant, depth: usize) -> Option<Vec<Value>> {
        array.to::<AnyArray>().iter_shared().map(|item| self.read(&item, depth + 1)).collect()
    }

    fn node_path(&self, object: Option<Gd<Object>>) -> Option<String> {
        let node = object?.try_cast::<Node>().ok()?;
        match self.root.filter(|root| **root == node || root.is_ancestor_of(&node)) {
            Some(root) => Some(nodes::path_of(root, &node)),
            None if node.is_inside_tree() && !crate::engine::is_editor() => {
                Some(node.get_path().to_string())
            }
            None => None,
        }
    }

    fn object(&mut self, object: Gd<Object>, depth: usize) -> Option<Value> {
        if self.objects_by_id {
            return Some(Value::Instance(object.instance_id().to_i64()));
        }
        let resource = match object.try_cast::<Resource>() {
            Ok(resource) => resource,
            Err(object) => {
                let text = || Value::Opaque(object.to_variant().to_string());
                return Some(self.node_path(Some(object.clone())).map_or_else(text, Value::Node));
            }
        };
        if !resource.is_built_in() {
            return Some(Value::Resource(resource.get_path().to_string()));
        }
        let class = resource.get_class().to_string();
        if !self.may_open(self.open.contains(&resource.instance_id())) {
            return Some(Value::Inline {
                class,
                properties: Fields::from_iter([(ELIDED.into(), true.into())]),
            });
        }
        self.open.push(resource.instance_id());
        let properties = self.changed_properties(&resource.upcast(), depth)?;
        self.open.pop();
        Some(Value::Inline { class, properties })
    }

    /// What saving the object would write.
    fn changed_properties(&mut self, object: &Gd<Object>, depth: usize) -> Option<Fields> {
        let mut properties = Fields::new();
        for property in Property::all(object).into_iter().filter(Property::is_stored) {
            let value = object.get(&property.name);
            if !property.is_default(object, &value) {
                properties.insert(property.name, encode(&self.read(&value, depth + 1)?));
            }
        }
        Some(properties)
    }
}

fn size(container: &Variant) -> usize {
    container.call("size", &[]).to::<i64>() as usize
}
