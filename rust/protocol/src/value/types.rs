//! The declared type of a property, which decides how a value is read.

use std::fmt;

use super::{Shape, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Takes anything, guided by the value that it holds now.
    Variant,
    Bool,
    Int,
    Float,
    String,
    StringName,
    NodePath,
    Math(Shape),
    Enum(Vec<Member>),
    /// A string that must be one of these.
    Choice(Vec<String>),
    Flags(Vec<Member>),
    /// A bit mask of 32 layers, with the names that the project gives some of them.
    Layers(Vec<Member>),
    Array(Box<Type>),
    Packed(Packed),
    Dictionary(Box<Type>, Box<Type>),
    /// Class names, separated by commas.
    Node(String),
    Resource(String),
    Callable,
    Signal,
    Rid,
}

/// A named value of an enum or of flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub value: i64,
    /// Accepted, but not offered: the constant behind an inspector label.
    pub is_alias: bool,
}

impl Member {
    pub fn new(name: impl Into<String>, value: i64) -> Self {
        Self { name: name.into(), value, is_alias: false }
    }

    /// Reads a property hint such as `Off,On,Auto:5`. Unnumbered flags count in bits.
    pub fn from_hint(hint: &str, are_flags: bool) -> Vec<Self> {
        let mut previous = -1;
        let entries = hint.split(',').enumerate().filter(|(_, entry)| !entry.is_empty());
        let member = |(index, entry): (usize, &str)| {
            let numbered =
                entry.rsplit_once(':').and_then(|(n, v)| Some((n, v.trim().parse().ok()?)));
            let implied = if are_flags { 1 << index.min(62) } else { previous + 1 };
            let (name, value) = numbered.unwrap_or((entry, implied));
            previous = value;
            Self::new(name.trim(), value)
        };
        entries.map(member).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packed {
    Byte,
    Int32,
    Int64,
    Float32,
    Float64,
    String,
    Vector2,
    Vector3,
    Vector4,
    Color,
}

impl Packed {
    pub const ALL: [Self; 10] = [
        Self::Byte,
        Self::Int32,
        Self::Int64,
        Self::Float32,
        Self::Float64,
        Self::String,
        Self::Vector2,
        Self::Vector3,
        Self::Vector4,
        Self::Color,
    ];

    pub fn element(self) -> Type {
        match self {
            Self::Byte | Self::Int32 | Self::Int64 => Type::Int,
            Self::Float32 | Self::Float64 => Type::Float,
            Self::String => Type::String,
            Self::Vector2 => Type::Math(Shape::Vector2),
            Self::Vector3 => Type::Math(Shape::Vector3),
            Self::Vector4 => Type::Math(Shape::Vector4),
            Self::Color => Type::Math(Shape::Color),
        }
    }
}

impl Type {
    pub fn untyped_array() -> Self {
        Self::Array(Box::new(Self::Variant))
    }

    pub fn untyped_dictionary() -> Self {
        Self::Dictionary(Box::new(Self::Variant), Box::new(Self::Variant))
    }

    /// The built-in type that GDScript calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "int" => Self::Int,
            "float" => Self::Float,
            "String" => Self::String,
            "StringName" => Self::StringName,
            "NodePath" => Self::NodePath,
            "Array" => Self::untyped_array(),
            "Dictionary" => Self::untyped_dictionary(),
            "Callable" => Self::Callable,
            "Signal" => Self::Signal,
            "RID" => Self::Rid,
            _ => match name.strip_prefix("Packed").and_then(|rest| rest.strip_suffix("Array")) {
                Some(element) => {
                    Self::Packed(*Packed::ALL.iter().find(|kind| format!("{kind:?}") == element)?)
                }
                None => Self::Math(Shape::named(name)?),
            },
        })
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Nil | Value::Instance(_) | Value::Opaque(_) => Self::Variant,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::String(_) => Self::String,
            Value::StringName(_) => Self::StringName,
            Value::NodePath(_) => Self::NodePath,
            Value::Math(shape, _) => Self::Math(*shape),
            Value::Array(_) => Self::untyped_array(),
            Value::Packed(kind, _) => Self::Packed(*kind),
            Value::Dictionary(_) => Self::untyped_dictionary(),
            Value::Node(_) => Self::Node("Node".into()),
            Value::Resource(_) | Value::Inline { .. } => Self::Resource("Resource".into()),
            Value::Callable { .. } => Self::Callable,
            Value::Signal { .. } => Self::Signal,
            Value::Rid(_) => Self::Rid,
        }
    }

    /// The name of an enum's value, or the names of the flags that are set.
    pub fn label(&self, value: &Value) -> Option<String> {
        let (Self::Enum(members) | Self::Flags(members), Value::Int(value)) = (self, value) else {
            return None;
        };
        let is_set = |member: &&Member| match self {
            Self::Enum(_) => member.value == *value,
            _ => member.value != 0 && value & member.value == member.value,
        };
        let set = members.iter().filter(|member| !member.is_alias).filter(is_set);
        let names: Vec<&str> = set.map(|member| member.name.as_str()).collect();
        match self {
            Self::Enum(_) => names.first().map(|name| (*name).to_owned()),
            _ => (!names.is_empty()).then(|| names.join("|")),
        }
    }
}

/// As GDScript spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int | Self::Enum(_) | Self::Flags(_) | Self::Layers(_) => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Choice(_) => f.write_str("String"),
            Self::Rid => f.write_str("RID"),
            Self::Math(shape) => f.write_str(shape.name()),
            Self::Packed(kind) => write!(f, "Packed{kind:?}Array"),
            Self::Array(element) if **element == Self::Variant => f.write_str("Array"),
            Self::Array(element) => write!(f, "Array[{element}]"),
            Self::Dictionary(..) if *self == Self::untyped_dictionary() => {
                f.write_str("Dictionary")
            }
            Self::Dictionary(key, value) => write!(f, "Dictionary[{key}, {value}]"),
            Self::Node(class) | Self::Resource(class) => f.write_str(class),
            Self::Variant
            | Self::String
            | Self::StringName
            | Self::NodePath
            | Self::Callable
            | Self::Signal => write!(f, "{self:?}"),
        }
    }
}
