//! Working parts of a game, from templates.

use crate::Object;

tools! {
    "scene";

    /// Write a working part (scene, typed script, input actions) to instantiate. Parts fit together, need no art and overwrite nothing.
    #[tool("scaffold", "Scaffold", Editor, Edits)]
    pub struct Scaffold {
        /// platformer_2d, top_down_2d, first_person_3d, third_person_3d, health, hud, main_menu, pause_menu, save_system; or follow_camera, enemy, projectile, collectible with _2d or _3d
        pub template: String,
        /// folder, name, or a script's export such as speed
        #[serde(default)]
        pub options: Object,
    }
}
