//! The frames of an animated sprite.

use godot::classes::{AtlasTexture, SpriteFrames, Texture2D};
use godot::prelude::*;
use godot_mcp_protocol::catalog::animation::EditSpriteFrames;
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::{about, at_least, in_range, node_of};
use crate::editor::{Cx, resources};
use crate::engine::project;
use crate::tools::resource::load_as;
use crate::tools::{EditorTool, either};

const FRAMES: &str = "sprite_frames";
const MOST_FRAMES: i32 = 10_000;

fn cut(args: &EditSpriteFrames, sheet: &Gd<Texture2D>) -> Result<Vec<Gd<Texture2D>>> {
    let grid = Vector2i::new(args.columns.unwrap_or(1).into(), args.rows.unwrap_or(1).into());
    let (size, count) = (sheet.get_size().to_vector2i(), grid.x.saturating_mul(grid.y));
    if !(1..=MOST_FRAMES).contains(&count) || size.x % grid.x != 0 || size.y % grid.y != 0 {
        let message = format!("A sheet of {size} pixels does not divide into {grid} cells.");
        return Err(Error::argument(message)
            .hint(format!("Pass its columns and rows, for at most {MOST_FRAMES} cells.")));
    }
    let cell = |index: i32| {
        let index = in_range("A frame", index, count)?;
        let corner = Vector2i::new(index % grid.x, index / grid.x) * (size / grid);
        let mut frame = AtlasTexture::new_gd();
        frame.set_atlas(sheet);
        frame.set_region(Rect2::new(corner.to_vector2(), (size / grid).to_vector2()));
        Ok(frame.upcast())
    };
    match &args.frames[..] {
        [] => (0..count).map(cell).collect(),
        chosen => chosen.iter().map(|index| cell(*index as i32)).collect(),
    }
}

/// `None` leaves the animation's frames as they are.
fn pictures(args: &EditSpriteFrames) -> Result<Option<Vec<Gd<Texture2D>>>> {
    match (&args.sheet, &args.images[..]) {
        (None, []) if args.frames.is_empty() => Ok(None),
        (Some(sheet), []) => cut(args, &load_as(sheet)?).map(Some),
        (None, images) if args.frames.is_empty() => {
            images.iter().map(|image| load_as(image)).collect::<Result<_>>().map(Some)
        }
        _ => Err(Error::argument("The frames come either from a sheet or from images.")
            .hint("Pass sheet with columns, rows and frames, or only images.")),
    }
}

fn names(frames: &Gd<SpriteFrames>) -> Vec<String> {
    frames.get_animation_names().as_slice().iter().map(GString::to_string).collect()
}

fn apply(args: &EditSpriteFrames, frames: &mut Gd<SpriteFrames>) -> Result<()> {
    let (name, pictures) = (args.animation_name.as_str(), pictures(args)?);
    if !frames.has_animation(name) {
        if args.remove || pictures.is_none() || name.trim().is_empty() {
            return Err(Error::new(Code::NotFound, format!("There is no animation '{name:.80}'."))
                .hint(format!(
                    "A sheet or images make one. There are: {:.400}.",
                    names(frames).join(", ")
                )));
        }
        frames.add_animation(name);
    }
    if args.remove {
        frames.remove_animation(name);
    } else {
        if let Some(pictures) = pictures {
            frames.clear(name);
            pictures.iter().for_each(|picture| frames.add_frame(name, picture));
        }
        if let Some(fps) = args.fps {
            frames.set_animation_speed(name, at_least("fps", fps, 0.0)?);
        }
        args.looping.into_iter().for_each(|looping| frames.set_animation_loop(name, looping));
    }
    frames.emit_changed();
    Ok(())
}

fn fresh(args: &EditSpriteFrames) -> Result<Gd<SpriteFrames>> {
    let mut frames = SpriteFrames::new_gd();
    frames.remove_animation("default");
    apply(args, &mut frames).map(|()| frames)
}

/// A sprite's frames, and the properties that depend on them.
struct Shown {
    frames: Variant,
    animation: String,
    autoplay: String,
    frame: Variant,
}

