//! Turns the code that a caller submits into a script with a `_run` function.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::mask::mask;
use super::source::EXTENDS;

/// The message of the assertion that ends late code. GDScript has no other way to abort.
pub const OUT_OF_TIME: &str = "mcp_out_of_time";

/// A project may make these warnings errors, which should not hold for throwaway code.
const RELAXED: &str = r#"@warning_ignore_start("untyped_declaration", "inferred_declaration", "inference_on_variant", "unsafe_property_access", "unsafe_method_access", "unsafe_cast", "unsafe_call_argument", "return_value_discarded", "unused_variable")"#;

#[derive(Debug)]
pub struct Snippet {
    pub source: String,
    /// Lines put in front of the caller's.
    added_lines: usize,
}

impl Snippet {
    /// `deadline` is in the milliseconds of `Time.get_ticks_msec()`. Each loop and function checks it.
    pub fn new(code: &str, deadline: u64) -> Self {
        static TOP_LEVEL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^(?:static\s+)?(?:func\s+\w|extends\b|@tool\b)").unwrap()
        });
        let code = code.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let masked = mask(&code);
        let is_script = TOP_LEVEL.is_match(&masked);

        let mut edits = rewrites(&masked, deadline);
        let mut head = format!("@tool\n{RELAXED}\n");
        if !EXTENDS.is_match(&masked) {
            head += "extends Node\n";
        }
        let mut tail = String::new();
        if !is_script {
            let (indent, line_starts) = indentation(&masked);
            edits.extend(line_starts.map(|at| (at..at, indent.to_owned())));
            head += &format!("func _run():\n{indent}pass\n");
            tail += "\n";
        }

        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let added_lines = head.matches('\n').count();
        let (mut source, mut copied) = (head, 0);
        for (span, text) in edits {
            source += &code[copied..span.start.max(copied)];
            source += &text;
            copied = span.end.max(copied);
        }
        Self { source: source + &code[copied..] + &tail, added_lines }
    }

    /// A line of `source` in the caller's numbering.
    pub fn callers_line(&self, line: usize) -> usize {
        line.saturating_sub(self.added_lines).max(1)
    }
}

fn rewrites(masked: &str, deadline: u64) -> Vec<(Range<usize>, String)> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"@tool\b|\bclass_name[ \t]+\w+[ \t]*|\b(?:while|for|func|mcp_print|mcp_printerr)\b",
        )
        .unwrap()
    });
    let mut edits = Vec::new();
    for word in WORDS.find_iter(masked) {
        match word.as_str() {
            keyword @ ("while" | "for" | "func") => {
                let check =
                    format!("assert(Time.get_ticks_msec() < {deadline}, \"{OUT_OF_TIME}\"); ");
                edits.extend(body_start(masked, keyword, word.end()).map(|at| (at..at, check)));
            }
            print if print.starts_with("mcp_") => {
                edits.push((word.range(), print["mcp_".len()..].to_owned()))
            }
            // The head has its own `@tool`, and a class name would clash with the file's.
            _ => edits.push((word.range(), String::new())),
        }
    }
    edits
}

/// Where the first statement stands in the block whose `keyword` ends at `from`.
fn body_start(masked: &str, keyword: &str, from: usize) -> Option<usize> {
    static IN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bin\b").unwrap());
    // The colon of `for i: int in` is not the block's.
    let from = if keyword == "for" { IN.find_at(masked, from)?.end() } else { from };
    let (mut depth, mut is_continued) = (0, false);
    let ends_head = |c: char| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        let is_line_end = c == '\n' && !is_continued;
        is_continued = c == '\\';
        depth <= 0 && (c == ':' || is_line_end)
    };
    // An abstract function has no colon, and no body.
    let body = masked[from + masked[from..].find(ends_head)?..].strip_prefix(':')?;
    Some(masked.len() - body.trim_start().len()).filter(|start| *start < masked.len())
}

/// One more level in the code's own kind of indentation, and where each line starts.
fn indentation(masked: &str) -> (&'static str, impl Iterator<Item = usize>) {
    let lines = || masked.lines().filter(|line| !line.trim().is_empty());
    let has_tabs = lines().any(|line| line.starts_with('\t'));
    let indent = if !has_tabs && lines().any(|line| line.starts_with(' ')) { "    " } else { "\t" };
    (indent, std::iter::once(0).chain(masked.match_indices('\n').map(|(at, _)| at + 1)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn statements_are_wrapped_and_strings_left_alone() {
        let snippet =
            Snippet::new("if true:\r\n  mcp_print(\"\"\"a\nwhile b: mcp_print\"\"\") # while", 9);
        assert!(
            snippet.source.ends_with(
                "    if true:\n      print(\"\"\"a\nwhile b: mcp_print\"\"\") # while\n"
            )
        );
        let line = snippet.source.lines().position(|line| line.contains("if true")).unwrap() + 1;
        assert_eq!(snippet.callers_line(line), 1);
    }

    #[test]
    fn a_script_keeps_its_base_and_its_loops_check_the_clock() {
        let source = Snippet::new(
            "@tool\nextends EditorScript\nfunc _run():\n\twhile {1: 2}.size(): pass\n",
            9,
        )
        .source;
        assert_eq!((source.matches("@tool").count(), source.matches("extends").count()), (1, 1));
        let check = r#"assert(Time.get_ticks_msec() < 9, "mcp_out_of_time"); "#;
        assert!(source.ends_with(&format!("\n\t{check}while {{1: 2}}.size(): {check}pass\n")));
        let source = Snippet::new("for i: int in 3:\n\t# why\n\tprint(i)", 9).source;
        assert!(source.ends_with(&format!("# why\n\t\t{check}print(i)\n")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn lines_keep_their_numbers(code in "(while|mcp_print|func a|@tool|[\"'#\\\\:(é \n\t]){0,20}") {
            let snippet = Snippet::new(&format!("{code}\n"), 1);
            let lines = snippet.source.trim_end_matches(['\n', '\t', ' ']).lines().count();
            prop_assert!(snippet.callers_line(lines) <= code.lines().count().max(1));
            prop_assert!(snippet.source.matches('\n').count() > snippet.added_lines + code.matches('\n').count());
        }
    }
}
