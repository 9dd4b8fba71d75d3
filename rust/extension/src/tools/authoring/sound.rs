//! Synthesizes placeholder sounds.

use std::f64::consts::TAU;

use godot_mcp_protocol::catalog::audio::{CreateSound, Wave};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use crate::editor::Cx;
use crate::engine::project;
use crate::game::rounded;
use crate::tools::EditorTool;

const RATE: u32 = 22_050;
const LONGEST_SECONDS: f64 = 120.0;
const SHORTEST_NOTE: f64 = 0.005;

#[derive(Debug, PartialEq)]
struct Note {
    /// Where it starts and ends. `None` is a rest.
    hertz: Option<[f64; 2]>,
    seconds: f64,
}

/// Of a number, or of a name such as `A4`, `F#3` or `Bb2`.
fn hertz(text: &str) -> Option<f64> {
    let named = || {
        let mut rest = text.chars();
        let semitone = "C D EF G A B".find(rest.next()?.to_ascii_uppercase())? as f64;
        let (shift, octave) = match rest.as_str().split_at_checked(1)? {
            ("#", octave) => (1.0, octave),
            ("b", octave) => (-1.0, octave),
            _ => (0.0, rest.as_str()),
        };
        let from_a4 = semitone + shift - 9.0 + 12.0 * (f64::from(octave.parse::<u8>().ok()?) - 4.0);
        Some(440.0 * (from_a4 / 12.0).exp2())
    };
    text.parse().ok().or_else(named).filter(|hertz| (1.0..=f64::from(RATE / 2)).contains(hertz))
}

fn note(text: &str, usual_seconds: f64) -> Option<Note> {
    let (pitch, times) = text.split_once('*').unwrap_or((text, "1"));
    let (from, to) = pitch.split_once('>').unwrap_or((pitch, pitch));
    let hertz = if pitch == "-" { None } else { Some([hertz(from)?, hertz(to)?]) };
    let seconds = usual_seconds * times.parse::<f64>().ok()?;
    (seconds >= SHORTEST_NOTE).then_some(Note { hertz, seconds })
}

fn tune(text: &str, usual_seconds: f64) -> Result<Vec<Note>> {
    let unread = |word: &str| {
        Error::argument(format!("'{word:.40}' is not a note of {SHORTEST_NOTE} seconds or more."))
            .hint("Write notes such as C4, F#3*2, - or 440>880, up to 11025 hertz.")
    };
    let (mut notes, mut seconds) = (Vec::new(), 0.0);
    for word in text.split(|c: char| c.is_whitespace() || c == ',').filter(|it| !it.is_empty()) {
        let note = note(word, usual_seconds).ok_or_else(|| unread(word))?;
        seconds += note.seconds;
        if seconds > LONGEST_SECONDS {
            let message = format!("A sound may last {LONGEST_SECONDS} seconds.");
            return Err(Error::new(Code::TooLarge, message).hint("Shorten it, and pass loop."));
        }
        notes.push(note);
    }
    if notes.is_empty() { Err(unread("")) } else { Ok(notes) }
}

/// From -1 to 1, after so many cycles.
fn level(wave: Wave, cycles: f64) -> f64 {
    let phase = cycles.fract();
    match wave {
        Wave::Sine => (phase * TAU).sin(),
        Wave::Triangle => 1.0 - 4.0 * (phase - 0.5).abs(),
        // These two are louder to the ear.
        Wave::Square => 0.5f64.copysign(0.5 - phase),
        Wave::Saw => phase - 0.5,
        // A level is held for an eighth of a cycle, which gives the noise a pitch.
        Wave::Noise => {
            (((cycles * 8.0).floor() * 12.9898).sin() * 43_758.545).rem_euclid(2.0) - 1.0
        }
    }
}

fn samples(notes: &[Note], wave: Wave) -> Vec<i16> {
    const PEAK: f64 = 0.5 * i16::MAX as f64;
    /// Samples in which a note swells, so that it starts with no click.
    const ATTACK: f64 = 60.0;
    let (mut samples, mut cycles) = (Vec::new(), 0.0);
    for Note { hertz, seconds } in notes {
        let count = (seconds * f64::from(RATE)).round();
        samples.extend((0..count as u32).map(f64::from).map(|at| {
            let Some([from, to]) = *hertz else { return 0 };
            cycles += from * (to / from).powf(at / count) / f64::from(RATE);
            (level(wave, cycles) * (at / ATTACK).min(1.0) * (1.0 - at / count) * PEAK) as i16
        }));
    }
    samples
}

/// Mono, 16 bits. The engine's importer takes a loop from the file's `smpl` chunk.
fn wav(samples: &[i16], looping: bool) -> Vec<u8> {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let (one_channel_pcm, two_bytes_16_bits) = (0x1_0001, 0x10_0002);
    let mut body = b"WAVE".to_vec();
    body.extend(chunk(b"fmt ", &words(&[one_channel_pcm, RATE, RATE * 2, two_bytes_16_bits])));
    body.extend(chunk(b"data", &Vec::from_iter(samples.iter().flat_map(|it| it.to_le_bytes()))));
    if looping {
        let sampler = [0, 0, 1_000_000_000 / RATE, 60, 0, 0, 0, 1, 0];
        let whole_forwards = [0, 0, 0, samples.len() as u32 - 1, 0, 0];
        body.extend(chunk(b"smpl", &[words(&sampler), words(&whole_forwards)].concat()));
    }
    chunk(b"RIFF", &body)
}

impl EditorTool for CreateSound {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let path = project()
            .writable(&self.path)?
            .expect("a WAV file", &["wav"])?
            .vacant(self.overwrite)?;
        let notes = tune(&self.notes, self.note_seconds.unwrap_or(0.1))?;
        let samples = samples(&notes, self.wave.unwrap_or(Wave::Square));
        cx.edit.write_file(&path, wav(&samples, self.looping))?;
        Ok(
            json!({"path": path.as_str(), "seconds": rounded(samples.len() as f64 / f64::from(RATE))}),
        )
    }
}
