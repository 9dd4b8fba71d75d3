//! Which files are assets, and the record of where each came from.

use godot_mcp_protocol::{Code, Error, Json, Object, Result, json};

use crate::text::TextFile;
use crate::{Project, ResPath};

/// What the engine imports or plays with no other program's help.
pub const ASSET_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "webp", "svg", "bmp", "tga", "hdr", "exr", "dds", "ktx", "wav", "ogg",
    "mp3", "ogv", "ttf", "otf", "woff", "woff2", "glb", "gltf", "obj", "fbx", "dae",
];

/// It names assets without using them.
pub const FILE: &str = "res://asset_credits.json";

const VERSION: u64 = 1;

pub struct Credits {
    pub file: ResPath,
    /// Whole, so that whatever the owner has added is kept.
    document: Json,
}

impl Credits {
    pub fn read(project: &Project) -> Result<Self> {
        let file = project.writable(FILE)?;
        if !file.exists() {
            return Ok(Self { file, document: json!({"version": VERSION, "assets": {}}) });
        }
        let unreadable = |why: String| {
            Error::new(Code::InvalidValue, format!("{file} cannot be read: {why}."))
                .hint("Mend it, or move it away.")
        };
        let document: Json = serde_json::from_str(TextFile::read(&file)?.body())
            .map_err(|why| unreadable(why.to_string()))?;
        if document["version"] != VERSION || !document["assets"].is_object() {
            return Err(unreadable(format!("it is not version {VERSION} of the credits format")));
        }
        Ok(Self { file, document })
    }

    /// By `res://` path: `source`, `author` and `license`, where known.
    pub fn records(&self) -> &Object {
        self.document["assets"].as_object().expect("checked on reading")
    }

    pub fn set(&mut self, asset: &ResPath, record: Json) {
        self.document["assets"][asset.as_str()] = record;
    }

    pub fn into_text(mut self) -> String {
        self.document["assets"].as_object_mut().into_iter().for_each(Object::sort_keys);
        format!("{:#}\n", self.document)
    }
}
