//! Answers a plain question with functions and scenes, by their words and perhaps their meaning.

mod passages;
pub mod words;

use godot_mcp_protocol::catalog::insight::SearchCode;
use godot_mcp_protocol::limits::DEFAULT_MAX_RESULTS;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};
use words::Query;

use crate::Project;
use crate::tools::ProjectTool;

/// How close in meaning each text is to the question. If time is short it may leave out some;
/// they come in the order of their word scores.
pub type Meaning<'a> = &'a mut dyn FnMut(&str, &[&str]) -> Vec<Option<f32>>;

impl ProjectTool for SearchCode {
    fn run(self, project: &Project) -> Result<Json> {
        search(project, self, None)
    }
}

/// Each score as a share of the highest.
fn shares(scores: &[f32]) -> impl Iterator<Item = f32> {
    let high = scores.iter().copied().fold(f32::EPSILON, f32::max);
    scores.iter().map(move |score| score.max(0.0) / high)
}

pub fn search(project: &Project, args: SearchCode, meaning: Option<Meaning>) -> Result<Json> {
    let (query, index) = (Query::new(&args.query)?, project.index());
    let files = match &args.path {
        Some(path) => index.find_all(path)?,
        None => index.ids().filter(|id| !index[*id].is_in_addons()).collect(),
    };
    let files = passages::of(&index, &files);
    let passages = files.iter().flat_map(|(id, all)| all.iter().map(move |it| (*id, it)));
    let passages: Vec<_> = passages.collect();
    let by_words = query.scores(&passages.iter().map(|(_, it)| &it.words).collect::<Vec<_>>());
    let mut ranked: Vec<_> = shares(&by_words).zip(passages).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let ranking = if meaning.is_some() { "words and meaning" } else { "words" };
    let mut note = None;
    if let Some(meaning) = meaning {
        let texts: Vec<&str> = ranked.iter().map(|(_, (_, passage))| &*passage.prose).collect();
        let closeness = meaning(&args.query, &texts);
        let (read, all) = (closeness.iter().flatten().count(), texts.len());
        note = (read < all).then(|| {
            format!("The model has read {read} of {all} passages. Each search reads more.")
        });
        let closeness: Vec<f32> = closeness.iter().map(|it| it.unwrap_or(0.0)).collect();
        let closeness = shares(&closeness);
        ranked.iter_mut().zip(closeness).for_each(|(it, close)| it.0 = (it.0 + close) / 2.0);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let count =
        args.max_results.map_or(10, |count| if count == 0 { DEFAULT_MAX_RESULTS } else { count });
    let found = ranked.iter().take_while(|(score, _)| *score > 0.0).take(count);
    let results = Budget::share(1).take(found.map(|(score, (file, passage))| {
        json!({"file": index[*file].path})
            .with("line", Some(passage.line).filter(|_| !passage.function.is_empty()))
            .with("function", &*passage.function)
            .with("signature", &*passage.summary)
            .with("score", (f64::from(*score) * 100.0).round() / 100.0)
    }));
    Ok(json!({"results": results, "ranking": ranking}).with("note", note))
}
