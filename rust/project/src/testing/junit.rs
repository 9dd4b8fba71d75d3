//! JUnit XML: read from the frameworks, and written for a CI server.

use std::sync::LazyLock;
use std::time::Duration;

use godot_mcp_protocol::playtest::{Cause, Failure};
use godot_mcp_protocol::{Error, Result};
use regex::Regex;
use roxmltree::{Document, Node};

use super::{Case, Report, Status, SuiteResult};

/// XML has no way at all to write the others.
fn is_allowed(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

pub fn read(xml: &str) -> Result<Vec<Case>> {
    let xml = xml.replace(|c| !is_allowed(c), "\u{fffd}");
    let document = Document::parse(&xml).map_err(|cause| Error::io("read its report", cause))?;
    Ok(document.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect())
}

fn case(node: Node) -> Case {
    let attribute = |name| node.attribute(name).unwrap_or_default();
    let inner = attribute("classname").split_once(".gd.").map(|(_, inner)| format!("{inner}."));
    let children = |tags: &'static [&str]| {
        node.children().filter(move |child| tags.contains(&child.tag_name().name()))
    };
    // GUT marks a test that was skipped or asserted nothing by its status alone.
    let status = node.attribute("status").filter(|status| !["pass", "fail"].contains(status));
    let skipped = children(&["skipped"]).next().map(text).or(status.map(str::to_owned));
    let seconds = attribute("time").parse().unwrap_or(0.0);
    Case {
        name: inner.unwrap_or_default() + attribute("name"),
        failures: children(&["failure", "error"]).map(failure).collect(),
        skipped,
        time: Duration::try_from_secs_f64(seconds).unwrap_or_default(),
        ..Case::default()
    }
}

fn text(node: Node) -> String {
    let lines: Vec<&str> = node.text().unwrap_or_default().lines().map(str::trim).collect();
    lines.join("\n").trim().to_owned()
}

fn failure(node: Node) -> Failure {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\w+: (res://.*):(\d+)$|^at line (\d+)$").unwrap());
    static VALUES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"\[(?<actual>.*)\] expected to equal \[(?<expected>.*?)\]:",
            r"|Expecting:\n'(?<wanted>.*)'\nbut was\n'(?<was>.*)'"
        ))
        .unwrap()
    });
    let message = text(node);
    let place = PLACE.captures(node.attribute("message").unwrap_or_default());
    let place = place.or_else(|| PLACE.captures(&message));
    let part = |group| Some(place.as_ref()?.get(group)?.as_str());
    let values = VALUES.captures(&message).and_then(|found| {
        let value = |one, other| Some(found.name(one).or(found.name(other))?.as_str().into());
        value("expected", "wanted").zip(value("actual", "was"))
    });
    let cause = if node.has_tag_name("error") { Cause::Error } else { Cause::Assertion };
    Failure {
        file: part(1).unwrap_or_default().into(),
        line: part(2).or(part(3)).and_then(|line| line.parse().ok()).unwrap_or(0),
        values,
        ..Failure::new(cause, &message)
    }
}

/// Fit for an attribute and for an element alike.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", c as u32),
            _ if is_allowed(c) => escaped.push(c),
            _ => escaped.extend(c.escape_unicode()),
        }
    }
    escaped
}

fn counts(count: impl Fn(Status) -> usize) -> String {
    let [pass, fail, skip] = [Status::Pass, Status::Fail, Status::Skip].map(count);
    format!(r#"tests="{}" failures="{fail}" errors="0" skipped="{skip}""#, pass + fail + skip)
}

fn suite_xml(suite: &SuiteResult) -> String {
    let path = escaped(suite.path.trim_start_matches("res://"));
    let (counts, time) = (counts(|status| suite.count(status)), suite.time.as_secs_f64());
    let mut xml = format!("  <testsuite name=\"{path}\" {counts} time=\"{time:.3}\">\n");
    for case in &suite.cases {
        let (name, time) = (escaped(&case.name), case.time.as_secs_f64());
        xml += &format!(
            "    <testcase name=\"{name}\" classname=\"{path}\" file=\"{path}\" time=\"{time:.3}\">"
        );
        if let Some(first) = case.failures.first() {
            let (message, account) = (escaped(&first.message), escaped(&case.account()));
            xml += &format!("<failure message=\"{message}\">{account}</failure>");
        } else if let Some(reason) = &case.skipped {
            xml += &format!("<skipped message=\"{}\"/>", escaped(reason));
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n"
}

impl Report {
    pub fn to_junit(&self) -> String {
        let suites: String = self.suites.iter().map(suite_xml).collect();
        let counts = counts(|status| self.count(status));
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n{suites}</testsuites>\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use godot_mcp_protocol::json;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn both_frameworks_give_values_and_places() {
        let cases = read(
            "<testsuites><testcase name='test_a' status='fail' classname='t/test_x.gd.TestInner'>
            <failure message='failed'><![CDATA[[1] expected to equal [2]:  \u{1b}\n   at line 7]]></failure>
            </testcase><testcase name='test_b' status='no asserts'/><testcase name='test_c'>
            <failure message='FAILED: res://t/y.gd:9'>\n<![CDATA[\nExpecting:\n '4'\n but was\n '3'\n]]></failure>
            </testcase><testcase name='test_d' status='pass'/></testsuites>",
        )
        .unwrap();
        let statuses: Vec<Status> = cases.iter().map(Case::status).collect();
        assert_eq!(statuses, [Status::Fail, Status::Skip, Status::Fail, Status::Pass]);
        assert_eq!(cases[0].name, "TestInner.test_a");
        let facts = |f: &Failure| json!([f.file, f.line, f.values]);
        assert_eq!(facts(&cases[0].failures[0]), json!(["", 7, ["2", "1"]]));
        assert_eq!(facts(&cases[2].failures[0]), json!(["res://t/y.gd", 9, ["4", "3"]]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_text(text in r#"(\]\]>|</failure>|&amp;|[<>&"'\n\r\t\x00\x1b\u{ffff}]|.){0,12}"#) {
            let case = Case::of(&text, Failure::new(Cause::Error, &text).into(), Duration::ZERO);
            let suite = SuiteResult { path: text.clone(), cases: vec![case], ..SuiteResult::default() };
            let xml = Report { suites: vec![suite] }.to_junit();
            let document = Document::parse(&xml).unwrap();
            let elements: Vec<Node> = document.descendants().filter(Node::is_element).collect();
            prop_assert_eq!(elements.len(), 4);
            if text.chars().all(is_allowed) {
                prop_assert_eq!(elements[3].attribute("message"), Some(&*text));
            }
        }
    }
}
