//! Runs GUT and gdUnit4 suites through their own command lines, and reads their reports.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use godot_mcp_protocol::playtest::{Cause, Failure};
use godot_mcp_protocol::{Code, Error, Json, Result, json};
use regex::Regex;

use super::game::{Outcome, invalid};
use super::process::{Limit, Process, crash};
use super::{Case, Runner, Status, Suite, junit};
use crate::Project;
use crate::text::TextFile;

const REPORT: &str = "results.xml";

pub fn gut_config(project: &Project) -> Result<Json> {
    let path = project.resolve(".gutconfig.json")?;
    if !path.exists() {
        return Ok(json!({}));
    }
    serde_json::from_str(TextFile::read(&path)?.body()).map(Json::Object).map_err(|cause| {
        Error::new(Code::InvalidValue, format!("{path} cannot be read: {cause}.")).hint("Mend it.")
    })
}

pub fn gut(runner: &Runner, suite: &Suite, script: &str) -> Outcome<Vec<Case>> {
    let mut config = gut_config(&runner.project).map_err(invalid)?;
    let process = Process::start(runner, |command, home| {
        let ours = json!({
            "dirs": [], "tests": [suite.path], "selected": "", "inner_class": "",
            "unit_test_name": suite.only, "should_exit": true, "ignore_pause": true,
            "disable_colors": true, "junit_xml_timestamp": false,
            "junit_xml_file": home.join(REPORT).to_string_lossy(),
        });
        for (key, value) in ours.as_object().into_iter().flatten() {
            config[key] = value.clone();
        }
        // In a file, since its command line cannot take a comma or an equals sign.
        let file = home.join("gut.json");
        command.args(["--headless", "--script", script, "-gconfig"]).arg(&file);
        fs::write(file, config.to_string())
    });
    finish(runner, suite, process.map_err(invalid)?, &[0])
}

pub fn gd_unit(runner: &Runner, suite: &Suite, script: &str) -> Outcome<Vec<Case>> {
    const ONLY_WARNINGS: i32 = 101;
    let process = Process::start(runner, |command, _| {
        command.args(["--headless", "--script", script, "--ignoreHeadlessMode", "-c"]);
        command.args(["-rd", "user://reports", "-a", &suite.path]);
        for test in suite.tests.iter().filter(|test| !suite.runs(test)) {
            command.args(["-i", &format!("{}:{test}", suite.path)]);
        }
        Ok(())
    });
    finish(runner, suite, process.map_err(invalid)?, &[0, ONLY_WARNINGS])
}

fn finish(
    runner: &Runner,
    suite: &Suite,
    mut process: Process,
    good: &[i32],
) -> Outcome<Vec<Case>> {
    // One process runs the whole file, and does not say when a test begins.
    let allowed = runner.timeout * (suite.tests.len() as u32).clamp(1, 5);
    let status = process.wait(&Limit::new(runner, allowed));
    let output = process.child.output();
    let status = status?;
    let report = find_report(process.home()).map(|xml| junit::read(&xml));
    let has_report = report.is_some();
    let mut cases = report.transpose().map_err(invalid)?.unwrap_or_default();
    cases.extend(skipped_scripts(&output));
    // Both pass over a script that does not compile, and call that a success.
    if cases.is_empty() {
        match script_error(&output) {
            Some(error) => return Err(error.into()),
            None if !has_report => return Err(crash(status, &output).into()),
            None => {}
        }
    }
    let is_good = status.code().is_some_and(|code| good.contains(&code));
    if !is_good && cases.iter().all(|case| case.status() != Status::Fail) {
        let failure = Failure { cause: Cause::Error, ..crash(status, &output) };
        cases.push(Case::of("(outside its tests)", failure.into(), Default::default()));
    }
    Ok(cases)
}

/// GUT counts each of these as one, and leaves them out of its report.
fn skipped_scripts(output: &str) -> impl Iterator<Item = Case> {
    static SKIPPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\.gd\.?(\w*)\s+\[Risky\] Script was skipped: *([^\r\n]*)").unwrap()
    });
    let summary = output.rsplit_once("= Run Summary").map_or("", |(_, summary)| summary);
    SKIPPED.captures_iter(summary).map(|found| {
        let (_, [inner, reason]) = found.extract();
        let name = if inner.is_empty() { "(file)" } else { inner };
        Case { name: name.into(), skipped: Some(reason.into()), ..Case::default() }
    })
}

fn find_report(folder: &Path) -> Option<String> {
    let mut files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let xml = fs::read(files.find(|file| file.file_name() == REPORT)?.path()).ok()?;
    Some(String::from_utf8_lossy(&xml).into_owned())
}

fn script_error(output: &str) -> Option<Failure> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"SCRIPT ERROR:(?:\x1b\[[\d;]*m)? ([^\r\n\x1b]*).*\n.*?at: .*?\((.*):(\d+)\)")
            .unwrap()
    });
    let (_, [message, file, line]) = ERROR.captures(output)?.extract();
    let (file, line) = (file.into(), line.parse().unwrap_or(0));
    Some(Failure { file, line, ..Failure::new(Cause::Error, message) })
}
