use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Json, json};

fn declared(name: &str) -> Type {
    match name {
        "enum" => Type::Enum(Member::from_hint("Inherit,When Paused,Off:5", false)),
        "axis" => Type::Enum(Member::from_hint("+X,-X", false)),
        "flags" => Type::Flags(Member::from_hint("Fill,Expand,Center", true)),
        "layers" => Type::Layers(vec![Member::new("enemies", 4)]),
        "resource" => Type::Resource("Shape2D".into()),
        "Array[Vector2i]" => Type::Array(Box::new(Type::Math(Shape::Vector2i))),
        "Variant" => Type::Variant,
        _ => Type::named(name).unwrap(),
    }
}

fn read(name: &str, json: &Json) -> crate::Result<Json> {
    Decoder::default().decode(json, &declared(name), &Value::Nil).map(|value| encode(&value))
}

#[track_caller]
fn check(name: &str, spellings: Json, expected: Json) {
    for spelling in spellings.as_array().unwrap() {
        assert_eq!(read(name, spelling), Ok(expected.clone()), "{name} from {spelling}");
    }
}

#[test]
fn every_documented_spelling_is_read() {
    let xy = json!({"x": 3, "y": 1});
    let spellings = json!([
        xy,
        [3, 1],
        "Vector2(3, 1)",
        "Vector2i(3,1)",
        "3, 1",
        "(3, 1)",
        "[3,1]",
        "{\"x\":3,\"y\":\"1\"}"
    ]);
    check("Vector2", spellings, xy.clone());
    check("Vector3", json!(["2", "Vector3(2.0, 2., +2)"]), json!({"x": 2, "y": 2, "z": 2}));
    let spellings =
        json!(["#f00", "ff0000", "#FF0000ff", "Color(1, 0, 0)", "1,0,0,1", [1, 0, 0], {"r": 1}]);
    check("Color", spellings, json!({"r": 1, "g": 0, "b": 0, "a": 1}));
    let spellings = json!(["Rect2(1, 2, 3, 4)", "Rect2(Vector2(1, 2), Vector2(3, 4))", {"position": [1, 2], "size": [3, 4]}]);
    check("Rect2", spellings, json!({"x": 1, "y": 2, "w": 3, "h": 4}));
    let spellings = json!([
        [[3, 1]],
        [xy],
        [3, 1],
        "PackedVector2Array(3, 1)",
        "[Vector2(3, 1)]",
        "PackedVector2Array([Vector2(3, 1)])"
    ]);
    check("PackedVector2Array", spellings, json!([xy]));
    check("Array[Vector2i]", json!([["3,1"], "Array[Vector2i]([Vector2i(3, 1)])"]), json!([xy]));
    check("bool", json!([true, 1, "YES", "1"]), json!(true));
    check("int", json!([7, 7.0, "7", " 7.0"]), json!(7));
    check("enum", json!([1, "1", "when_paused", "Mode.WHEN_PAUSED"]), json!(1));
    check("flags", json!([3, "Fill|Expand", ["fill", 2], "[\"Fill\",\"Expand\"]"]), json!(3));
    check("layers", json!([5, [1, 3], [1, "Enemies"], "[1,3]"]), json!(5));
    check("NodePath", json!(["A/B", "NodePath(\"A/B\")", "^\"A/B\""]), json!("A/B"));
    let circle = json!({"class": "CircleShape2D", "radius": 8});
    let nested = json!({"class": "CircleShape2D", "properties": {"radius": 8}});
    check("resource", json!([circle, nested, circle.to_string()]), circle.clone());
}

#[test]
fn engine_text_lists_a_basis_by_rows_and_replies_by_columns() {
    let columns = json!({"x": {"x": 1, "y": 4, "z": 7}, "y": {"x": 2, "y": 5, "z": 8}, "z": {"x": 3, "y": 6, "z": 9}});
    let spellings = json!([
        "Basis(1,2,3,4,5,6,7,8,9)",
        "Basis(Vector3(1,4,7), Vector3(2,5,8), Vector3(3,6,9))"
    ]);
    check("Basis", spellings, columns);
}

#[test]
fn text_stays_text() {
    for text in ["[1, 2]", "Vector2(1, 2)", "null", "\"quoted\"\n\\"] {
        check("String", json!([text]), json!(text));
    }
    check("Variant", json!(["[1, 2]"]), json!("[1, 2]"));
    check("Variant", json!([{"class": "wizard"}]), json!({"class": "wizard"}));
}

