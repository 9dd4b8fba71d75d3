//! Tools for sound players and audio buses.

use super::placing::Child;
use crate::Object;

choice! {
    pub enum PlayerType {
        Flat,
        #[serde(rename = "2d")]
        TwoD,
        #[serde(rename = "3d")]
        ThreeD,
    }
}

choice! {
    pub enum EffectType {
        Reverb, Distortion, Eq6, Eq10, Chorus, Delay, Compressor, Limiter, Amplify, Panner,
        Highpass, Lowpass,
    }
}

choice! {
    pub enum Wave { Square, Sine, Triangle, Saw, Noise }
}

tools! {
    "audio";

    /// Add a plain or positional sound player.
    #[tool("add_audio_player", "Add AudioStreamPlayer", Scene, Edits)]
    pub struct AddAudioPlayer {
        #[serde(flatten)]
        pub child: Child,
        #[serde(rename = "type")]
        pub kind: Option<PlayerType>,
        pub file_path: Option<String>,
        pub bus: Option<String>,
        pub volume_db: Option<f64>,
        pub pitch_scale: Option<f64>,
        pub autoplay: Option<bool>,
    }

    /// Synthesize a placeholder sound effect or tune as a .wav.
    #[tool("create_sound", "Create Sound", Editor, Edits, seconds(60))]
    pub struct CreateSound {
        pub path: String,
        /// Such as "C4 F#4*2 - 440>880": names or hertz; *2 lengthens, - rests, > slides
        pub notes: String,
        /// Default 0.1. Each note fades out
        pub note_seconds: Option<f64>,
        pub wave: Option<Wave>,
        #[serde(default, rename = "loop")]
        pub looping: bool,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Give a player a sound file.
    #[tool("load_audio_file", "Load Audio File", Scene, Edits)]
    pub struct LoadAudioFile {
        pub node_path: String,
        pub file_path: String,
    }

    /// Start a player in the editor, for the user to hear.
    #[tool("play_audio", "Play Audio", Scene, Acts, not_in_batch())]
    pub struct PlayAudio {
        pub node_path: String,
        pub from_position: Option<f64>,
    }

    /// Stop a player in the editor.
    #[tool("stop_audio", "Stop Audio", Scene, Acts, not_in_batch())]
    pub struct StopAudio {
        pub node_path: String,
    }

    /// Change an audio bus, or create it. send routes it into another. Saves the bus layout.
    #[tool("configure_bus", "Configure Bus", Editor, Edits)]
    pub struct ConfigureBus {
        pub bus_name: String,
        #[serde(default)]
        pub create: bool,
        pub volume_db: Option<f64>,
        pub mute: Option<bool>,
        pub solo: Option<bool>,
        pub send: Option<String>,
    }

    /// Append an effect to a bus. Saves the bus layout.
    #[tool("add_audio_effect", "Add Audio Effect", Editor, Edits)]
    pub struct AddAudioEffect {
        pub bus_name: String,
        pub effect_type: EffectType,
        pub effect_name: Option<String>,
        #[serde(default)]
        pub properties: Object,
    }
}
