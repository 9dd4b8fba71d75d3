//! Replaces exact texts and whole functions, in the file's own indentation and line ends.

use std::sync::LazyLock;

use godot_mcp_protocol::catalog::script::ScriptEdit;
use godot_mcp_protocol::limits::{PATCH_EDITS, TEXT_FILE_BYTES};
use godot_mcp_protocol::{Code, Error, Json, Result, json};
use regex::Regex;

use super::outline::{Item, Outline, indentation};
use super::{check_line_ends, mask};
use crate::span::{Span, whole_words};
use crate::text::{TextFile, line_count};

const SHOWN: usize = 3;

/// The file's contents after every edit. Each edit sees the result of those before it.
pub fn apply(mut file: TextFile, edits: &[ScriptEdit], is_gdscript: bool) -> Result<String> {
    if !(1..=PATCH_EDITS).contains(&edits.len()) {
        return Err(Error::argument(format!("edits has {} items.", edits.len()))
            .hint(format!("Give 1 to {PATCH_EDITS}, each {{old_text or function, new_text}}.")));
    }
    for (number, edit) in edits.iter().enumerate() {
        let text = file.text();
        let (spans, new) = Source::new(&text, is_gdscript)
            .plan(edit)
            .or_else(|error| check_line_ends(&text).and(Err(error)))
            .map_err(|error| error.within(format!("edits[{number}]")))?;
        if (text.len() + spans.len() * new.len()) as u64 > TEXT_FILE_BYTES {
            let message = format!("The script would outgrow {TEXT_FILE_BYTES} bytes.");
            return Err(Error::new(Code::TooLarge, message).hint("Split it into several."));
        }
        file = TextFile::new(file.with_spans(&spans, &new));
    }
    Ok(file.raw().to_owned())
}

struct Source<'a> {
    text: &'a str,
    is_gdscript: bool,
    /// One level of indentation, unless nothing is indented.
    unit: Option<String>,
}

/// The step by which the lines of `masked` are indented.
fn unit_of(masked: &str) -> Option<String> {
    let code = masked.lines().filter(|line| !line.trim().is_empty());
    code.map(indentation).find(|indent| !indent.is_empty()).map(str::to_owned)
}

/// `text` with the indentation of each line changed. `masked` tells which lines lie in strings.
fn reindented(text: &str, masked: &str, mut change: impl FnMut(&str) -> String) -> String {
    let mut rest = text;
    let mut line = |masked: &str| {
        let line;
        (line, rest) = rest.split_at(masked.len());
        let indent = if masked.starts_with('"') { "" } else { indentation(line) };
        if line == "\n" { line.to_owned() } else { change(indent) + &line[indent.len()..] }
    };
    masked.split_inclusive('\n').map(&mut line).collect()
}

/// `indent`, of tabs or of spaces `width` to a level, in `unit`s.
fn in_units(indent: &str, width: usize, unit: &str) -> String {
    let (tabs, spaces) = (indent.matches('\t').count(), indent.matches(' ').count());
    unit.repeat(tabs + spaces / width) + &" ".repeat(spaces % width)
}

impl<'a> Source<'a> {
    fn new(text: &'a str, is_gdscript: bool) -> Self {
        let source = Self { text, is_gdscript, unit: None };
        let unit = unit_of(&source.masked(text));
        Self { unit: unit.map(|it| if it.contains('\t') { "\t".into() } else { it }), ..source }
    }

    fn masked(&self, text: &str) -> String {
        if self.is_gdscript { mask(text) } else { text.to_owned() }
    }

    fn plan(&self, edit: &ScriptEdit) -> Result<(Vec<Span>, String)> {
        let plain = |text: &String| text.replace("\r\n", "\n");
        let given = |text: &Option<String>| text.as_ref().filter(|it| !it.is_empty()).map(plain);
        let new = plain(&edit.new_text);
        match (given(&edit.old_text), given(&edit.function)) {
            (Some(old), None) => self.replace_text(&old, &new, edit.replace_all),
            (None, Some(name)) if self.is_gdscript => self.replace_function(&name, &new),
            (None, Some(_)) => {
                Err(Error::argument("Only GDScript is patched by function.").hint("Use old_text."))
            }
            _ => Err(Error::argument("Exactly one of old_text and function is needed.")
                .hint("To add code, repeat a nearby line in both old_text and new_text.")),
        }
    }

