//! Changes one key of `project.godot` or a file like it, and leaves every other byte alone.

use std::ops::Range;

use godot_mcp_protocol::value::Literal;
use godot_mcp_protocol::{Code, Error, Result};

use crate::document::escape;
use crate::text::{TextFile, line_count};

#[derive(Debug)]
pub struct Entry<'a> {
    pub section: &'a str,
    pub key: String,
    /// As engine text.
    pub value: &'a str,
    value_span: Range<usize>,
    /// From the start of its first line to the start of the next entry's.
    lines: Range<usize>,
}

#[derive(Debug)]
pub struct Config<'a> {
    text: &'a str,
    /// Each section's name, and its header's line.
    sections: Vec<(&'a str, Range<usize>)>,
    entries: Vec<Entry<'a>>,
}

impl<'a> Config<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
        let mut config = Self { text, sections: Vec::new(), entries: Vec::new() };
        let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
        while start < text.len() {
            let mut end = line_end(start);
            let line = text[start..end].trim();
            if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                config.sections.push((name.trim(), start..end));
            } else if !line.is_empty() && !line.starts_with(';') {
                let (key, value_span) = assignment(text, start..end).ok_or_else(|| {
                    let message = format!("Line {} is not key=value.", line_count(&text[..start]));
                    Error::new(Code::InvalidValue, message).hint("Mend that line by hand.")
                })?;
                end = line_end(value_span.end);
                let section = config.sections.last().map_or("", |(name, _)| name);
                let value = &text[value_span.clone()];
                config.entries.push(Entry { section, key, value, value_span, lines: start..end });
            }
            start = end;
        }
        Ok(config)
    }

    pub fn entries(&self) -> &[Entry<'a>] {
        &self.entries
    }

    /// The entry that counts, which is the last of that name.
    pub fn get(&self, section: &str, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().rfind(|entry| entry.section == section && entry.key == key)
    }

    /// The whole text with `key` set to `value`, which is engine text.
    pub fn with(&self, section: &str, key: &str, value: &str) -> String {
        if let Some(entry) = self.get(section, key) {
            return self.spliced(entry.value_span.clone(), value);
        }
        let line = format!("{}={value}\n", quoted_key(key));
        let last_entry = self.entries.iter().rfind(|entry| entry.section == section);
        let header = self.sections.iter().find(|(name, _)| *name == section);
        // The engine keeps sections sorted.
        let next_header = self.sections.iter().find(|(name, _)| *name > section);
        let (at, addition) = match (last_entry, header, next_header) {
            (Some(entry), ..) => (entry.lines.end, line),
            (_, Some((_, header)), _) => (header.end, format!("\n{line}")),
            (.., Some((_, next))) => (next.start, format!("[{section}]\n\n{line}\n")),
            _ => (self.text.len(), format!("\n[{section}]\n\n{line}")),
        };
        let at_line_start =
            at < self.text.len() || self.text.is_empty() || self.text.ends_with('\n');
        self.spliced(at..at, &if at_line_start { addition } else { format!("\n{addition}") })
    }

    /// The whole text without `key`, and without its section if that leaves nothing in it.
    pub fn without(&self, section: &str, key: &str) -> String {
        let Some(Entry { lines, .. }) = self.get(section, key) else { return self.text.into() };
        let starts = || self.sections.iter().map(|(_, header)| header.start);
        let end = starts().find(|start| *start >= lines.end).unwrap_or(self.text.len());
        let header = self.sections.iter().rfind(|(_, header)| header.end <= lines.start);
        let is_blank = |span: Range<usize>| self.text[span].trim().is_empty();
        let emptied = header.map(|(_, header)| header).filter(|header| {
            let has_comment = self.text[header.start..header.end].contains(';');
            !has_comment && is_blank(header.end..lines.start) && is_blank(lines.end..end)
        });
        let Some(header) = emptied else { return self.spliced(lines.clone(), "") };
        // The last section goes with the blank line above it, any other with the one below.
        let above = &self.text[..header.start];
        let gap = ["\r\n", "\n"].into_iter().find(|gap| {
            end == self.text.len() && above.strip_suffix(gap).is_some_and(|it| it.ends_with('\n'))
        });
        self.spliced(header.start - gap.map_or(0, str::len)..end, "")
    }

    fn spliced(&self, span: Range<usize>, text: &str) -> String {
        [&self.text[..span.start], &TextFile::new(self.text).styled(text), &self.text[span.end..]]
            .concat()
    }
}

