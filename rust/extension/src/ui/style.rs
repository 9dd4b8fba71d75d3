//! Colours, icons and sizes from the editor's theme.

use godot::classes::{Control, Image, ImageTexture, Texture2D};
use godot::prelude::*;

use super::state::Phase;
use crate::editor::interface;

fn themed() -> Gd<Control> {
    interface().get_base_control().expect("the editor has a base control")
}

pub fn colour(name: &str) -> Color {
    themed().get_theme_color_ex(name).theme_type("Editor").done()
}

pub fn icon(name: &str) -> Option<Gd<Texture2D>> {
    themed().get_theme_icon_ex(name).theme_type("EditorIcons").done()
}

/// Each phase has its own shape too, for those who cannot tell the colours apart.
pub fn lamp(phase: Phase) -> Option<Gd<Texture2D>> {
    const RING: &str = r#"<circle cx="8" cy="8" r="4.5" fill="none" stroke-width="2"/>"#;
    let (colour_name, inside) = match phase {
        Phase::Off => ("error_color", r#"<path d="M3 13 13 3" stroke-width="2"/>"#),
        Phase::Listening => ("font_color", ""),
        Phase::Connected => ("success_color", r#"<circle cx="8" cy="8" r="4"/>"#),
        Phase::Busy => ("warning_color", r#"<path d="M8 4a4 4 0 0 1 0 8z"/>"#),
    };
    let paint = colour(colour_name).to_html_without_alpha();
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><g fill="#{paint}" stroke="#{paint}">{RING}{inside}</g></svg>"##
    );
    let mut image = Image::new_gd();
    image.load_svg_from_string_ex(&svg).scale(interface().get_editor_scale()).done();
    ImageTexture::create_from_image(&image).map(Gd::upcast)
}
