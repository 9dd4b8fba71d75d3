//! Adds what the engine's `Expression` lacks: `$Node`, `%Node`, and `and` and `or` that stop early.

use std::sync::LazyLock;

use regex::Regex;

use super::mask::mask;
use crate::span::{Span, splice};

const NODE_CALL: &str = "get_node_or_null(\"";

/// `text` as alternatives, each a list of terms that must all hold.
pub fn clauses(text: &str) -> Vec<Vec<String>> {
    static TOKENS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[(\[{}\])]|\band\b|\bor\b|&&|\|\|").unwrap());
    let text = with_node_calls(text);
    let (mut alternatives, mut terms) = (Vec::new(), Vec::new());
    let (mut depth, mut start) = (0, 0);
    for token in TOKENS.find_iter(&mask(&text)) {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            operator if depth == 0 => {
                terms.push(text[start..token.start()].trim().to_owned());
                start = token.end();
                if matches!(operator, "or" | "||") {
                    alternatives.push(std::mem::take(&mut terms));
                }
            }
            _ => {}
        }
    }
    terms.push(text[start..].trim().to_owned());
    alternatives.push(terms);
    alternatives
}

/// The paths that `text` gives as `$Node` or `%Node`.
pub fn node_paths(text: &str) -> Vec<String> {
    let calls = with_node_calls(text);
    let paths = calls.split(NODE_CALL).skip(1).filter_map(|rest| rest.split('"').next());
    paths.map(String::from).collect()
}

/// `term` with `self` as `owner`, on which its bare calls of the `chosen` functions are made too.
pub fn with_owner(term: &str, owner: &str, is_chosen: impl Fn(&str) -> bool) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.?\s*(\w+)(\s*\()?").unwrap());
    let masked = mask(term);
    let edits = WORD.captures_iter(&masked).filter_map(|found| {
        let word = found.get(1).filter(|_| !found[0].starts_with('.'))?;
        let replacement = match word.as_str() {
            "self" => owner.to_owned(),
            name if found.get(2).is_some() && is_chosen(name) => format!("{owner}.{name}"),
            _ => return None,
        };
        Some((Span::new(word.range()), replacement))
    });
    splice(term, Vec::from_iter(edits).iter().map(|(span, text)| (*span, text.as_str())))
}

fn with_node_calls(text: &str) -> String {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[$%](?:"+|/?%?[^\W\d]\w*(?:/%?[^\W\d]\w*)*)"#).unwrap());
    static AFTER_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:and|or|not|in)$").unwrap());
    let masked = mask(text);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for found in PATH.find_iter(&masked) {
        let before = masked[..found.start()].trim_end();
        let follows_value = before.ends_with(|c: char| c.is_alphanumeric() || "_)]\"".contains(c));
        let is_unique = found.as_str().starts_with('%');
        if is_unique && follows_value && !AFTER_WORD.is_match(before) {
            continue;
        }
        let path = text[found.start() + 1..found.end()].trim_matches(['"', '\'']);
        let mark = if is_unique { "%" } else { "" };
        rewritten += &text[copied..found.start()];
        rewritten += &format!("{NODE_CALL}{mark}{path}\")");
        copied = found.end();
    }
    rewritten + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn node_paths_become_calls_but_strings_and_remainders_stay() {
        for (text, expected) in [
            ("$A/B.x/2", r#"get_node_or_null("A/B").x/2"#),
            ("$'A B'.x", r#"get_node_or_null("A B").x"#),
            ("not %Hud", r#"not get_node_or_null("%Hud")"#),
            ("$/root/G.n %step", r#"get_node_or_null("/root/G").n %step"#),
            (r#"t == "$5 or $A""#, r#"t == "$5 or $A""#),
        ] {
            assert_eq!(clauses(text), [[expected]]);
        }
    }

    #[test]
    fn only_bare_calls_and_self_get_the_owner() {
        let term = r#"get("self") if a.get(self) else [get, myself, get (1)]"#;
        let owned = r#"o.get("self") if a.get(o) else [get, myself, o.get (1)]"#;
        assert_eq!(with_owner(term, "o", |name| name == "get"), owned);
    }

    #[test]
    fn only_the_outermost_operators_split() {
        assert_eq!(clauses("a and (b or c) || floor"), [vec!["a", "(b or c)"], vec!["floor"]]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn any_text_gives_a_term(text in r#"([$%"'()/\\# aé]|and|or){0,24}"#) {
            assert!(clauses(&text).iter().all(|terms| !terms.is_empty()));
        }
    }
}