    /// `part`, which follows `before`, indented as the file is.
    fn converted(&self, before: &str, part: &str, width: usize) -> String {
        let Some(unit) = &self.unit else { return part.to_owned() };
        let width = if unit == "\t" { width } else { unit.len() };
        let masked = self.masked(&[before, part].concat());
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        let mut is_mid_line = !line_start.trim().is_empty() && !part.starts_with('\n');
        reindented(part, &masked[before.len()..], |indent| match std::mem::take(&mut is_mid_line) {
            true => indent.to_owned(),
            false => in_units(indent, width, unit),
        })
    }

    fn replace_text(&self, old: &str, new: &str, everywhere: bool) -> Result<(Vec<Span>, String)> {
        let is_narrow = |line: &str| line.starts_with(' ') && indentation(line).len() % 4 == 2;
        let width = if old.lines().chain(new.lines()).any(is_narrow) { 2 } else { 4 };
        let converted = self.converted("", old, width);
        let old = if self.text.contains(old) { old } else { &converted };
        let found = self.text.match_indices(old).map(|(at, _)| Span::new(at..at + old.len()));
        let found: Vec<Span> = found.collect();
        let first = found.first().ok_or_else(|| self.missing(old))?.start();
        // `match_indices` passes over a match that overlaps the one before.
        let after = self.text.ceil_char_boundary(first + 1);
        if let Some(second) = self.text[after..].find(old).filter(|_| !everywhere) {
            let mut starts = vec![first, after + second];
            starts.extend(found.iter().skip(2).take(SHOWN).map(|span| span.start()));
            let lines = starts.iter().map(|at| line_count(&self.text[..*at]));
            let message = format!("old_text is in {} places.", found.len().max(2));
            return Err(Error::argument(message)
                .hint("Add a neighbouring line to it, or pass replace_all=true.")
                .detail("matches", lines.map(|line| self.cite(line, 1)).collect::<Json>()));
        }
        Ok((found, self.converted(&self.text[..first], new, width)))
    }

    fn cite(&self, line: usize, count: usize) -> Json {
        let lines: Vec<&str> = self.text.lines().skip(line - 1).take(count).collect();
        json!({"line": line, "text": format!("{:.1200}", lines.join("\n"))})
    }

    /// Shows the places around the lines that are most like the longest line of `old`.
    fn missing(&self, old: &str) -> Error {
        let lines = old.lines().map(str::trim).enumerate();
        let (lines_before, key) = lines.max_by_key(|(_, line)| line.len()).unwrap_or_default();
        let key = format!("{key:.200}");
        let likeness = |(line, number)| (strsim::sorensen_dice(&key, line), number);
        let mut alike: Vec<(f64, usize)> = self.text.lines().zip(1..).map(likeness).collect();
        alike.retain(|(likeness, _)| *likeness > 0.3);
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        let around = |(_, line): &(f64, usize)| {
            self.cite(line.saturating_sub(lines_before).max(1), old.lines().count())
        };
        Error::new(Code::NotFound, "old_text is not in the script.")
            .hint("Nothing was changed. Copy it from the nearest matches, or from read_script.")
            .detail("matches", alike.iter().take(SHOWN).map(around).collect::<Json>())
    }

