//! What the engine leaves unsaid about shader code, whether the editor or a child compiles it.

/// In the order of the engine's `Shader.Mode`.
pub const TYPES: [&str; 5] = ["spatial", "canvas_item", "particles", "sky", "fog"];

/// The word after `shader_type`, outside comments.
pub fn declared_type(code: &str) -> Option<String> {
    let (mut rest, mut plain) = (code, String::new());
    while let Some((before, after)) = rest.split_once('/') {
        plain.extend([before, " "]);
        let past = |end| after[1..].split_once(end).map_or("", |(_, rest)| rest);
        rest = match after.bytes().next() {
            Some(b'/') => past("\n"),
            Some(b'*') => past("*/"),
            _ => after,
        };
    }
    plain.push_str(rest);
    let words =
        plain.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.skip_while(|word| *word != "shader_type").nth(1).map(String::from)
}

/// The renderers pass over code of no known type in silence.
pub fn type_fault(code: &str) -> Option<String> {
    let may_be_included = code.contains("#include");
    let is_known = declared_type(code).map_or(may_be_included, |it| TYPES.contains(&&*it));
    (!is_known).then(|| format!("Expected 'shader_type' first, with one of: {}.", TYPES.join(", ")))
}

/// The engine drops the preprocessor's own error, and then trips over the first directive.
pub fn explained(message: &str) -> &str {
    if !message.contains("Unknown character #35") {
        return message;
    }
    "This or a later preprocessor directive failed. Check each #include path, #define and #if."
}