#[test]
fn what_does_not_convert_is_refused_with_a_hint() {
    let wrong = [
        (
            "Vector2",
            json!(["banana", [1], [1, 2, 3], {"x": "a"}, {"z": 1}, {}, null, true, 5, "Vector3(1,2,3)", "Color(1,2)", [1e300, 0]]),
        ),
        ("Vector2i", json!([[1.5, 0], [3e9, 0]])),
        ("Color", json!(["#12345", "nocolour", [1, 0]])),
        ("int", json!([1.5, "x", null, [], 1e30, "Vector2(1,2)"])),
        ("float", json!(["fast", null, {}])),
        ("bool", json!(["maybe", []])),
        ("String", json!([{}, [], null])),
        ("enum", json!([2, "Sometimes", null])),
        ("flags", json!([8, "Fill|Nope"])),
        ("layers", json!([[0], [33], -1, "nobody"])),
        ("PackedByteArray", json!([[256], "x"])),
        ("PackedVector2Array", json!([[1, 2, 3], [[1, 2], "x"]])),
        ("resource", json!([5, "CircleShape2D", {"radius": 8}, {"class": "A", "elided": true}])),
    ];
    for (name, values) in wrong {
        for value in values.as_array().unwrap() {
            let error = read(name, value).expect_err(&format!("{name} from {value}"));
            assert!(error.hint.is_some(), "{error}");
        }
    }
}

#[test]
fn a_vector_given_in_part_keeps_its_other_parts() {
    let current = Value::Math(Shape::Vector2, vec![1.0, 2.0]);
    let decoded = Decoder::default().decode(&json!({"x": 5}), &declared("Vector2"), &current);
    assert_eq!(decoded, Ok(Value::Math(Shape::Vector2, vec![5.0, 2.0])));
}

fn any_value() -> impl Strategy<Value = Value> {
    let math = (prop::sample::select(&Shape::ALL[..]), prop::collection::vec(-4000..4000, 16));
    let math = math.prop_map(|(shape, numbers)| {
        let scale = if shape.is_integer() { 1.0 } else { 8.0 };
        Value::Math(shape, numbers[..shape.size()].iter().map(|n| f64::from(*n) / scale).collect())
    });
    let leaf = prop_oneof![
        Just(Value::Nil),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<f64>().prop_map(Value::Float),
        Just(Value::Float(f64::NEG_INFINITY)),
        ".{0,12}".prop_map(Value::String),
        "[a-z]{0,8}".prop_map(Value::StringName),
        "[a-z/]{0,8}".prop_map(Value::NodePath),
        prop::collection::vec((0..256i64).prop_map(Value::Int), 0..4)
            .prop_map(|b| Value::Packed(Packed::Byte, b)),
        math,
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        let keyed = |values: Vec<Value>| (0..).map(Value::Int).zip(values).collect();
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::vec(inner, 0..4)
                .prop_map(move |values| Value::Dictionary(keyed(values))),
        ]
    })
}

#[test]
fn a_sign_tells_names_apart() {
    check("axis", json!(["-x"]), json!(1));
    assert!(read("axis", &json!("X")).unwrap_err().hint.unwrap().contains("+X (0)"));
}

#[test]
fn infinity_resembles_only_itself() {
    let [endless, five] = [f64::INFINITY, 5.0].map(Value::Float);
    assert!(endless.resembles(&endless) && !endless.resembles(&five) && !five.resembles(&endless));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn what_is_encoded_can_be_sent_back(value in any_value()) {
        let json: Json = serde_json::from_str(&encode(&value).to_string()).unwrap();
        let decoded = Decoder::default().decode(&json, &Type::Variant, &value).unwrap();
        prop_assert_eq!(&decoded, &value);
        if !matches!(value, Value::Nil | Value::Array(_) | Value::Dictionary(_)) {
            let fresh = Decoder::default().decode(&json, &Type::of(&value), &Value::Nil).unwrap();
            prop_assert!(fresh.resembles(&value), "{fresh:?}");
        }
    }

    #[test]
    fn no_text_panics(text in r#"(Vector2|Color|Array|Object|[-0-9.,:#&^ "\\()\[\]{}ué]){0,16}"#) {
        for name in ["Vector2", "Color", "Transform3D", "PackedColorArray", "Dictionary", "flags", "resource", "Variant"] {
            if let Err(error) = read(name, &json!(text)) {
                prop_assert!(error.hint.is_some());
            }
        }
    }
}
