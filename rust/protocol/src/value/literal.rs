//! Parses values as the engine writes them: `Vector2(1, 2)`, `[&"a"]`, `Array[int]([1])`.

use crate::limits::VALUE_DEPTH;
use crate::{Json, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// Null, a boolean, a number or a string.
    Plain(Json),
    /// A bare word, such as `Vector2.UP` or `inf`.
    Word(String),
    List(Vec<Literal>),
    Map(Vec<(Literal, Literal)>),
    /// A constructor. `&"a"`, `^"a"` and `(1, 2)` are calls of `StringName`, `NodePath` and ``.
    Call(String, Vec<Literal>),
}

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        let (literal, length) = Self::parse_prefix(text)?;
        text[length..].trim().is_empty().then_some(literal)
    }

    /// The value that `text` starts with, and the bytes that it takes up.
    pub fn parse_prefix(text: &str) -> Option<(Self, usize)> {
        let mut parser = Parser { rest: text };
        let literal = parser.value(0)?;
        Some((literal, text.len() - parser.rest.len()))
    }

    /// The same value in a JSON spelling that the decoder reads.
    pub fn into_json(self) -> Json {
        let list = |items: Vec<Self>| items.into_iter().map(Self::into_json).collect::<Json>();
        match self {
            Self::Plain(json) => json,
            Self::Word(word) => word.into(),
            Self::List(items) => list(items),
            Self::Map(entries) => entries
                .into_iter()
                .map(|(key, value)| (key.into_key(), value.into_json()))
                .collect(),
            Self::Call(name, arguments) if name.is_empty() => list(arguments),
            Self::Call(name, mut arguments) => {
                let wraps_one = matches!(arguments[..], [Self::List(_) | Self::Map(_)])
                    || (arguments.len() == 1 && matches!(&*name, "StringName" | "NodePath"));
                let value =
                    if wraps_one { arguments.remove(0).into_json() } else { list(arguments) };
                json!({"type": name, "value": value})
            }
        }
    }

    fn into_key(self) -> String {
        match self.into_json() {
            Json::String(text) => text,
            other => other.to_string(),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(token);
        after.map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Literal> {
        if depth > VALUE_DEPTH {
            return None;
        }
        let item = |parser: &mut Self| parser.value(depth + 1);
        if self.eat('"') {
            return self.string();
        }
        for (sigil, class) in [('&', "StringName"), ('^', "NodePath")] {
            if self.eat(sigil) {
                let text = self.eat('"').then(|| self.string())??;
                return Some(Literal::Call(class.into(), vec![text]));
            }
        }
        if self.eat('[') {
            return self.sequence(']', item).map(Literal::List);
        }
        if self.eat('{') {
            let entry = |parser: &mut Self| {
                let key = item(parser)?;
                Some((key, parser.eat(':').then(|| item(parser))??))
            };
            return self.sequence('}', entry).map(Literal::Map);
        }
        let word = self.word();
        // The element types of `Array[int]([1])` are the property's business.
        if matches!(word, "Array" | "Dictionary") && self.eat('[') {
            self.sequence(']', item)?;
        }
        if self.rest.starts_with('(') && self.eat('(') {
            // `Object(InputEventKey, "keycode": 32)` holds pairs.
            let argument = |parser: &mut Self| {
                let first = item(parser)?;
                Some(if parser.eat(':') {
                    Literal::Map(vec![(first, item(parser)?)])
                } else {
                    first
                })
            };
            return Some(Literal::Call(word.into(), self.sequence(')', argument)?));
        }
        (!word.is_empty()).then(|| match serde_json::from_str(word) {
            Ok(json) => Literal::Plain(json),
            Err(_) => Literal::Word(word.into()),
        })
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn sequence<T>(
        &mut self,
        close: char,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') {
                return self.eat(close).then_some(items);
            }
        }
        Some(items)
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Option<Literal> {
        let mut text = String::new();
        let mut chars = self.rest.chars();
        loop {
            text.push(match chars.next()? {
                '"' => break,
                '\\' => match chars.next()? {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    kind @ ('u' | 'U') => {
                        let digits: String =
                            chars.by_ref().take(if kind == 'u' { 4 } else { 6 }).collect();
                        let code = u32::from_str_radix(&digits, 16).ok()?;
                        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
                    }
                    other => other,
                },
                other => other,
            });
        }
        self.rest = chars.as_str();
        Some(Literal::Plain(text.into()))
    }
}
