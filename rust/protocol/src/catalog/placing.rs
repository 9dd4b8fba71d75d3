//! Parameters that the tools which add one kind of node have in common.

use schemars::JsonSchema;
use serde::Deserialize;

choice! {
    #[derive(Default)]
    pub enum Dimension {
        #[default]
        #[serde(rename = "3d")]
        ThreeD,
        #[serde(rename = "2d")]
        TwoD,
    }
}

impl Dimension {
    /// `RayCast3D` for `RayCast`.
    pub fn class(self, stem: &str) -> String {
        format!("{stem}{}", self.pick("2D", "3D"))
    }

    pub fn pick<T>(self, flat: T, spatial: T) -> T {
        if self == Self::TwoD { flat } else { spatial }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Child {
    #[serde(default)]
    pub parent_path: String,
    pub node_name: Option<String>,
}