/// The key on the line at `line`, and where its value lies. A value may run over many lines.
fn assignment(text: &str, line: Range<usize>) -> Option<(String, Range<usize>)> {
    let first_line = &text[line.clone()];
    let (key, key_length) = match Literal::parse_prefix(&text[line.start..]) {
        Some((Literal::Plain(key), length)) if key.is_string() => {
            (key.as_str()?.to_owned(), length)
        }
        _ => first_line.split_once('=').map(|(key, _)| (key.trim().to_owned(), key.len()))?,
    };
    let value = text[line.start + key_length..].trim_start().strip_prefix('=')?.trim_start();
    let start = text.len() - value.len();
    Some((key, start..start + Literal::parse_prefix(value)?.1))
}

pub(crate) fn quoted_key(key: &str) -> String {
    if key.chars().all(|c| c.is_ascii_graphic() && !"=\";[]".contains(c)) {
        return key.to_owned();
    }
    format!("\"{}\"", escape(key))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SAMPLE: &str = "; kept\nconfig_version=5\n\n[application]\n\nname=\"a\n[input]\nb=1\" ; why\n\n[input]\n\n\"move up\"={\n\"events\": [Object(InputEventKey,\"keycode\":32,\"script\":null)\n]\n}\n";

    #[test]
    fn only_the_key_changes() {
        for text in [SAMPLE.to_owned(), format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))] {
            let config = Config::parse(&text).unwrap();
            let styled = |part: &str| TextFile::new(&text).styled(part);
            let expect = |old: &str, new: &str| text.replace(&styled(old), &styled(new));
            assert_eq!(config.with("application", "name", "1"), expect("\"a\n[input]\nb=1\"", "1"));
            assert_eq!(config.with("application", "b", "2"), expect("; why\n", "; why\nb=2\n"));
            assert_eq!(
                config.with("gui", "c", "3"),
                expect("\n\n[input]\n", "\n\n[gui]\n\nc=3\n\n[input]\n")
            );
            assert!(config.without("input", "move up").ends_with(&styled("; why\n")));
        }
    }

    #[test]
    fn a_section_stays_for_a_comment_or_another_key() {
        for kept in ["[a] ; why\n", "[a]\n; why\n", "[a]\nc=2\n"] {
            assert_eq!(Config::parse(&format!("{kept}b=1\n")).unwrap().without("a", "b"), kept);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_key_reads_back(section in "[a-z]{1,5}", key in "[ -~é\n]{1,12}") {
            let text = Config::parse(SAMPLE).unwrap().with(&section, &key, "[1, 2]");
            prop_assert_eq!(Config::parse(&text).unwrap().get(&section, &key).unwrap().value, "[1, 2]");
        }

        #[test]
        fn removing_a_new_key_gives_the_old_bytes(section in "[a-z]{1,5}", is_crlf: bool) {
            let old = SAMPLE.replace('\n', if is_crlf { "\r\n" } else { "\n" });
            let new = Config::parse(&old).unwrap().with(&section, "k", "1");
            prop_assert_eq!(Config::parse(&new).unwrap().without(&section, "k"), old);
        }

        #[test]
        fn no_text_panics(text in "[a=\"\\[\\](){};é\r\n\\\\ ]{0,30}") {
            if let Ok(config) = Config::parse(&text) {
                prop_assert!(config.with("s", "k", "1").contains("k=1"));
            }
        }
    }
}
