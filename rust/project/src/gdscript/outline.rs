//! A script's declarations and their whole lines.
//!
//! Goes by indentation, not by the parser, whose recovery from a syntax error can swallow the very
//! function that a caller wants to read and mend.

use std::sync::LazyLock;

use godot_mcp_protocol::{Code, Error, Result};
use regex::Regex;

use super::mask;

#[derive(Debug, Default)]
pub struct Outline {
    /// The file's own `##` comment.
    pub doc: String,
    /// As written: a class, or a path without its quotes.
    pub extends: Option<String>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct Item {
    /// `func`, `var`, `const`, `signal`, `enum` or `class`.
    pub keyword: String,
    /// `Inner.name` for a member of an inner class.
    pub name: String,
    /// The declaration on one line, without annotations, comments or body.
    pub head: String,
    /// Its `##` comment.
    pub doc: String,
    pub is_exported: bool,
    /// Where the comments and annotations above it begin. All lines count from 1.
    pub first_line: usize,
    pub line: usize,
    pub last_line: usize,
}

/// A line of code, with those that brackets, backslashes or strings join to it.
struct Statement<'a> {
    masked: &'a str,
    source: &'a str,
    line: usize,
    last_line: usize,
}

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn nesting(byte: u8) -> i32 {
    i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte))
}

fn statements<'a>(text: &'a str, masked: &'a str) -> Vec<Statement<'a>> {
    let mut all: Vec<Statement> = Vec::new();
    let (mut start, mut end, mut line, mut depth, mut is_continued) = (0, 0, 1, 0, false);
    for part in masked.split_inclusive('\n') {
        let (part_start, first) = (end, line);
        end += part.len();
        line += text[part_start..end].matches('\n').count();
        if part.trim().is_empty() {
            continue;
        }
        let last_line = line - usize::from(part.ends_with('\n'));
        // A bracket that was left open ends at the next function.
        let is_function = part.starts_with("func ") || part.starts_with("static func ");
        let joined = all.pop_if(|_| (depth > 0 || is_continued) && !is_function);
        if joined.is_none() {
            (start, depth) = (part_start, 0);
        }
        let line = joined.map_or(first, |joined| joined.line);
        all.push(Statement {
            masked: &masked[start..end],
            source: &text[start..end],
            line,
            last_line,
        });
        depth += part.bytes().map(nesting).sum::<i32>();
        is_continued = part.trim_end().ends_with('\\');
    }
    all
}

impl Statement<'_> {
    /// From `start` to the colon that opens a body, without comments.
    fn head(&self, start: usize, has_body: bool) -> String {
        let mut depth = 0;
        let opens_body = |byte| {
            depth += nesting(byte);
            has_body && depth == 0 && byte == b':'
        };
        let length = self.masked[start..].bytes().position(opens_body);
        let end = length.map_or(self.masked.len(), |length| start + length);
        let code = self.source[start..end].char_indices().map(|(at, c)| {
            if matches!(self.masked.as_bytes()[start + at], b' ' | b'\\') { ' ' } else { c }
        });
        let head = code.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{:.240}", head.trim_end_matches(':'))
    }
}

fn doc_of(lines: &[&str]) -> String {
    let docs = lines.iter().filter_map(|line| line.trim_start().strip_prefix("##"));
    docs.map(str::trim).collect::<Vec<_>>().join("\n")
}

