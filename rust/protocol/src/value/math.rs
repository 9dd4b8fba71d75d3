//! The layout of each type that is made of numbers alone.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Vector2,
    Vector3,
    Vector4,
    Color,
    Rect2,
    Plane,
    Aabb,
    Transform2D,
    Transform3D,
    Vector2i,
    Vector3i,
    Vector4i,
    Rect2i,
    Quaternion,
    Basis,
    Projection,
}

/// A named run of a shape's numbers: where it starts, and its own shape unless it is one number.
pub(super) type Part = (&'static str, usize, Option<Shape>);

impl Shape {
    /// Where two shapes have the same parts, the commoner comes first.
    pub const ALL: [Self; 16] = [
        Self::Vector2,
        Self::Vector3,
        Self::Vector4,
        Self::Color,
        Self::Rect2,
        Self::Plane,
        Self::Aabb,
        Self::Transform2D,
        Self::Transform3D,
        Self::Vector2i,
        Self::Vector3i,
        Self::Vector4i,
        Self::Rect2i,
        Self::Quaternion,
        Self::Basis,
        Self::Projection,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vector2 => "Vector2",
            Self::Vector3 => "Vector3",
            Self::Vector4 => "Vector4",
            Self::Color => "Color",
            Self::Rect2 => "Rect2",
            Self::Plane => "Plane",
            Self::Aabb => "AABB",
            Self::Transform2D => "Transform2D",
            Self::Transform3D => "Transform3D",
            Self::Vector2i => "Vector2i",
            Self::Vector3i => "Vector3i",
            Self::Vector4i => "Vector4i",
            Self::Rect2i => "Rect2i",
            Self::Quaternion => "Quaternion",
            Self::Basis => "Basis",
            Self::Projection => "Projection",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|shape| shape.name() == name)
    }

    /// The parts as replies spell them.
    pub(super) fn parts(self) -> &'static [Part] {
        const V2: Option<Shape> = Some(Shape::Vector2);
        const V3: Option<Shape> = Some(Shape::Vector3);
        const V4: Option<Shape> = Some(Shape::Vector4);
        const XYZW: &[Part] = &[("x", 0, None), ("y", 1, None), ("z", 2, None), ("w", 3, None)];
        match self {
            Self::Vector2 | Self::Vector2i => &XYZW[..2],
            Self::Vector3 | Self::Vector3i => &XYZW[..3],
            Self::Vector4 | Self::Vector4i | Self::Quaternion => XYZW,
            Self::Color => &[("r", 0, None), ("g", 1, None), ("b", 2, None), ("a", 3, None)],
            Self::Rect2 | Self::Rect2i => {
                &[("x", 0, None), ("y", 1, None), ("w", 2, None), ("h", 3, None)]
            }
            Self::Plane => &[("x", 0, None), ("y", 1, None), ("z", 2, None), ("d", 3, None)],
            Self::Aabb => &[("position", 0, V3), ("size", 3, V3)],
            Self::Transform2D => &[("x", 0, V2), ("y", 2, V2), ("origin", 4, V2)],
            Self::Basis => &[("x", 0, V3), ("y", 3, V3), ("z", 6, V3)],
            Self::Transform3D => &[("basis", 0, Some(Self::Basis)), ("origin", 9, V3)],
            Self::Projection => &[("x", 0, V4), ("y", 4, V4), ("z", 8, V4), ("w", 12, V4)],
        }
    }

    /// The parts as a constructor takes them when it is not given bare numbers.
    pub(super) fn arguments(self) -> &'static [Part] {
        match self {
            Self::Rect2 => {
                &[("position", 0, Some(Self::Vector2)), ("size", 2, Some(Self::Vector2))]
            }
            Self::Rect2i => {
                &[("position", 0, Some(Self::Vector2i)), ("size", 2, Some(Self::Vector2i))]
            }
            Self::Plane => &[("normal", 0, Some(Self::Vector3)), ("d", 3, None)],
            _ => self.parts(),
        }
    }

    pub(super) fn part(self, name: &str) -> Option<Part> {
        let name = match (self, name) {
            (Self::Rect2 | Self::Rect2i, "width") => "w",
            (Self::Rect2 | Self::Rect2i, "height") => "h",
            _ => name,
        };
        self.parts().iter().chain(self.arguments()).find(|part| part.0 == name).copied()
    }

    /// How many numbers it holds.
    pub fn size(self) -> usize {
        self.parts().iter().map(|(_, _, shape)| shape.map_or(1, Self::size)).sum()
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::Vector2i | Self::Vector3i | Self::Vector4i | Self::Rect2i)
    }

    pub(super) fn is_vector(self) -> bool {
        self.name().starts_with("Vector")
    }

    /// The numbers of a value that nothing has been set on: zero, or identity, or opaque black.
    pub(super) fn initial(self) -> Vec<f64> {
        let ones: &[usize] = match self {
            Self::Color | Self::Quaternion => &[3],
            Self::Transform2D => &[0, 3],
            Self::Basis | Self::Transform3D => &[0, 4, 8],
            Self::Projection => &[0, 5, 10, 15],
            _ => &[],
        };
        (0..self.size()).map(|index| f64::from(ones.contains(&index))).collect()
    }

    /// Converts between our order and that of engine text, which lists a basis row by row.
    pub fn swap_text_order(self, numbers: &mut [f64]) {
        if matches!(self, Self::Basis | Self::Transform3D) {
            [(1, 3), (2, 6), (5, 7)].into_iter().for_each(|(a, b)| numbers.swap(a, b));
        }
    }
}
