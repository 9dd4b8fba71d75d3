//! What came of a run, as a reply and as text.

use std::time::Duration;

use godot_mcp_protocol::limits::DEFAULT_REPLY_BYTES;
use godot_mcp_protocol::playtest::{Failure, Played};
use godot_mcp_protocol::reply::{Budget, Reply, page, size};
use godot_mcp_protocol::{Json, json};

use super::Suite;
use super::game::Outcome;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fail,
    Pass,
    Skip,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["fail", "pass", "skip"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub failures: Vec<Failure>,
    /// The reason.
    pub skipped: Option<String>,
    /// The first frame that differs from the saved run.
    pub diverged_at: Option<u64>,
    /// Each `node:property` that differed then, if the other run is at hand.
    pub diverged_in: Vec<String>,
    pub note: Option<String>,
    pub time: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct SuiteResult {
    pub path: String,
    pub kind: &'static str,
    pub cases: Vec<Case>,
    /// Why none of its tests ran.
    pub reason: Option<String>,
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub suites: Vec<SuiteResult>,
}

pub fn failure_json(failure: &Failure) -> Json {
    let mut json = json!({"error": format!("{:.1000}", failure.message), "cause": failure.cause})
        .with("file", failure.file.as_str())
        .with("line", Some(failure.line).filter(|line| *line > 0))
        .with("frame", failure.frame);
    let brief = |value: &Json| match size(value) {
        ..500 => value.clone(),
        _ => format!("{:.500}…", value.to_string()).into(),
    };
    if let Some((expected, actual)) = &failure.values {
        (json["expected"], json["actual"]) = (brief(expected), brief(actual));
    }
    json
}

impl Case {
    pub fn of(name: &str, played: Played, time: Duration) -> Self {
        let Played { failures, diverged_in, note, .. } = played;
        Self { name: name.into(), failures, diverged_in, note, time, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        match (&self.failures[..], &self.skipped) {
            ([], None) => Status::Pass,
            ([], Some(_)) => Status::Skip,
            _ => Status::Fail,
        }
    }

    /// All that went wrong, for a person.
    pub fn account(&self) -> String {
        let told = |Failure { file, line, frame, message, values, .. }: &Failure| {
            let line = if *line > 0 { format!(":{line}") } else { String::new() };
            let frame = frame.map_or(String::new(), |frame| format!(" frame {frame}:"));
            let values = values.iter().map(|(e, a)| format!("\n  expected {e}\n  actual   {a}"));
            format!("{file}{line}:{frame} {message}{}", values.collect::<String>())
        };
        let diverged =
            self.diverged_at.map(|f| format!("It first left the saved run at frame {f}."));
        let lines: Vec<String> =
            self.failures.iter().map(told).chain(diverged).chain(self.note.clone()).collect();
        lines.join("\n")
    }

    pub fn to_json(&self) -> Json {
        const MORE_SHOWN: usize = 3;
        let mut json = json!({"method": self.name, "status": self.status().name()});
        let mut failures = self.failures.iter().map(failure_json);
        if let (Some(Json::Object(first)), Some(fields)) = (failures.next(), json.as_object_mut()) {
            fields.extend(first);
        }
        json.with("also", failures.take(MORE_SHOWN).collect::<Json>())
            .with("reason", self.skipped.as_ref().map(|reason| format!("{reason:.200}")))
            .with("diverged_at", self.diverged_at)
            .with("diverged_in", self.diverged_in.clone())
            .with("note", self.note.clone())
    }
}

impl SuiteResult {
    /// A suite that could not run counts as one test that failed.
    pub(super) fn new(suite: &Suite, cases: Outcome<Vec<Case>>, time: Duration) -> Self {
        let reason = match &cases {
            Ok(cases) => cases.is_empty().then(|| "None of its tests ran.".into()),
            Err(failure) => failure.message.lines().next().map(|line| format!("{line:.200}")),
        };
        let mut cases = cases.unwrap_or_else(|f| vec![Case::of("(file)", (*f).into(), time)]);
        let failures = cases.iter_mut().flat_map(|case| &mut case.failures);
        failures.filter(|f| f.file.is_empty()).for_each(|f| f.file = suite.path.clone());
        Self { path: suite.path.clone(), kind: suite.kind.name(), cases, reason, time }
    }

    pub fn count(&self, status: Status) -> usize {
        self.cases.iter().filter(|case| case.status() == status).count()
    }

    pub fn status(&self) -> Status {
        self.cases.iter().map(Case::status).min().unwrap_or(Status::Skip)
    }

    fn to_json(&self, with_passes: bool) -> Json {
        let shown = || self.cases.iter().filter(|c| with_passes || c.status() != Status::Pass);
        let mut cases: Vec<&Case> = shown().collect();
        let methods = if with_passes {
            cases.into_iter().map(Case::to_json).collect()
        } else {
            cases.sort_by_key(|case| case.status());
            Budget::share(4).take(cases.into_iter().map(Case::to_json))
        };
        json!({
            "script": self.path,
            "kind": self.kind,
            "status": self.status().name(),
            "pass": self.count(Status::Pass),
            "fail": self.count(Status::Fail),
        })
        .with("skip", Some(self.count(Status::Skip)).filter(|count| *count > 0))
        .with("reason", self.reason.clone())
        .with("methods_left_out", Some(self.cases.len() - methods.len()).filter(|n| *n > 0))
        .with("methods", methods)
    }
}

impl Report {
    pub fn count(&self, status: Status) -> usize {
        self.suites.iter().map(|suite| suite.count(status)).sum()
    }

    pub fn status(&self) -> Status {
        self.suites.iter().map(SuiteResult::status).min().unwrap_or(Status::Skip)
    }

    /// Failures come first. Tests that passed are named only while all of it fits.
    pub fn to_json(&self, offset: Option<usize>) -> Json {
        let mut suites: Vec<&SuiteResult> = self.suites.iter().collect();
        suites.sort_by_key(|suite| suite.status());
        let whole: usize = suites.iter().map(|suite| size(&suite.to_json(true))).sum();
        let results = suites.iter().map(|suite| suite.to_json(whole < DEFAULT_REPLY_BYTES / 2));
        let mut page = page(["results", "total_files"], results, None, offset);
        let mut json = json!({
            "status": self.status().name(),
            "total_pass": self.count(Status::Pass),
            "total_fail": self.count(Status::Fail),
            "total_skip": self.count(Status::Skip),
        });
        if page["truncated"] == true {
            let next = offset.unwrap_or(0) + page["results"].as_array().map_or(0, Vec::len);
            page["note"] = format!("Call get_test_report with offset={next}.").into();
        }
        for (key, value) in page.as_object_mut().into_iter().flatten() {
            json[key] = value.take();
        }
        json
    }
}
