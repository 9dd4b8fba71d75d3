//! Tools for theme files.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Json, Object};

choice! {
    #[derive(Default)]
    pub enum StyleKind {
        #[default]
        Flat,
        Line,
        Empty,
        Texture,
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ThemeType {
    pub theme_path: String,
    pub theme_type: String,
    /// Makes theme_type a variation of this
    pub base_type: Option<String>,
}

tools! {
    "theme";

    /// Write a blank theme. Use it as a Control's theme, or as the setting gui/theme/custom.
    #[tool("create_theme", "Create Theme", Editor, Edits)]
    pub struct CreateTheme {
        pub theme_path: String,
        #[serde(default)]
        pub overwrite: bool,
        pub default_font: Option<String>,
        pub default_font_size: Option<u16>,
    }

    /// Set a colour in a theme file, such as Button's font_color.
    #[tool("set_theme_color", "Set Theme Color", Editor, Edits)]
    pub struct SetThemeColor {
        #[serde(flatten)]
        pub of: ThemeType,
        pub color_name: String,
        pub color: Json,
    }

    /// Set a font or its size in a theme file, such as Label's font.
    #[tool("set_theme_font", "Set Theme Font", Editor, Edits)]
    pub struct SetThemeFont {
        #[serde(flatten)]
        pub of: ThemeType,
        pub font_name: String,
        pub font_path: Option<String>,
        pub font_size: Option<u16>,
    }

    /// Set a constant in a theme file, such as VBoxContainer's separation.
    #[tool("set_theme_constant", "Set Theme Constant", Editor, Edits)]
    pub struct SetThemeConstant {
        #[serde(flatten)]
        pub of: ThemeType,
        pub constant_name: String,
        pub value: i32,
    }

    /// Put a new style box in a theme file, such as Button's normal.
    #[tool("set_stylebox", "Set Style Box", Editor, Edits)]
    pub struct SetStylebox {
        #[serde(flatten)]
        pub of: ThemeType,
        pub stylebox_name: String,
        #[serde(default)]
        pub stylebox_type: StyleKind,
        /// border_width, corner_radius and *_margin set all four sides
        #[serde(default)]
        pub properties: Object,
    }

    /// The items of a theme file, by control type.
    #[tool("get_theme_info", "Theme Info", Editor, Reads)]
    pub struct GetThemeInfo {
        pub theme_path: String,
        /// Only this one
        pub theme_type: Option<String>,
    }
}
