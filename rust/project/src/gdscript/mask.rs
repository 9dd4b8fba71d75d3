//! Hides strings and comments, so that what is left of a script can be searched as plain text.

/// Stands for each byte of a string, its line breaks included.
const STRING: u8 = b'"';

/// A text of the same length as `source`, with strings as runs of `"` and comments as spaces.
/// Its line breaks are those between statements or inside brackets, never those inside strings.
pub(crate) fn mask(source: &str) -> String {
    let mut bytes = source.as_bytes().to_vec();
    let mut at = 0;
    while let Some(offset) = source[at..].find(['"', '\'', '#']) {
        let start = at + offset;
        let is_comment = bytes[start] == b'#';
        at = if is_comment {
            source[start..].find('\n').map_or(source.len(), |length| start + length)
        } else {
            string_end(source.as_bytes(), start)
        };
        bytes[start..at].fill(if is_comment { b' ' } else { STRING });
    }
    String::from_utf8(bytes).expect("only whole characters were replaced")
}

fn string_end(source: &[u8], start: usize) -> usize {
    let triple = [source[start]; 3];
    let quote = if source[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let mut at = start + quote.len();
    while at < source.len() && !source[at..].starts_with(quote) {
        at += if source[at] == b'\\' { 2 } else { 1 };
    }
    (at + quote.len()).min(source.len())
}
