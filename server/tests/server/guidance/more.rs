//! No default reply is over 30 KB, and `read_more` gives all that was cut.

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot_mcp_protocol::{Json, json, limits, reply};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Client, Home, assert_says, body};

/// Appends each leaf to the text kept for its path. Cutting a value changes none of these texts.
fn gather(value: &Json, path: &str, texts: &mut BTreeMap<String, String>) {
    match value {
        Json::Object(fields) => {
            fields.iter().for_each(|(key, inner)| gather(inner, &format!("{path}/{key}"), texts));
        }
        Json::Array(items) => items.iter().for_each(|item| gather(item, path, texts)),
        Json::String(text) => *texts.entry(path.into()).or_default() += text,
        other => *texts.entry(path.into()).or_default() += &format!("{other},"),
    }
}

fn large_values() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        ("[aé漢\"\n\u{1}]{1,3}", 0..9_000_usize).prop_map(|(text, n)| json!(text.repeat(n))),
        (0..9_000).prop_map(|n| (0..n).collect()),
        (0..3_000).prop_map(|n| (0..n).map(|n| (format!("key {n}"), json!(n))).collect()),
        Just(json!(true)),
    ];
    leaf.prop_recursive(3, 10, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec(("[a-d]", inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

#[test]
fn a_reply_of_any_shape_comes_in_short_parts_that_lose_nothing() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = home.client();
    let connection = editor.serves(&mut client);
    let ends = RefCell::new((client, connection, 0));
    let seeded = Config { rng_seed: RngSeed::Fixed(1), cases: 40, ..Config::default() };
    let mut runner = TestRunner::new(Config { failure_persistence: None, ..seeded });
    let outcome = runner.run(&large_values(), |value| {
        let (client, connection, cuts) = &mut *ends.borrow_mut();
        let whole = json!({"result": value, "success": true});
        let id = client.begin("execute_script", json!({"code": "pass"}));
        connection.answer(whole.clone());
        let mut part = body(&client.result(id));
        prop_assert_eq!(&part["success"], true);
        let [mut read, mut expected] = [(); 2].map(|()| BTreeMap::new());
        loop {
            prop_assert!(reply::size(&part) < limits::REPLY_BYTES);
            let cut = part.as_object_mut().unwrap().shift_remove("cut");
            gather(&part, "", &mut read);
            let Some(cut) = cut else { break };
            *cuts += 1;
            part = client.succeeds("read_more", json!({"cursor": cut["cursor"]}));
        }
        gather(&whole, "", &mut expected);
        prop_assert!(read == expected);
        Ok(())
    });
    assert!(outcome.is_ok(), "{:.500}", outcome.unwrap_err().to_string());
    assert!(ends.borrow().2 > 20);
}

#[test]
fn a_cut_says_how_to_go_on_and_a_callers_own_limit_wins() {
    let home = Home::new();
    let editor = home.editor("game");
    let mut client = Client::start(home.server().env("GODOT_MCP_PROFILE", "lean"));
    let mut connection = editor.serves(&mut client);
    let whole = json!({"lines": vec!["a line"; 10_000], "count": 10_000});
    let mut log = |args: Json| {
        let id = client.begin("call_tool", json!({"tool": "get_error_log", "args": args}));
        connection.answer(whole.clone());
        body(&client.result(id))
    };
    assert!(log(json!({"lastNLines": 10_000})) == whole);
    let cuts = [(); limits::KEPT_REPLIES + 1].map(|()| log(json!({}))["cut"].take());
    assert_says(&cuts[0]["note"], &["more of lines", "read_more", "call_tool"]);
    let error = client.fails("read_more", json!({"cursor": cuts[0]["cursor"]}));
    assert_says(error, &["not_found", "first call again"]);
    assert_eq!(
        client.succeeds("read_more", json!({"cursor": cuts[1]["cursor"]}))["lines"][0],
        "a line"
    );
}