impl Shown {
    fn of(sprite: &Gd<Node>) -> Self {
        let [animation, autoplay] =
            ["animation", "autoplay"].map(|name| sprite.get(name).to_string());
        Self { frames: sprite.get(FRAMES), animation, autoplay, frame: sprite.get("frame") }
    }

    fn swap(mut sprite: Gd<Node>, other: &mut Self) {
        let wanted = std::mem::replace(other, Self::of(&sprite));
        // A sprite refuses the name of an animation that it lacks, yet with no frames it keeps one.
        let mut stand_in = SpriteFrames::new_gd();
        stand_in.remove_animation("default");
        stand_in.add_animation(&wanted.animation);
        sprite.set(FRAMES, &stand_in.to_variant());
        sprite.set(FRAMES, &wanted.frames);
        sprite.set("autoplay", &wanted.autoplay.to_variant());
        sprite.set("frame", &wanted.frame);
    }
}

async fn on_sprite(
    cx: &mut Cx,
    args: &EditSpriteFrames,
    path: &str,
) -> Result<(Json, Gd<SpriteFrames>)> {
    let scene = cx.scene().await?;
    let sprite = node_of(&scene, path, &["AnimatedSprite2D", "AnimatedSprite3D"])?;
    let held = cx.edit.own_resource::<SpriteFrames>(&scene, &sprite, FRAMES)?;
    let frames = held.clone().map_or_else(|| fresh(args), Ok)?;
    let (name, mut shown) = (&args.animation_name, Shown::of(&sprite));
    let change = |cx: &mut Cx| {
        held.iter()
            .try_for_each(|held| cx.edit.change_resource(Some(&scene), held, |f| apply(args, f)))
    };
    // The sprite leaves an animation before it goes, and takes one up after it has come.
    if args.remove {
        if shown.animation == *name {
            shown.animation =
                names(&frames).into_iter().find(|other| other != name).ok_or_else(|| {
                    Error::argument("A sprite needs one animation.")
                        .hint("Set its sprite_frames to null.")
                })?;
        }
        if shown.autoplay == *name {
            shown.autoplay.clear();
        }
    } else {
        change(cx)?;
        let is_blank = !frames.has_animation(&shown.animation)
            || frames.get_frame_count(&shown.animation) == 0;
        if is_blank || args.autoplay {
            shown.animation.clone_from(name);
        }
        if args.autoplay {
            shown.autoplay.clone_from(name);
        }
    }
    let before = Shown::of(&sprite);
    if held.is_none()
        || (&before.animation, &before.autoplay) != (&shown.animation, &shown.autoplay)
    {
        cx.edit.exchange(
            &scene,
            &sprite,
            Shown { frames: frames.to_variant(), ..shown },
            Shown::swap,
        )?;
    }
    if args.remove {
        change(cx)?;
    }
    Ok((about(&scene, &sprite), frames))
}

fn in_file(cx: &mut Cx, args: &EditSpriteFrames, path: &str) -> Result<(Json, Gd<SpriteFrames>)> {
    let file = project().writable(&crate::value::resolve_uid(path)?)?;
    let file = file.expect("a resource file", resources::EXTENSIONS)?;
    let frames = if file.exists() { load_as(file.as_str())? } else { fresh(args)? };
    if file.exists() {
        cx.edit.change_resource(None, &frames, |frames| apply(args, frames))?;
    } else {
        cx.edit.save_resource(&frames.clone().upcast(), &file)?;
    }
    Ok((json!({"resource_path": file.as_str()}), frames))
}

impl EditorTool for EditSpriteFrames {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = either(
            ["node_path", "resource_path"],
            self.node_path.as_ref(),
            self.resource_path.as_ref(),
        )?;
        let (reply, frames) = match self.node_path {
            Some(_) => on_sprite(cx, &self, path).await?,
            None => in_file(cx, &self, path)?,
        };
        let describe = |name: String| {
            json!({
                "name": name, "frames": frames.get_frame_count(&name),
                "fps": frames.get_animation_speed(&name), "loop": frames.get_animation_loop(&name),
            })
        };
        // The others are as they were.
        let changed = (!self.remove).then(|| describe(self.animation_name.clone()));
        Ok(reply
            .with("animations", Vec::from_iter(changed))
            .with("animation_count", names(&frames).len()))
    }
}
