//! Finds tools by plain words, for the profiles that do not list them all.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use godot_mcp_project::search::words::{Query, Words, is_filler};
use godot_mcp_protocol::catalog::guidance::{CallTool, FindTools};
use godot_mcp_protocol::catalog::{self, Spec};
use godot_mcp_protocol::reply::Reply;
use godot_mcp_protocol::value::spelling::same_name;
use godot_mcp_protocol::wire::Output;
use godot_mcp_protocol::{Error, Json, Result, json};

use crate::Session;
use crate::handlers::ServerTool;

const DEFAULT_RESULTS: usize = 4;
/// Further matches, which are only named.
const RUNNERS_UP: usize = 8;

/// What people call things that the catalog calls otherwise.
const KEYWORDS: &str = include_str!("keywords.txt");

/// Words that say nothing of the tool wanted, yet are rare enough in descriptions to mislead.
const CHATTER: &str = "about after all am another any as before did each give has have if into \
    just let me my need no not now off one only our out own please s should since so some \
    t than their them then there these they tool up us use want was way while why will would you";

/// For each tool, the arguments of a call that succeeded in the end-to-end tests.
static EXAMPLES: LazyLock<Json> = LazyLock::new(|| {
    include_str!("../../../rust/protocol/examples.json").parse().expect("the examples are JSON")
});

static WORDS: LazyLock<HashMap<&str, Words>> =
    LazyLock::new(|| catalog::all().map(|spec| (spec.name, words(spec))).collect());

fn words(spec: &Spec) -> Words {
    let own: Vec<&str> = spec.name.split('_').chain([spec.name]).collect();
    let lines = KEYWORDS.lines().filter_map(|line| line.split_once(": "));
    let keywords = lines.filter(|(keys, _)| keys.split(' ').any(|key| own.contains(&key)));
    let keywords = Vec::from_iter(keywords.map(|(_, words)| words)).join(" ");
    Words::new(&[
        (spec.name, 3.0),
        (spec.title, 1.0),
        (spec.category, 1.0),
        (&keywords, 1.5),
        (spec.description(), 0.6),
        (&vocabulary(spec.schema()).join(" "), 0.3),
    ])
}

/// The names, choices and descriptions of the parameters.
fn vocabulary(schema: &Json) -> Vec<&str> {
    let choices = schema["enum"].as_array().into_iter().flatten();
    let mut words: Vec<_> =
        choices.chain([&schema["description"]]).flat_map(Json::as_str).collect();
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        words.push(name);
        words.extend(vocabulary(inner));
    }
    words.extend(schema.get("items").into_iter().flat_map(vocabulary));
    words
}

fn telling(question: &str) -> impl Iterator<Item = &str> {
    let is_telling = |word: &&str| !CHATTER.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    question.split(|c: char| !c.is_alphanumeric()).filter(is_telling)
}

/// Says so if half of the question's words, or more, are in neither the best tool's nor the names
/// of the others `shown`.
fn doubt(question: &str, shown: &[&Spec]) -> Option<String> {
    let best = &WORDS[shown.first()?.name];
    let is_in_a_name = |word: &str| {
        shown.iter().flat_map(|it| it.name.split('_')).any(|it| it.eq_ignore_ascii_case(word))
    };
    let words = telling(question).filter(|word| !is_filler(word));
    let fits =
        |word| Some((word, Query::new(word).ok()?.scores(&[best])[0] > 0.0 || is_in_a_name(word)));
    let words = Vec::from_iter(words.filter_map(fits));
    let absent = Vec::from_iter(words.iter().filter(|(_, fits)| !fits).map(|(word, _)| *word));
    (!absent.is_empty() && absent.len() * 2 >= words.len()).then(|| {
        format!("The best says nothing of: {:.100}. Perhaps no tool does that.", absent.join(", "))
    })
}

fn ranked(question: &str, tools: &[&'static Spec]) -> Result<Vec<&'static Spec>> {
    let texts = Vec::from_iter(tools.iter().map(|spec| &WORDS[spec.name]));
    let is_named = |spec: &Spec| {
        let mut words = question.split(|c: char| !c.is_alphanumeric() && c != '_');
        same_name(spec.name, question) || words.any(|word| word.contains('_') && word == spec.name)
    };

    let query = Query::new(&Vec::from_iter(telling(question)).join(" "))
        .or_else(|_| Query::new(question))?;
    let scores = query.scores(&texts).into_iter().zip(tools);
    let scores = scores.map(|(score, spec)| (if is_named(spec) { f32::MAX } else { score }, *spec));
    let mut found = Vec::from_iter(scores.filter(|(score, _)| *score > 0.0));
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().map(|(_, spec)| spec).collect())
}

fn entry(spec: &Spec, is_known: bool) -> Json {
    if is_known {
        return json!({"name": spec.name, "listed": true});
    }
    let mut entry =
        json!({"name": spec.name, "description": spec.description(), "schema": spec.schema()});
    if let Some(example) = EXAMPLES.get(spec.name) {
        entry["example"] = example.clone();
    }
    entry
}

impl ServerTool for FindTools {
    async fn run(self, session: &Session) -> Result<Output> {
        let tools = Vec::from_iter(session.allowed_tools());
        let found = ranked(&self.query, &tools)?;
        let count = self.max_results.unwrap_or(DEFAULT_RESULTS);
        let (best, others) =
            found.split_at_checked(count).filter(|_| count > 0).unwrap_or((&found, &[]));
        let others: Json = others.iter().take(RUNNERS_UP).map(|spec| spec.name).collect();
        // Where all are listed, the client may be one that loads them on demand.
        let is_selection = session.tools().count() < tools.len();
        let entries = best.iter().map(|spec| entry(spec, is_selection && session.lists(spec)));
        let note = doubt(&self.query, best);
        let mut reply = json!({"tools": entries.collect::<Json>()}).with("note", note);
        if found.is_empty() {
            let mut categories = BTreeMap::<_, Vec<_>>::new();
            tools.iter().for_each(|it| categories.entry(it.category).or_default().push(it.name));
            reply["note"] = "No tool has those words. Search for one of these by name.".into();
            reply["categories"] = json!(categories);
        }
        Ok(Output::new(&reply.with("also", others), Vec::new()))
    }
}

/// [`Session::admit`] unwraps `call_tool`, so this runs only for one inside another.
impl ServerTool for CallTool {
    async fn run(self, _: &Session) -> Result<Output> {
        Err(Error::argument("call_tool cannot call itself.")
            .hint("Name the tool itself in `tool`."))
    }
}
