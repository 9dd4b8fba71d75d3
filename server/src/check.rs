//! `godot-mcp check`: `check_project` for a terminal or CI.

use std::path::Path;
use std::process::ExitCode;

use godot_mcp_project::tools::ProjectTool;
use godot_mcp_protocol::catalog::insight::CheckProject;

use crate::cli::print;
use crate::project;

/// Tells a check that could not be made from one that found errors.
const NOT_CHECKED: u8 = 2;

pub fn run(path: &Path, as_json: bool) -> ExitCode {
    match report(path, as_json) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(NOT_CHECKED)
        }
    }
}

fn report(path: &Path, as_json: bool) -> anyhow::Result<bool> {
    let project = project::named(path);
    project::check_exists(&project)?;
    let reply = CheckProject { path: None, errors_only: false, max_results: Some(0), offset: None }
        .run(&project)?;

    if as_json {
        print(&reply)?;
    } else {
        for problem in reply["problems"].as_array().into_iter().flatten() {
            let [file, severity, message] = ["file", "severity", "message"]
                .map(|key| problem[key].as_str().unwrap_or_default());
            let file = file.trim_start_matches("res://");
            print(format_args!("{file}:{}: {severity}: {message}", problem["line"]))?;
        }
        let [count, errors] = ["count", "errors"].map(|key| reply[key].as_u64().unwrap_or(0));
        eprintln!("Errors: {errors}. Warnings: {}.", count - errors);
    }
    Ok(reply["ok"] == true)
}