impl Outline {
    /// `text` has plain line ends and no BOM.
    pub fn of(text: &str) -> Self {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            let declaration = r"(?:static\s+)?(func|var|const|signal|enum|class)\b\s*(\w*)";
            Regex::new(&format!(r"\A\s*(?:@\w+(?:\([^@]*?\))?\s*)*({declaration})")).unwrap()
        });
        static EXPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@export\w*").unwrap());
        let masked = mask(text);
        let statements = statements(text, &masked);
        let lines: Vec<&str> = text.lines().collect();
        let mut outline = Self::default();
        // The declarations that the statement lies in, each with its indentation.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let (mut annotations, mut code_above): (Vec<&Statement>, usize) = (Vec::new(), 0);
        for statement in &statements {
            let indent = indentation(statement.masked).len();
            open.retain(|(_, outer)| *outer < indent);
            open.iter().for_each(|(item, _)| outline.items[*item].last_line = statement.last_line);
            let outer = open.last().map(|(item, _)| &outline.items[*item]);
            let in_class = outer.is_none_or(|outer| outer.keyword == "class");
            let found = in_class.then(|| DECLARATION.captures(statement.masked)).flatten();
            let code = statement.masked.trim();
            let extends = super::source::EXTENDS.find(statement.masked).filter(|_| indent == 0);
            if let Some(found) = found {
                let (start, keyword) = (found.get(1).map_or(0, |all| all.start()), &found[2]);
                let mut first_line = annotations.first().map_or(statement.line, |it| it.line);
                let is_comment = |line: usize| lines[line - 1].trim_start().starts_with('#');
                while first_line - 1 > code_above && is_comment(first_line - 1) {
                    first_line -= 1;
                }
                let marks =
                    annotations.iter().map(|it| it.masked).chain([&statement.masked[..start]]);
                let is_exported = marks.flat_map(|mark| EXPORT.find_iter(mark)).next().is_some();
                let prefix = outer.map_or_else(String::new, |outer| format!("{}.", outer.name));
                open.push((outline.items.len(), indent));
                outline.items.push(Item {
                    keyword: keyword.to_owned(),
                    name: prefix + &found[3],
                    head: statement.head(start, matches!(keyword, "func" | "class")),
                    doc: doc_of(&lines[first_line - 1..statement.line - 1]),
                    is_exported: is_exported && keyword == "var",
                    first_line,
                    line: statement.line,
                    last_line: statement.last_line,
                });
            } else if let Some(keyword) = extends {
                let base = statement.head(keyword.end(), false);
                let base = base.split(" class_name").next().unwrap_or_default();
                outline.extends = Some(base.replace(['"', '\''], ""));
            } else if in_class && is_for_next_member(code) {
                annotations.push(statement);
                continue;
            }
            annotations.clear();
            code_above = statement.last_line;
        }
        let top = outline.items.first().map_or(lines.len(), |item| item.first_line - 1);
        outline.doc = doc_of(&lines[..top]);
        outline
    }

    /// By its name, to which a member of an inner class need add that class only to be unique.
    pub fn find(&self, name: &str, is_wanted: impl Fn(&Item) -> bool) -> Result<&Item> {
        let name = name.trim().trim_end_matches("()");
        let wanted = || self.items.iter().filter(|item| is_wanted(item));
        let mut found: Vec<&Item> = wanted().filter(|item| item.name == name).collect();
        if found.is_empty() {
            found.extend(wanted().filter(|item| item.name.ends_with(&format!(".{name}"))));
        }
        match found[..] {
            [item] => Ok(item),
            [] => Err(Error::new(Code::NotFound, format!("The script declares no '{name:.80}'."))
                .suggest(name, wanted().map(|item| &item.name))
                .or_hint("get_script_info lists what it declares.")),
            _ => {
                let places =
                    found.iter().take(8).map(|it| format!("{} (line {})", it.name, it.line));
                Err(Error::argument(format!("'{name}' is declared {} times.", found.len()))
                    .hint(format!("Choose from: {}.", places.collect::<Vec<_>>().join(", "))))
            }
        }
    }
}

fn is_for_next_member(code: &str) -> bool {
    const ON_THEIR_OWN: [&str; 8] = [
        "@tool",
        "@icon",
        "@static_unload",
        "@export_group",
        "@export_subgroup",
        "@export_category",
        "@warning_ignore_start",
        "@warning_ignore_restore",
    ];
    code.starts_with('@') && !ON_THEIR_OWN.iter().any(|name| code.starts_with(name))
}

impl Item {
    /// A variable's type, if it is written or its first value makes it plain.
    pub fn type_name(&self) -> &str {
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
            let made = r"^([A-Z]\w*[a-z]\w*|AABB|RID)(?:\.new\(.*\)|\([^()]*\)|\.[A-Z_]+)$";
            Regex::new(&format!(r"\bas ([\w.\[\]]+)$|{made}")).unwrap()
        });
        let Some((name, rest)) = self.head.split_once(':') else { return "Variant" };
        let Some(value) = rest.trim().strip_prefix('=').map(str::trim) else {
            let written = rest.split(['=', ':']).next().unwrap_or_default().trim();
            let is_type = !name.contains('=') && !matches!(written, "get" | "set");
            return if is_type { written } else { "Variant" };
        };
        let value = value.split(": ").next().unwrap_or(value);
        if let Some(name) = PLAIN.captures(value).and_then(|found| found.get(1).or(found.get(2))) {
            return name.as_str();
        }
        let digits = value.replace('_', "");
        match value.as_bytes() {
            b"true" | b"false" => "bool",
            [b'"' | b'\'', .., b'"' | b'\''] => "String",
            [b'&', ..] => "StringName",
            [b'^', ..] => "NodePath",
            [b'[', .., b']'] => "Array",
            [b'{', ..] => "Dictionary",
            _ if digits.parse::<i64>().is_ok() => "int",
            _ if digits.parse::<f64>().is_ok() => "float",
            _ => "Variant",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_keep_their_lines_around_a_syntax_error() {
        let outline = Outline::of(
            "class_name A extends \"b.gd\"\n## Own.\n\n@export_group(\"g\")\nvar a := 1.5\n\
             ## Doc.\n@export\nvar b: Array[int] = [\n1,\n]\n\
             func broken(:\n\tvar local = (\n\n\
             static func c(\n\tx: int, # why\n) -> void:\n\tpass\n",
        );
        assert_eq!((outline.extends.as_deref(), &*outline.doc), (Some("b.gd"), "Own."));
        let rows = outline.items.iter().map(|it| (&*it.name, it.first_line, it.last_line));
        let expected = [("a", 5, 5), ("b", 6, 10), ("broken", 11, 12), ("c", 14, 17)];
        assert_eq!(rows.collect::<Vec<_>>(), expected);
        let [a, b, _, c] = &outline.items[..] else { unreachable!() };
        assert_eq!((a.type_name(), a.is_exported), ("float", false));
        assert_eq!((b.type_name(), b.is_exported, &*b.doc), ("Array[int]", true, "Doc."));
        assert_eq!(c.head, "static func c( x: int, ) -> void");
    }
}
