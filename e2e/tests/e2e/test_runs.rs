//! Running test scripts and frameworks' suites, through the tools and with no editor.

use anyhow::Result;
use godot_mcp_e2e::Sandbox;
use godot_mcp_e2e::process::is_running;

use crate::support::*;

tests! {
    shared: every_kind_of_failure_is_one, a_cancelled_run_ends_its_engine;
    bare: the_command_line_works_on_a_fresh_clone;
}

const MIXED: &str = "extends Node

func test_passes() -> bool:
	await get_tree().create_timer(0.01).timeout
	return is_inside_tree()

func test_is_false() -> bool:
	return false

func test_explains() -> Dictionary:
	return {'error': '<b>]]> & \"so\"\\u0001', 'expected': 2, 'actual': 3}

func test_raises() -> void:
	get_meta('a', self).explode()

func test_raises_later() -> void:
	await get_tree().process_frame
	assert(name == '', 'late')

func test_crashes() -> void:
	OS.kill(OS.get_process_id())

func test_quits() -> void:
	get_tree().quit()
	await renamed

func test_goes_on() -> void:
	FileAccess.open('user://save.txt', FileAccess.WRITE).store_string('a')
";

const ENDLESS: &str = "extends RefCounted

func test_loops() -> void:
	FileAccess.open('~/pid.txt', FileAccess.WRITE).store_string(str(OS.get_process_id()))
	while true:
		OS.delay_msec(10)
";

fn every_kind_of_failure_is_one(t: &Stage) {
    t.editor.expect_error("missing");
    t.editor.expect_error("test_broken.gd");
    t.err("run_automated_tests", json!({"test_path": "~/"}), "not_found");
    t.file("~/test_mixed.gd", MIXED);
    t.file("~/test_broken.gd", "extends Node\n\nfunc test_a() -> void:\n\tmissing()\n");
    let files = t.ok("list_tests", json!({"test_path": "~/", "test_filter": "RAISES"}));
    let listed = json!([{"kind": "script", "tests": ["test_raises", "test_raises_later"]}]);
    assert_has(&files["files"], listed);

    let report = t.ok("run_automated_tests", json!({"test_path": "~/"}));
    assert_has(
        &report,
        json!({"status": "fail", "total_pass": 2, "total_fail": 7, "total_files": 2}),
    );
    let methods = |file| &entry(&report["results"], "script", file)["methods"];
    assert_has(methods("~/test_broken.gd"), json!([{"status": "fail", "line": 4}]));
    let file = "~/test_mixed.gd";
    let expected = json!([
        {"method": "test_passes", "status": "pass"},
        {"status": "fail", "file": file, "line": line_of(MIXED, "test_is_false")},
        {"status": "fail", "expected": 2, "actual": 3},
        {"cause": "error", "file": file, "line": line_of(MIXED, "explode")},
        {"cause": "error", "line": line_of(MIXED, "assert(")},
        {"cause": "crash"},
        {"cause": "quit"},
        {"method": "test_goes_on", "status": "pass"},
    ]);
    assert_has(methods("~/test_mixed.gd"), expected);
    assert_eq!(t.user("return FileAccess.file_exists('user://save.txt')"), false);
    assert_eq!(t.ok("get_test_report", json!({}))["results"], report["results"]);

    t.file("~/test_endless.gd", ENDLESS);
    let endless = json!({"test_path": "~/", "test_filter": "loops", "timeout_sec": 1});
    t.gives(
        "run_automated_tests",
        endless,
        json!({"results": [{"methods": [{"cause": "timeout"}]}]}),
    );
    t.file("~/test_broken.gd", "extends Node\n");
}

fn a_cancelled_run_ends_its_engine(t: &Stage) {
    t.file("~/test_endless.gd", ENDLESS);
    let call = t
        .client
        .send("run_automated_tests", t.args(json!({"test_path": "~/", "timeout_sec": 600})));
    let pid = || t.exists("~/pid.txt").then(|| t.read("~/pid.txt").parse::<u32>().ok()).flatten();
    t.wait_until("the test to begin", || pid().is_some());
    t.another("bystander").ok("get_project_info", json!({}));
    t.client.cancel(call);
    t.wait_until("its engine to end", || !is_running(pid().unwrap()));
}

/// Stands in for GUT's command line, with its options and its kind of report.
const GUT: &str = r#"extends SceneTree
func _init() -> void:
	var arguments := OS.get_cmdline_args()
	var config = JSON.parse_string(FileAccess.get_file_as_string(arguments[arguments.find("-gconfig") + 1]))
	if load(config.tests[0]).can_instantiate():
		var cases := '<testcase name="%s" status="pass"/><testcase name="test_b" status="no asserts"/>' % config.own
		FileAccess.open(config.junit_xml_file, FileAccess.WRITE).store_string("<testsuites>%s</testsuites>" % cases)
	quit()
"#;

fn the_command_line_works_on_a_fresh_clone() -> Result<()> {
    let clone = Sandbox::new()?;
    let playtest = json!({"version": 1, "scene": "res://main.tscn", "frames": 3,
        "assertions": [{"expect": "ticks", "equals": 3}, {"expect": "get_tree().is_own"}]});
    for (path, text) in [
        ("project.godot", "config_version=5\n[application]\nrun/main_loop_type=\"OwnLoop\"\n"),
        ("loop.gd", "class_name OwnLoop extends SceneTree\nvar is_own := true\n"),
        ("main.gd", "extends Node\nvar ticks := 0\nfunc _physics_process(_d): ticks += 1\n"),
        (
            "main.tscn",
            "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://main.gd\" id=\"1\"]\n[node name=\"Main\" type=\"Node\"]\nscript = ExtResource(\"1\")\n",
        ),
        ("tests/ticks.playtest.json", &playtest.to_string()),
        ("tests/test_mixed.gd", MIXED),
        (".gutconfig.json", r#"{"dirs": ["res://unit"], "own": "test_configured"}"#),
        ("addons/gut/test.gd", "class_name GutTest extends Node\n"),
        ("addons/gut/gut_cmdln.gd", GUT),
        ("unit/test_good.gd", "extends GutTest\nfunc test_a(): pass\n"),
        ("unit/test_broken.gd", "extends GutTest\nfunc test_a(): missing()\n"),
    ] {
        clone.write(path, text)?;
    }
    let test = |arguments: &[&str]| {
        let output = clone.server().arg("test").args(arguments).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    };

    let (code, printed) = test(&["--junit", "out/report.xml"]);
    assert_eq!(code, 1, "{printed}");
    assert_holds(&printed, "[4/4]");
    assert_holds(&printed, "\n4 passed, 7 failed, 1 skipped");
    assert_holds(&printed, "res://unit/test_broken.gd:2: Parse Error");
    let xml = clone.read("out/report.xml")?;
    assert_holds(&xml, r#"<testsuites tests="12" failures="7""#);
    assert_holds(&xml, r#"message="&#60;b&#62;]]&#62; &#38; &#34;so&#34;\u{1}""#);
    assert_holds(&xml, "test_configured");
    assert!(!clone.path("addons/godot_mcp").exists());

    assert_eq!(test(&["--no-import", "--filter", "ticks"]).0, 0);
    assert_eq!(test(&["--no-import", "--filter", "nothing"]).0, 2);
    Ok(())
}
