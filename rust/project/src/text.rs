//! Text files as people save them. Callers see plain LF text; the file keeps its BOM and line ends.

use godot_mcp_protocol::limits::{DEFAULT_REPLY_BYTES, TEXT_FILE_BYTES};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use crate::ResPath;
use crate::span::{Span, splice};

const BOM: &str = "\u{feff}";

#[derive(Debug, Default)]
pub struct TextFile {
    raw: String,
}

impl TextFile {
    pub fn new(raw: impl Into<String>) -> Self {
        Self { raw: raw.into() }
    }

    pub fn read(path: &ResPath) -> Result<Self> {
        let failed = |cause| Error::io(format!("read {path}"), cause);
        let size = path.absolute().metadata().map_err(failed)?.len();
        if size > TEXT_FILE_BYTES {
            let message =
                format!("{path} has {size} bytes; the limit for text is {TEXT_FILE_BYTES}.");
            return Err(Error::new(Code::TooLarge, message).hint("Open it with another program."));
        }
        let text = String::from_utf8(std::fs::read(path.absolute()).map_err(failed)?);
        text.ok().filter(|text| !text.contains('\0')).map(Self::new).ok_or_else(|| {
            Error::new(Code::Unsupported, format!("{path} is not UTF-8 text."))
                .hint("If it is text in another encoding, save it as UTF-8, which Godot needs.")
        })
    }

    fn bom(&self) -> &'static str {
        if self.raw.starts_with(BOM) { BOM } else { "" }
    }

    /// As on disk.
    pub fn raw(&self) -> &str {
        &self.raw
    }

    /// As on disk, but for the BOM.
    pub fn body(&self) -> &str {
        &self.raw[self.bom().len()..]
    }

    pub fn text(&self) -> String {
        self.body().replace("\r\n", "\n")
    }

    /// `text` with this file's line ends, going by its first line.
    pub fn styled(&self, text: &str) -> String {
        if self.raw.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text.to_owned()
        }
    }

    /// The file's contents with all of its text replaced.
    pub fn replaced(&self, text: &str) -> String {
        let text = if self.bom().is_empty() { text } else { text.trim_start_matches(BOM) };
        format!("{}{}", self.bom(), self.styled(text))
    }

    /// The file's contents with lines `first` to `last` replaced. The rest keep their bytes.
    pub fn with_lines(&self, first: usize, last: usize, text: &str) -> Result<String> {
        let lines: Vec<&str> = self.body().split_inclusive('\n').collect();
        if first == 0 || first > last || last > line_count(self.body()) {
            return Err(bad_range(first, last, line_count(self.body())));
        }
        let ended_a_line = lines.get(last - 1).is_some_and(|line| line.ends_with('\n'));
        let end = if ended_a_line && !text.is_empty() && !text.ends_with('\n') { "\n" } else { "" };
        let (before, after) = (&lines[..first - 1], &lines[last.min(lines.len())..]);
        Ok([self.bom(), &before.concat(), &self.styled(&format!("{text}{end}")), &after.concat()]
            .concat())
    }

    /// The file's contents with each of `spans`, which are places in [`Self::text`], replaced.
    pub fn with_spans(&self, spans: &[Span], text: &str) -> String {
        let breaks = self.body().match_indices("\r\n").enumerate();
        let breaks: Vec<usize> = breaks.map(|(before, (at, _))| at - before).collect();
        let on_disk = |at| self.bom().len() + at + breaks.partition_point(|end| *end < at);
        let styled = self.styled(text);
        let edit = |span: &Span| (Span::new(on_disk(span.start())..on_disk(span.end())), &*styled);
        splice(&self.raw, spans.iter().map(edit))
    }

    /// `content` and `line_count` for a reply. With no `last`, a long text is cut and says so.
    pub fn excerpt(&self, first: Option<usize>, last: Option<usize>) -> Result<Json> {
        let text = self.text();
        let (first, count) = (first.unwrap_or(1), line_count(&text));
        if first == 0 || first > count || last.is_some_and(|last| last < first) {
            return Err(bad_range(first, last.unwrap_or(count), count));
        }
        let lines = text.split_inclusive('\n').take(last.unwrap_or(count)).skip(first - 1);
        let mut content: String = lines.collect();
        let Some(end) = overflow(&content).filter(|_| last.is_none()) else {
            return Ok(json!({"content": content, "line_count": count}));
        };
        content.truncate(content[..end].rfind('\n').map_or(end, |newline| newline + 1));
        let next = first + content.matches('\n').count();
        let note = format!(
            "Cut at line {next}. Pass start_line={next}, and end_line={count} for all the rest."
        );
        Ok(json!({"content": content, "line_count": count, "truncated": true, "note": note}))
    }
}

/// Where `text`, escaped as JSON, outgrows a default reply.
fn overflow(text: &str) -> Option<usize> {
    let mut size = 0;
    let grown = |c: char| {
        size += match c {
            '"' | '\\' | '\n' | '\t' => 2,
            _ if c.is_control() => 6,
            _ => c.len_utf8(),
        };
        size > DEFAULT_REPLY_BYTES
    };
    text.find(grown)
}

/// As the script editor numbers them: a final newline starts one more, empty line.
pub fn line_count(text: &str) -> usize {
    text.matches('\n').count() + 1
}

fn bad_range(first: usize, last: usize, count: usize) -> Error {
    Error::argument(format!("Lines {first} to {last} are not in the file, which has {count}."))
        .hint(format!("Keep 1 <= start_line <= end_line <= {count}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_keep_the_bom_and_line_ends() {
        let file = TextFile::new("\u{feff}a\r\nb\r\nc\n");
        assert_eq!(file.text(), "a\nb\nc\n");
        assert_eq!(file.with_lines(2, 2, "x\ny").unwrap(), "\u{feff}a\r\nx\r\ny\r\nc\n");
        assert_eq!(file.with_lines(1, 2, "").unwrap(), "\u{feff}c\n");
        assert_eq!(file.with_lines(4, 4, "d").unwrap(), "\u{feff}a\r\nb\r\nc\nd");
        assert_eq!(file.replaced("z\n"), "\u{feff}z\r\n");
        assert!(file.with_lines(2, 5, "x").is_err());
    }

    #[test]
    fn a_long_text_can_be_read_page_by_page() {
        let text = "\tprint(\"é\")\n".repeat(9_000);
        let file = TextFile::new(&text);
        let mut read = String::new();
        while read.len() < text.len() {
            let page = file.excerpt(Some(line_count(&read)), None).unwrap();
            assert!(page.to_string().len() < 30_000);
            read += page["content"].as_str().unwrap();
        }
        assert_eq!(read, text);
        assert_eq!(file.excerpt(None, Some(9_001)).unwrap()["content"], text);
    }
}
