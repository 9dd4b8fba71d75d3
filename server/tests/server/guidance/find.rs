//! `find_tools`, measured on model-labelled questions: each line has the tools that would do.

use godot_mcp_protocol::{Json, catalog, json};

use super::{column, in_project};
use crate::support::{Home, assert_says};

/// Of a hundred questions, how many have a right tool among the first three.
fn hit_rate(labelled: &str) -> usize {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[("GODOT_MCP_PROFILE", "lean")]);
    let (mut misses, count) = (Vec::new(), labelled.lines().count());
    for (question, answers) in labelled.lines().map(|line| line.split_once('\t').unwrap()) {
        let found = client.succeeds("find_tools", json!({"query": question, "max_results": 3}));
        let found = column(&found["tools"], "name");
        let answers = Vec::from_iter(answers.split(' ').map(|it| catalog::find(it).unwrap().name));
        if !found.iter().any(|name| answers.contains(&name.as_str())) {
            misses.push(format!("{question}: {found:?}"));
        }
    }
    println!("{} of {count} found. Missed: {misses:#?}", count - misses.len());
    100 * (count - misses.len()) / count
}

#[test]
fn the_questions_that_tuned_the_keywords_find_their_tools() {
    assert!(hit_rate(include_str!("questions.tsv")) >= 85);
}

/// Choose no keyword by these, or they stop measuring anything.
#[test]
fn most_unseen_questions_find_their_tools() {
    assert!(hit_rate(include_str!("unseen.tsv")) >= 70);
}

#[test]
fn each_tool_is_found_by_its_name_with_its_schema_and_an_example() {
    let home = Home::new();
    let mut client = home.client();
    // The end-to-end suite demands that this has a true example of every tool.
    let examples: Json = include_str!("../../../../rust/protocol/examples.json").parse().unwrap();
    assert!(examples["add_node"]["node_type"].is_string());
    for spec in catalog::all() {
        let reply = client.succeeds("find_tools", json!({"query": spec.name}));
        let first = &reply["tools"][0];
        assert_eq!((&first["name"], &first["schema"]), (&json!(spec.name), spec.schema()));
        assert_eq!(first.get("example"), examples.get(spec.name));
        assert!(reply.to_string().len() < 8_000, "{reply}");
    }
}

#[test]
fn a_question_that_finds_nothing_gets_the_names() {
    let home = Home::new();
    let mut client = home.client();
    let reply = client.succeeds("find_tools", json!({"query": "xyzzy"}));
    assert_says(&reply["categories"]["tilemap"], &["fill_tiles"]);
    for query in [String::new(), "tile ".repeat(1_000)] {
        assert_says(client.fails("find_tools", json!({"query": query})), &["one short question"]);
    }
}

#[test]
fn a_weak_match_is_called_one_and_a_listed_tool_is_not_repeated() {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[("GODOT_MCP_PROFILE", "lean")]);
    let mut find = |query| client.succeeds("find_tools", json!({"query": query}));
    assert_says(&find("compose orchestral music")["note"], &["compose, orchestral"]);
    assert_eq!(find("bake the navigation mesh")["note"], Json::Null);
    assert_eq!(find("add_node")["tools"][0], json!({"name": "add_node", "listed": true}));
}
