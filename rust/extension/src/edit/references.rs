//! Keeps a scene's node paths leading to the same nodes when one is moved or renamed, where the
//! project's index cannot: in a scene that has no text file, or inside a model.

use std::collections::HashMap;

use godot::classes::AnimationMixer;
use godot::prelude::*;
use godot_mcp_protocol::Result;

use super::Edit;
use crate::editor::Scene;
use crate::nodes;
use crate::value::Property;

/// A property that holds node paths.
struct Reference {
    holder: Gd<Object>,
    property: String,
    /// The node that its paths start from.
    base: Gd<Node>,
    targets: HashMap<NodePath, Gd<Node>>,
}

impl Reference {
    fn find(holder: Gd<Object>, property: String, base: &Gd<Node>) -> Option<Self> {
        let mut targets = HashMap::new();
        replace_paths(&holder.get(&property), &mut |path| {
            let target = (!path.is_absolute()).then(|| base.get_node_or_null(path)).flatten();
            targets.extend(target.map(|target| (path.clone(), target)));
            None
        });
        (!targets.is_empty()).then(|| Self { holder, property, base: base.clone(), targets })
    }

    /// The value that reaches the same nodes now, if the present one does not.
    fn mended(&self) -> Option<Variant> {
        replace_paths(&self.holder.get(&self.property), &mut |path| {
            let target = self.targets.get(path)?;
            if self.base.get_node_or_null(path).as_ref() == Some(target) {
                return None;
            }
            let text = path.to_string();
            let subnames = text.find(':').map_or("", |colon| &text[colon..]);
            Some(format!("{}{subnames}", self.base.get_path_to(target)).as_str().into())
        })
    }
}

/// A copy of `value` with the paths that `replace` gives, or `None` if it gives none.
fn replace_paths(
    value: &Variant,
    replace: &mut dyn FnMut(&NodePath) -> Option<NodePath>,
) -> Option<Variant> {
    let items: Vec<(Variant, Variant)> = match value.get_type() {
        VariantType::NODE_PATH => return replace(&value.to()).map(|path| path.to_variant()),
        VariantType::ARRAY => (0..)
            .map(|index: i64| index.to_variant())
            .zip(value.to::<AnyArray>().iter_shared())
            .collect(),
        VariantType::DICTIONARY => value.to::<AnyDictionary>().iter_shared().collect(),
        _ => return None,
    };
    let mut copy = None;
    for (key, item) in items {
        if let Some(path) = item.try_to::<NodePath>().ok().and_then(|path| replace(&path)) {
            let copy = copy.get_or_insert_with(|| value.call("duplicate", &[]));
            copy.call("set", &[key, path.to_variant()]);
        }
    }
    copy
}

fn in_properties(node: &Gd<Node>) -> Vec<Reference> {
    let of_script = node.get_script().map(|script| script.get_script_property_list());
    let of_script: Vec<Property> =
        of_script.unwrap_or_default().iter_shared().map(|entry| Property::new(&entry)).collect();
    let of_class = Property::of_class(&node.get_class().to_string());
    let properties = of_class.iter().chain(&of_script).filter(|p| p.may_store_node_paths());
    properties
        .filter_map(|p| Reference::find(node.clone().upcast(), p.name.clone(), node))
        .collect()
}

fn in_animations(node: &Gd<Node>) -> Vec<Reference> {
    let Ok(mixer) = node.clone().try_cast::<AnimationMixer>() else { return Vec::new() };
    let Some(base) = mixer.get_node_or_null(&mixer.get_root_node()) else { return Vec::new() };
    let mut found = Vec::new();
    for name in mixer.get_animation_list().as_slice() {
        let Some(animation) = mixer.get_animation(&StringName::from(name)) else { continue };
        found.extend((0..animation.get_track_count()).filter_map(|track| {
            Reference::find(animation.clone().upcast(), format!("tracks/{track}/path"), &base)
        }));
    }
    found
}

impl Edit {
    /// Runs `rearrange`, for which [`Self::patch`] has updated every reference.
    pub fn with_references_carried(
        &mut self,
        rearrange: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.are_references_carried = true;
        let outcome = rearrange(self);
        self.are_references_carried = false;
        outcome
    }

    /// Runs `rearrange`, then mends the properties and animation tracks that it broke.
    pub(super) fn keeping_references(
        &mut self,
        scene: &Scene,
        rearrange: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.are_references_carried {
            return rearrange(self);
        }
        let all = nodes::subtree(&scene.root);
        let references: Vec<Reference> =
            all.iter().flat_map(in_properties).chain(all.iter().flat_map(in_animations)).collect();
        rearrange(self)?;
        for reference in references {
            let Some(value) = reference.mended() else { continue };
            let resource = reference.holder.clone().try_cast::<Resource>();
            let location = resource.map(|own| own.get_path().to_string()).unwrap_or_default();
            match location.split("::").next().unwrap_or_default() {
                file if file.is_empty() || file == &*scene.path => {
                    self.assign(Some(scene), &reference.holder, &reference.property, &value)?
                }
                file => self.remark("warnings", format!("Tracks in {file} keep the old path.")),
            }
        }
        Ok(())
    }
}
