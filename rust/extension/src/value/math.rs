//! Vectors, colours and transforms as the flat numbers that the codec works on.

use godot::prelude::*;
use godot_mcp_protocol::value::{Shape, Value};

trait Flat: Sized {
    fn flatten(&self, numbers: &mut Vec<f64>);
    fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self;
}

impl Flat for f32 {
    fn flatten(&self, numbers: &mut Vec<f64>) {
        numbers.push((*self).into());
    }

    fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self {
        numbers.next().unwrap_or_default() as f32
    }
}

impl Flat for i32 {
    fn flatten(&self, numbers: &mut Vec<f64>) {
        numbers.push((*self).into());
    }

    fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self {
        numbers.next().unwrap_or_default() as i32
    }
}

impl Flat for Basis {
    fn flatten(&self, numbers: &mut Vec<f64>) {
        self.to_cols().iter().for_each(|column| column.flatten(numbers));
    }

    fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self {
        Self::from_cols(Flat::take(numbers), Flat::take(numbers), Flat::take(numbers))
    }
}

impl Flat for Projection {
    fn flatten(&self, numbers: &mut Vec<f64>) {
        self.cols.iter().for_each(|column| column.flatten(numbers));
    }

    fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self {
        Self::new(std::array::from_fn(|_| Flat::take(numbers)))
    }
}

/// Each row is a type, its tag, and its fields in the codec's order unless it is written above.
macro_rules! shapes {
    ($($shape:ident $tag:ident $({ $($field:ident),+ })?;)+) => {
        $($(impl Flat for $shape {
            fn flatten(&self, numbers: &mut Vec<f64>) {
                $(self.$field.flatten(numbers);)+
            }

            fn take(numbers: &mut dyn Iterator<Item = f64>) -> Self {
                Self { $($field: Flat::take(numbers)),+ }
            }
        })?)+

        pub(super) fn read(variant: &Variant) -> Option<Value> {
            let mut numbers = Vec::new();
            let shape = match variant.get_type() {
                $(VariantType::$tag => {
                    variant.to::<$shape>().flatten(&mut numbers);
                    Shape::$shape
                })+
                _ => return None,
            };
            Some(Value::Math(shape, numbers))
        }

        pub(super) fn make(shape: Shape, numbers: Vec<f64>) -> Variant {
            match shape {
                $(Shape::$shape => $shape::take(&mut numbers.into_iter()).to_variant(),)+
            }
        }
    };
}

shapes! {
    Vector2 VECTOR2 { x, y };
    Vector2i VECTOR2I { x, y };
    Vector3 VECTOR3 { x, y, z };
    Vector3i VECTOR3I { x, y, z };
    Vector4 VECTOR4 { x, y, z, w };
    Vector4i VECTOR4I { x, y, z, w };
    Quaternion QUATERNION { x, y, z, w };
    Color COLOR { r, g, b, a };
    Rect2 RECT2 { position, size };
    Rect2i RECT2I { position, size };
    Plane PLANE { normal, d };
    Aabb AABB { position, size };
    Transform2D TRANSFORM2D { a, b, origin };
    Transform3D TRANSFORM3D { basis, origin };
    Basis BASIS;
    Projection PROJECTION;
}
