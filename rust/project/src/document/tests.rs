//! Round trips. `GODOT_DEMOS` may name a folder whose scenes and resources are tried as well.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLE: &str = r#"[gd_scene format=3 uid="uid://abc"]

; a comment with a " and a [
[ext_resource type="Script" path="res://é a.gd" id="1"]

[sub_resource type="Animation" id="1"]
tracks/0/keys = {
"times": PackedFloat32Array(0, 1e-05),
"values": [{ "method": &"a]" }]
}
0:0/0/terrain = -1
"odd = key" = Array[ExtResource("1")]([])

[node name="A \"b\"" type="Node" groups=["x", "y"]]
text = "one
[node name=\"Not\"]
two\\"
script = ExtResource("1")

[connection signal="s" from="." to="." method="m" binds= [1, "]"]]
"#;

/// Prints the same bytes, and has left nothing but blanks and punctuation between its parts.
fn check(text: &str) -> Document {
    let document = Document::parse(text).unwrap();
    assert_eq!(document.to_string(), text);
    let mut parts: Vec<Span> = document.blocks.iter().map(|block| block.tag).collect();
    parts.extend(document.pairs.iter().flatten());
    parts.sort();
    let rest = crate::span::splice(text, parts.into_iter().map(|part| (part, "")));
    let mut uncommented = rest.lines().flat_map(|line| line.split(';').next().unwrap().chars());
    assert!(uncommented.all(|c| c.is_whitespace() || "[]=\"\u{feff}".contains(c)), "{rest}");
    document
}

#[test]
fn every_variant_of_a_scene_reads_the_same() {
    let crlf = SAMPLE.replace('\n', "\r\n");
    for text in [SAMPLE, &crlf, &format!("\u{feff}{crlf}"), SAMPLE.trim_end()] {
        let document = check(text);
        let tags: Vec<&str> = document.sections().map(Section::tag).collect();
        assert_eq!(tags, ["gd_scene", "ext_resource", "sub_resource", "node", "connection"]);
        let keys: Vec<&str> = document.section(2).properties().map(Field::key).collect();
        assert_eq!(keys, ["tracks/0/keys", "0:0/0/terrain", "odd = key"]);
        let node = document.section(3);
        assert_eq!(node.string("name").unwrap(), "A \"b\"");
        let script = document.resource(node.property("script").unwrap().quoted().unwrap());
        assert_eq!(script.unwrap().string("path").unwrap(), "res://é a.gd");
    }
}

#[test]
fn a_merge_conflict_is_reported_with_its_line() {
    let error = Document::parse(SAMPLE.replace("script =", "<<<<<<< HEAD\nscript =")).unwrap_err();
    assert_eq!(error.details["line"], 18);
    assert!(Document::parse("").is_err());
}

#[test]
fn real_projects_round_trip() {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into();
    let mut counts = [0, 0];
    for folder in [Some(own), std::env::var_os("GODOT_DEMOS")].into_iter().flatten() {
        for path in ignore::Walk::new(folder).flatten().map(ignore::DirEntry::into_path) {
            let read = || std::fs::read_to_string(&path).unwrap();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("tscn" | "tres") => counts[0] += check(&read()).blocks.len().min(1),
                Some("gd") => {
                    assert_eq!(crate::gdscript::Script::parse(&read()).unread, None, "{path:?}");
                    counts[1] += 1;
                }
                _ => {}
            }
        }
    }
    println!("{} scenes and resources, {} scripts", counts[0], counts[1]);
    assert_ne!(counts, [0, 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_text_is_refused_or_kept(at in 0..SAMPLE.len(), junk in "[a=\"\\[\\](){};&é\r\n\\\\ ]{0,4}", cut in 0..9_usize) {
        if let (Some(before), Some(after)) = (SAMPLE.get(..at), SAMPLE.get(at + cut..)) {
            let text = [before, &junk, after].concat();
            if Document::parse(&*text).is_ok() {
                check(&text);
            }
        }
    }
}
