//! Sound players and buses.

use super::*;

tests! {
    shared: plays_a_file_in_the_editor, synthesizes_sounds;
    own: a_routed_bus_and_its_effect_are_in_the_mix;
}

fn plays_a_file_in_the_editor(t: &Stage) {
    sound(t, "~/a.wav");
    let made = t.edit("add_audio_player", json!({"node_name": "Voice", "volume_db": -6}));
    assert_has(
        &made,
        json!({"player_type": "AudioStreamPlayer", "bus": "Master", "volume_db": -6}),
    );
    assert_holds(&made["warnings"], "has no sound");
    t.refused("add_audio_player", json!({"bus": "Nowhere"}), "invalid_value");
    let voice = json!({"node_path": "Voice"});
    t.err("play_audio", voice.clone(), "invalid_argument");
    t.ok("add_audio_player", json!({"type": "3d", "file_path": "~/a.wav"}));
    let loaded = t.edit("load_audio_file", json!({"node_path": "Voice", "file_path": "~/a.wav"}));
    assert_has(
        &loaded,
        json!({"file_path": "~/a.wav", "stream_type": "AudioStreamWAV", "warnings": null}),
    );
    t.reopen();
    assert_eq!(t.get("AudioStreamPlayer3D", "stream"), "~/a.wav");
    // So slow that it outlasts any delay of the test.
    t.set("Voice", "pitch_scale", json!(0.01));
    t.gives("play_audio", voice.clone(), json!({"playing": true}));
    t.gives("stop_audio", voice.clone(), json!({"was_playing": true}));
    t.gives("stop_audio", voice, json!({"was_playing": false}));
}

fn synthesizes_sounds(t: &Stage) {
    let samples = |path: &str| {
        let bytes = std::fs::read(t.editor.sandbox().path(&t.expand(path))).unwrap();
        let count = u32::from_le_bytes(bytes[40..44].try_into().unwrap()) as usize;
        Vec::from_iter(bytes[44..44 + count].as_chunks().0.iter().map(|it| i16::from_le_bytes(*it)))
    };
    let cycles = |part: &[i16]| part.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    let imported = |path: &str| {
        t.user(&format!("return [load('{path}').get_length(), load('{path}').loop_mode]"))
    };

    let jump = json!({"path": "~/jump.wav", "notes": "C4>C5", "note_seconds": 0.2});
    assert_has(&t.edit("create_sound", jump.clone()), json!({"seconds": 0.2}));
    t.refused("create_sound", jump, "already_exists");
    // An octave's slide has 1 / ln 2 times the cycles of its first pitch.
    assert_near(&cycles(&samples("~/jump.wav")).into(), 261.63 * 0.2 / 2f64.ln(), 2.0);
    assert_near(&imported("~/jump.wav")[0], 0.2, 0.001);
    assert_has(&imported("~/jump.wav")[1], json!(0.0));

    for wave in ["sine", "triangle", "saw", "square", "noise"] {
        let tune = json!({"path": "~/tune.wav", "notes": "a4 - Bb3*2, 100", "note_seconds": 1, "wave": wave, "loop": true, "overwrite": true});
        t.gives("create_sound", tune, json!({"seconds": 5.0}));
        let all = samples("~/tune.wav");
        let counts = Vec::from_iter(all.chunks(22_050).map(cycles));
        if wave == "noise" {
            assert!(counts[0] > 600 && counts[1] == 0 && counts[4] < 300, "{counts:?}");
            continue;
        }
        for (count, hertz) in counts.into_iter().zip([440.0, 0.0, 233.0, 233.0, 100.0]) {
            assert_near(&count.into(), hertz, 2.0);
        }
    }
    assert_near(&imported("~/tune.wav")[0], 5.0, 0.001);
    assert_has(&imported("~/tune.wav")[1], json!(1.0));
    t.gives("add_audio_player", json!({"file_path": "~/tune.wav"}), json!({"warnings": null}));

    for notes in ["", "H4", "C", "é4", "C4>", "C4*0", "C4*nan", "inf", "C99"] {
        t.err("create_sound", json!({"path": "~/bad.wav", "notes": notes}), "invalid_argument");
    }
    t.refused("create_sound", json!({"path": "~/bad.wav", "notes": "C4*1e9"}), "too_large");
    assert!(!t.exists("~/bad.wav"));
}

const BUSES: &str = "return range(AudioServer.bus_count).map(AudioServer.get_bus_name)";

fn a_routed_bus_and_its_effect_are_in_the_mix(t: &Stage) {
    t.ok("configure_bus", json!({"bus_name": "First", "create": true}));
    assert_holds(t.read("res://default_bus_layout.tres"), "First");
    t.ok("undo", json!({}));
    assert_eq!(t.user(BUSES), json!(["Master"]));
    assert!(!t.exists("res://default_bus_layout.tres"));

    t.user("ProjectSettings.set_setting('audio/buses/default_bus_layout', '~/buses.tres')\nProjectSettings.save()");
    t.refused("configure_bus", json!({"bus_name": "Steps", "mute": true}), "not_found");
    t.edit("configure_bus", json!({"bus_name": "Steps", "create": true}));
    t.edit("configure_bus", json!({"bus_name": "Effects", "create": true, "volume_db": -20}));
    let routed = t.edit("configure_bus", json!({"bus_name": "Steps", "send": "Effects"}));
    assert_has(&routed, json!({"bus_index": 2, "send": "Effects"}));
    assert_eq!(t.user(BUSES), json!(["Master", "Effects", "Steps"]));
    for bus in ["Effects", "Master"] {
        t.refused("configure_bus", json!({"bus_name": bus, "send": "Steps"}), "invalid_argument");
    }
    let quieter = json!({"bus_name": "Steps", "effect_type": "AudioEffectAmplify", "properties": {"volume_db": -20}});
    assert_has(&t.edit("add_audio_effect", quieter), json!({"effect_index": 0, "effect_count": 1}));

    t.ok("undo", json!({}));
    t.ok(
        "add_audio_effect",
        json!({"bus_name": "Steps", "effect_type": "amplify", "properties": {"volume_db": -20}}),
    );

    // Edits by other programs are kept, and every type of effect exists.
    t.write_outside("~/buses.tres", &(t.read("~/buses.tres") + "bus/3/name = &\"Spare\"\n"));
    let schema = godot_mcp_protocol::catalog::find("add_audio_effect").unwrap().schema();
    for (index, kind) in
        schema["properties"]["effect_type"]["enum"].as_array().unwrap().iter().enumerate()
    {
        t.gives(
            "add_audio_effect",
            json!({"bus_name": "Spare", "effect_type": kind}),
            json!({"effect_index": index}),
        );
    }

    sound(t, "~/a.wav");
    t.ok("add_audio_player", json!({"file_path": "~/a.wav", "bus": "Steps", "node_name": "Voice"}));
    let level = in_game(
        t,
        "var capture := AudioEffectCapture.new()
capture.buffer_length = 5
AudioServer.add_bus_effect(0, capture)
$Voice.play()
var levels := []
while levels.size() < 8000:
\tawait get_tree().process_frame
\tfor frame in capture.get_buffer(capture.get_frames_available()):
\t\tif frame.x != 0:
\t\t\tlevels.append(absf(frame.x))
levels.sort()
return levels[levels.size() / 2]",
    );
    assert_near(&level, 0.5 / 100.0, 0.0005);
    // The editor's own Audio panel has not written over the file meanwhile.
    t.ok("undo", json!({"steps": 4}));
}
