//! `godot-mcp test`: runs a project's tests with no editor, for a terminal or CI.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use godot_mcp_project::godot::Godot;
use godot_mcp_project::testing::{Runner, Status, SuiteResult, discover};
use godot_mcp_project::{Project, disk, gdscript};
use godot_mcp_protocol::value::Literal;

use crate::project::{self, ADDON_FOLDER};
use crate::setup::{self, addon};

/// Tells tests that could not be run from tests that failed.
const NOT_RUN: u8 = 2;
/// Where the agent goes, since a clone may lack the addon, and never has its library.
const AGENT_FOLDER: &str = ".godot/godot_mcp/agent";

#[derive(clap::Args)]
pub struct Options {
    /// The project's folder or its project.godot
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Only the tests in this file or folder of the project
    #[arg(long)]
    path: Option<String>,
    /// Only the files and tests whose names hold this
    #[arg(long)]
    filter: Option<String>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Seconds for each test
    #[arg(long, default_value_t = Runner::DEFAULT_SECONDS)]
    timeout: f64,
    /// Engines at once [default: one for each core, up to 8]
    #[arg(long, short, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Trust the project's .godot folder to be current
    #[arg(long)]
    no_import: bool,
}

pub fn run(options: &Options) -> ExitCode {
    match test(options) {
        Ok(Status::Fail) => ExitCode::FAILURE,
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            say(format!("error: {error:#}"), std::io::stderr());
            ExitCode::from(NOT_RUN)
        }
    }
}

/// A closed pipe must not cost the report or the exit code.
fn say(text: String, mut out: impl Write) {
    let _ = writeln!(out, "{}", text.replace(|c: char| c.is_control() && c != '\n', " "));
}

fn test(options: &Options) -> Result<Status> {
    let start = Instant::now();
    let project = project::named(&options.project);
    project::check_exists(&project)?;
    let suites = discover(&project, options.path.as_deref(), options.filter.as_deref())?;
    let godot = Godot::find(&project)?.executable;
    let ticks = setting(&project, "physics", "common/physics_ticks_per_second");
    let ticks = ticks.parse().unwrap_or(60);
    let mut runner =
        Runner::new(project.clone(), godot, None, ticks).with_timeout(options.timeout)?;
    runner.jobs = options.jobs.map_or(runner.jobs, usize::from);
    if !options.no_import {
        say("Importing the project".into(), std::io::stdout());
        runner.import()?;
    }
    runner.boot = Some(install_agent(&project)?);

    let done = AtomicUsize::new(0);
    let report = runner.run(&suites, |suite| {
        let out = std::io::stdout().lock();
        let number = done.fetch_add(1, Ordering::Relaxed) + 1;
        say(format!("[{number}/{}] {}", suites.len(), account(suite)), out);
    });
    let summary = tally(|status| report.count(status));
    say(format!("{summary} in {:.1} s", start.elapsed().as_secs_f64()), std::io::stdout());
    if let Some(file) = &options.junit {
        write(&std::path::absolute(file)?, report.to_junit().as_bytes())?;
    }
    ensure!(report.suites.iter().any(|suite| !suite.cases.is_empty()), "No test ran.");
    Ok(report.status())
}

fn tally(count: impl Fn(Status) -> usize) -> String {
    let [pass, fail, skip] = [Status::Pass, Status::Fail, Status::Skip].map(count);
    format!("{pass} passed, {fail} failed, {skip} skipped")
}

fn account(suite: &SuiteResult) -> String {
    let (status, tally) = (suite.status().name().to_uppercase(), tally(|s| suite.count(s)));
    let mut text = format!("{status} {}: {tally} in {:.1} s", suite.path, suite.time.as_secs_f64());
    for case in &suite.cases {
        let told = case.account().replace('\n', "\n    ");
        if !told.is_empty() {
            text += &format!("\n  {}\n    {told}", case.name);
        }
    }
    text
}

/// Empty if it is not set.
fn setting(project: &Project, section: &str, key: &str) -> String {
    let index = project.index();
    let value = index.setting(section, key).and_then(Literal::parse).map(Literal::into_json);
    value.map_or_else(String::new, |json| json.as_str().map_or(json.to_string(), Into::into))
}

/// Gives the script that boots it.
fn install_agent(project: &Project) -> Result<String> {
    let folder = project.resolve(AGENT_FOLDER)?;
    for (path, mut bytes) in addon::files(&setup::server()?)? {
        if path.extension().is_some_and(|extension| extension == "gd") {
            bytes = String::from_utf8(bytes)?.replace(ADDON_FOLDER, AGENT_FOLDER).into();
        }
        let file = folder.absolute().join(path);
        if disk::read(&file)?.is_none_or(|old| old != bytes) {
            write(&file, &bytes)?;
        }
    }
    let boot = format!("{folder}/game_boot.gd");
    let main_loop = setting(project, "application", "run/main_loop_type");
    if matches!(&*main_loop, "" | "SceneTree") {
        return Ok(boot);
    }
    let source = gdscript::boot_source(&main_loop, &boot);
    write(&folder.absolute().join("own_boot.gd"), source.as_bytes())?;
    Ok(format!("{folder}/own_boot.gd"))
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    disk::write_with_folders(file, bytes)
        .with_context(|| format!("Could not write {}", file.display()))
}
