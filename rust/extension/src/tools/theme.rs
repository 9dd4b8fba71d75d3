//! Theme files and their items.

use godot::classes::theme::DataType;
use godot::classes::{ClassDb, Font, StyleBox, Theme, ThemeDb};
use godot::prelude::*;
use godot_mcp_protocol::catalog::theme::{
    CreateTheme, GetThemeInfo, SetStylebox, SetThemeColor, SetThemeConstant, SetThemeFont,
    ThemeType,
};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::value::{Shape, Type};
use godot_mcp_protocol::{Error, Json, Object as Fields, Result, json};

use super::EditorTool;
use super::resource::{hex, load_as, new_file, save_new};
use crate::classes;
use crate::editor::Cx;
use crate::value::Codec;

impl EditorTool for CreateTheme {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = new_file(&self.theme_path, self.overwrite)?;
        let mut theme = Theme::new_gd();
        if let Some(font) = self.default_font.filter(|font| !font.is_empty()) {
            theme.set_default_font(&load_as::<Font>(&font)?);
        }
        theme.set_default_font_size(self.default_font_size.map_or(-1, i32::from));
        let size = save_new(cx, theme, &path)?.get_default_font_size();
        Ok(json!({"theme_path": path.as_str(), "default_font_size": size}))
    }
}

/// Stores items for one control type, and gives the fields that all such replies share.
fn store(cx: &mut Cx, of: &ThemeType, items: &[(DataType, &str, Variant)]) -> Result<Json> {
    let (control, base) = (of.theme_type.as_str(), of.base_type.as_deref());
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if let Some(bad) = items.iter().map(|item| item.1).chain([control]).find(|name| !is_name(name))
    {
        return Err(Error::argument(format!("'{bad:.80}' is not a theme name."))
            .hint("Use letters, digits and underscores."));
    }
    let theme = load_as::<Theme>(&of.theme_path)?;
    if let Some(base) = base {
        if ClassDb::singleton().class_exists(control) || base == control {
            return Err(Error::argument(format!("{control} cannot be a variation of {base:.80}."))
                .hint("Give theme_type a name of its own, such as TitleLabel."));
        }
        if !classes::extends(base, "Node") && theme.get_type_variation_base(base).is_empty() {
            return Err(classes::unknown(base, "Control"));
        }
    }
    cx.edit.change_resource(None, &theme, |theme| {
        base.iter().for_each(|base| theme.set_type_variation(control, *base));
        items
            .iter()
            .for_each(|(kind, name, value)| theme.set_theme_item(*kind, *name, control, value));
        Ok(())
    })?;
    for warning in items.iter().filter_map(|(kind, name, _)| unused(&theme, *kind, name, control)) {
        cx.edit.remark("warnings", warning.to_string());
    }
    Ok(json!({"theme_path": theme.get_path().to_string(), "theme_type": control}))
}

/// Says so if no engine control would look the item up, which usually means a slip.
fn unused(theme: &Gd<Theme>, kind: DataType, name: &str, control: &str) -> Option<Error> {
    let (database, standard) = (ClassDb::singleton(), ThemeDb::singleton().get_default_theme()?);
    let base = |class: &StringName| {
        let bases = [theme.get_type_variation_base(class), standard.get_type_variation_base(class)];
        let parent = database.class_exists(class).then(|| database.get_parent_class(class));
        bases.into_iter().chain(parent).find(|base| !base.is_empty())
    };
    let lineage = std::iter::successors(Some(StringName::from(control)), base).take(32);
    let lists = lineage.map(|class| standard.get_theme_item_list(kind, &class.to_string()));
    let known: Vec<String> =
        lists.flat_map(|list| list.to_vec()).map(|name| name.to_string()).collect();
    let warning = || {
        Error::argument(format!("The engine's {control} uses no such '{name}'."))
            .suggest(name, &known)
    };
    (!known.is_empty() && !known.iter().any(|known| known == name)).then(warning)
}

impl EditorTool for SetThemeColor {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let color = Codec::default().decode(
            &self.color,
            &Type::Math(Shape::Color),
            &Color::BLACK.to_variant(),
        )?;
        let reply = store(cx, &self.of, &[(DataType::COLOR, &self.color_name, color.clone())])?;
        Ok(reply.with("color_name", self.color_name).with("color", hex(color.to())))
    }
}