    /// The old function's comments stay unless the new one has some, and so do its annotations.
    fn replace_function(&self, name: &str, new: &str) -> Result<(Vec<Span>, String)> {
        let is_function = |item: &Item| item.keyword == "func";
        let outline = Outline::of(self.text);
        let old = outline.find(name, is_function)?;
        let lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let offset = |count: usize| lines[..count].iter().map(|line| line.len()).sum::<usize>();
        let span = Span::new(offset(old.first_line - 1)..offset(old.last_line));
        if new.trim().is_empty() {
            let gap = lines[old.last_line..].iter().take_while(|line| line.trim().is_empty());
            let end = offset(old.last_line + gap.count());
            return Ok((vec![Span::new(span.start()..end)], String::new()));
        }

        let new = self.aligned(new, indentation(lines[old.line - 1]));
        let new_outline = Outline::of(&new);
        let function =
            new_outline.items.iter().find(|item| is_function(item)).ok_or_else(|| {
                Error::argument("new_text declares no function.")
                    .hint("Give the whole function, from its `func` line on.")
            })?;
        let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
        let (new_above, rest) = new_lines.split_at(function.line - 1);
        let old_above = &lines[old.first_line - 1..old.line - 1];
        let has = |mark| new_lines[..function.line].iter().any(|it| it.trim().starts_with(mark));
        let is_comment = |line: &&str| line.trim_start().starts_with('#');
        let own_line = lines[old.line - 1];
        let masked = mask(own_line);
        let keyword = ["static", "func"].iter().find_map(|word| whole_words(&masked, word).next());
        let before = own_line[..keyword.map_or(0, |span| span.start())].trim_end();
        let beside = before.contains('@').then(|| format!("{before}\n"));
        static BODY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\)\s*(->[^:]*)?:").unwrap());
        let has_body = BODY.is_match(&mask(&new));
        let kept = old_above.iter().copied().chain(beside.as_deref());
        let kept = kept.filter(|line| !has_body || line.trim() != "@abstract");
        let (comments, annotations): (Vec<&str>, Vec<&str>) = kept.partition(is_comment);
        let [comments, annotations] = [('#', comments), ('@', annotations)]
            .map(|(mark, lines)| if has(mark) { String::new() } else { lines.concat() });
        let end = if span.of(self.text).ends_with('\n') { "\n" } else { "" };
        Ok((
            vec![span],
            [&comments, &new_above.concat(), &annotations, &rest.concat(), end].concat(),
        ))
    }

    /// Whole statements, moved to begin at `base` and indented as the file is.
    fn aligned(&self, code: &str, base: &str) -> String {
        let code = code.trim_start_matches('\n').trim_end();
        let own_base = indentation(code);
        let flush = reindented(code, &mask(code), |indent| {
            indent.strip_prefix(own_base).unwrap_or(indent).to_owned()
        });
        let masked = mask(&flush);
        // The lines of a long signature may be indented by two levels.
        let code_lines = masked.lines().filter(|line| !line.trim().is_empty());
        let indents = code_lines.map(indentation).filter(|indent| indent.starts_with(' '));
        let width = indents.map(str::len).min().unwrap_or(4);
        let unit = self.unit.as_deref().unwrap_or("\t");
        reindented(&flush, &masked, |indent| format!("{base}{}", in_units(indent, width, unit)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn patched(source: &str, edit: Json) -> Result<String> {
        apply(TextFile::new(source), &[serde_json::from_value(edit).unwrap()], true)
    }

    #[test]
    fn new_text_takes_the_files_indentation_but_strings_keep_theirs() {
        let edit =
            json!({"old_text": "    pass", "new_text": "    if a:\n        b('''\n    c''')"});
        assert_eq!(
            patched("\u{feff}func f():\r\n\tpass\r\nvar mixed\n", edit).unwrap(),
            "\u{feff}func f():\r\n\tif a:\r\n\t\tb('''\r\n    c''')\r\nvar mixed\n"
        );
        let edit = json!({"function": "f", "new_text": "func f():\n\tif a:\n\n\t\tb()\n"});
        assert_eq!(
            patched("class A:\n  ## Doc.\n  @rpc\n  func f():\n    pass\n\nvar z", edit).unwrap(),
            "class A:\n  ## Doc.\n  @rpc\n  func f():\n    if a:\n\n      b()\n\nvar z"
        );
    }

    #[test]
    fn an_annotation_beside_a_function_stays() {
        let edit = json!({"function": "f", "new_text": "func f():\n\tb()"});
        assert_eq!(
            patched("@rpc(\"func\") func f(): pass\n", edit).unwrap(),
            "@rpc(\"func\")\nfunc f():\n\tb()\n"
        );
        let new =
            |text: &str| patched("@abstract func f()", json!({"function": "f", "new_text": text}));
        assert_eq!(new("func f() -> int: return g()").unwrap(), "func f() -> int: return g()");
        assert_eq!(new("func f(a: int)").unwrap(), "@abstract\nfunc f(a: int)");
    }

    #[test]
    fn bare_carriage_returns_are_named_and_can_be_mended() {
        let source = "# A.\rfunc f():\r\tpass\r";
        let error = patched(source, json!({"function": "f", "new_text": ""})).unwrap_err();
        assert!(error.message.contains("bare CR"), "{error}");
        let cure = json!({"old_text": "\r", "new_text": "\n", "replace_all": true});
        assert_eq!(patched(source, cure).unwrap(), source.replace('\r', "\n"));
    }

    #[test]
    fn overlapping_matches_are_ambiguous() {
        let error = patched("a\na\na\n", json!({"old_text": "a\na", "new_text": ""})).unwrap_err();
        assert_eq!(error.details["matches"][1]["line"], 2);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_panics(parts in prop::array::uniform3("(func f|class f:|var f|extends|@a|[():=\"#é\r\n\t \\\\]){0,14}")) {
            let [source, old, new] = parts;
            let outline = Outline::of(&TextFile::new(&source).text());
            prop_assert!(outline.items.iter().all(|it| !it.type_name().contains('\n')));
            let _ = patched(&source, json!({"function": "f", "new_text": new}));
            let _ = patched(&source, json!({"old_text": old, "new_text": new, "replace_all": true}));
        }
    }
}
