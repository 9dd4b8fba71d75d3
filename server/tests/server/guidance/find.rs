//! `find_tools`, measured on model-labelled questions: each line has the tools that would do.

use godot_mcp_protocol::{catalog, json};

use super::{column, in_project};
use crate::support::{Home, assert_says};

#[test]
fn plain_questions_find_their_tool_among_the_first_three() {
    let home = Home::new();
    let (mut client, _) = in_project(&home, &[("GODOT_MCP_PROFILE", "lean")]);
    let questions = include_str!("questions.tsv").lines().map(|it| it.split_once('\t').unwrap());
    let (mut misses, count) = (Vec::new(), questions.clone().count());
    for (question, answers) in questions {
        let found = client.succeeds("find_tools", json!({"query": question, "max_results": 3}));
        let found = column(&found["tools"], "name");
        let answers = Vec::from_iter(answers.split(' ').map(|it| catalog::find(it).unwrap().name));
        if !found.iter().any(|name| answers.contains(&name.as_str())) {
            misses.push(format!("{question}: {found:?}"));
        }
    }
    println!("{} of {count} found. Missed: {misses:#?}", count - misses.len());
    assert!(misses.len() * 100 <= count * 15);
}

#[test]
fn each_tool_is_found_by_its_name_with_its_schema() {
    let home = Home::new();
    let mut client = home.client();
    for spec in catalog::all() {
        let reply = client.succeeds("find_tools", json!({"query": spec.name}));
        let first = &reply["tools"][0];
        assert_eq!((&first["name"], &first["schema"]), (&json!(spec.name), spec.schema()));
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
