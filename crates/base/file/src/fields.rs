//! Scans the outermost fields of a RON or JSON text without parsing it. This finds a file's kind
//! and version even if it is faulty or newer than this program.

/// The name of each field just inside the outermost brackets, with the byte offset of its value.
pub fn outermost_fields(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let (mut depth, mut rest) = (0_i64, text);
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let (token, after) = rest.split_at(token_length(first, rest));
            rest = after.trim_start();
            depth += i64::from("([{".contains(first)) - i64::from(")]}".contains(first));
            if let Some(value) = rest.strip_prefix(':').filter(|_| depth == 1) {
                return Some((token.trim_matches('"'), text.len() - value.trim_start().len()));
            }
        }
    })
}

fn token_length(first: char, text: &str) -> usize {
    let is_of_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    match first {
        '"' => quoted_length(text),
        '/' if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
        '/' if text.starts_with("/*") => text.find("*/").map_or(text.len(), |end| end + 2),
        _ if is_of_word(first) => text.find(|letter| !is_of_word(letter)).unwrap_or(text.len()),
        _ => first.len_utf8(),
    }
}

fn quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_in_comments_strings_and_inner_brackets_do_not_count() {
        let text = "// a: 1\n(b : \"\\\" c: \", /* d: */ \"e\": (f: [1]), g:\n7";
        let fields: Vec<_> = outermost_fields(text).map(|(it, at)| (it, &text[at..=at])).collect();
        assert_eq!(fields, [("b", "\""), ("e", "("), ("g", "7")]);
    }
}