impl EditorTool for SetThemeFont {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        if self.font_path.is_none() && self.font_size.is_none() {
            return Err(
                Error::argument("There is nothing to set.").hint("Pass font_path or font_size.")
            );
        }
        let font = self.font_path.as_deref().map(load_as::<Font>).transpose()?;
        let size_name = format!("{}_size", self.font_name);
        let fonts =
            font.iter().map(|font| (DataType::FONT, self.font_name.as_str(), font.to_variant()));
        let mut items = Vec::from_iter(fonts);
        items.extend(
            self.font_size.map(|size| (DataType::FONT_SIZE, size_name.as_str(), size.to_variant())),
        );
        let reply = store(cx, &self.of, &items)?;
        Ok(reply
            .with("font_name", self.font_name)
            .with("font_path", font.map(|font| font.get_path().to_string())))
    }
}

impl EditorTool for SetThemeConstant {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let item = (DataType::CONSTANT, self.constant_name.as_str(), self.value.to_variant());
        let reply = store(cx, &self.of, &[item])?;
        Ok(reply.with("constant_name", self.constant_name).with("value", self.value))
    }
}

/// With each shorthand as its four properties, which a named side overrides.
fn spelled_out(properties: Fields) -> Fields {
    let mut all = Fields::new();
    for (name, value) in properties {
        let parts = match name.as_str() {
            "corner_radius" => ["top_left", "top_right", "bottom_right", "bottom_left"],
            "border_width" | "expand_margin" | "content_margin" | "texture_margin" => {
                ["left", "top", "right", "bottom"]
            }
            other => {
                all.insert(other.replace("anti_aliased", "anti_aliasing"), value);
                continue;
            }
        };
        for part in parts {
            all.entry(format!("{name}_{part}")).or_insert(value.clone());
        }
    }
    all
}

impl EditorTool for SetStylebox {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let style = classes::instantiate::<StyleBox>(&format!("StyleBox{:?}", self.stylebox_type))?;
        Codec::default().fill(&style.clone().upcast(), &spelled_out(self.properties))?;
        let item = (DataType::STYLEBOX, self.stylebox_name.as_str(), style.to_variant());
        let reply = store(cx, &self.of, &[item])?;
        Ok(reply
            .with("stylebox_name", self.stylebox_name)
            .with("stylebox_type", json!(self.stylebox_type)))
    }
}

fn describe(theme: &Gd<Theme>, control: &str) -> Json {
    let items = |kind| {
        let names = theme.get_theme_item_list(kind, control).to_vec().into_iter();
        names.map(move |name| {
            (name.to_string(), theme.get_theme_item(kind, &name.to_string(), control))
        })
    };
    let shown = |value: Variant| {
        value.try_to().map_or_else(|_| Codec::default().brief(&value), |color| hex(color).into())
    };
    let values = |kind| items(kind).map(|(name, value)| (name, shown(value))).collect::<Fields>();
    let style = |(name, style): (String, Variant)| json!({"name": name, "type": style.try_to::<Gd<Object>>().ok().map(|style| style.get_class().to_string())});
    json!({})
        .with("colors", values(DataType::COLOR))
        .with("fonts", values(DataType::FONT))
        .with("font_sizes", values(DataType::FONT_SIZE))
        .with("constants", values(DataType::CONSTANT))
        .with("icons", values(DataType::ICON))
        .with("styleboxes", items(DataType::STYLEBOX).map(style).collect::<Json>())
        .with("base_type", theme.get_type_variation_base(control).to_string())
}

impl EditorTool for GetThemeInfo {
    async fn run(self, _: &mut Cx) -> Result<Json> {
        let theme = load_as::<Theme>(&self.theme_path)?;
        let mut controls: Vec<String> =
            theme.get_type_list().as_slice().iter().map(GString::to_string).collect();
        controls.sort();
        let count = controls.len();
        controls.retain(|control| self.theme_type.as_ref().is_none_or(|only| only == control));
        let described =
            Budget::share(1).take(controls.iter().map(|control| describe(&theme, control)));
        let left_out = controls.split_off(described.len());
        Ok(json!({
            "theme_path": theme.get_path().to_string(),
            "type_count": count,
            "types": controls.into_iter().zip(described).collect::<Fields>(),
            "has_default_font": theme.has_default_font(),
            "default_font_size": theme.get_default_font_size(),
        })
        .with(
            "note",
            (!left_out.is_empty())
                .then(|| format!("Pass theme_type for: {}.", left_out.join(", "))),
        ))
    }
}
