//! Turns a file as an editor saved it into strict JSON whose lines and columns are the same.

use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::limits::JSON_DEPTH;
use std::borrow::Cow;

/// Decodes UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    // JSON starts with an ASCII character, so without a mark the zero bytes tell the encoding.
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => return Ok(text.into()),
            Err(_) => windows_1252(bytes),
        },
    };
    text.map(Cow::Owned).map_err(|readable| {
        syntax("the text is damaged here, or in an encoding that cannot be told", &readable)
            .help("save the file as UTF-8")
    })
}

/// Gathers characters. The error is the text before the first that could not be decoded.
fn gather(chars: impl Iterator<Item = Option<char>>, whole: bool) -> Result<String, String> {
    let mut text = String::new();
    for c in chars {
        let Some(c) = c else { return Err(text) };
        text.push(c);
    }
    if whole { Ok(text) } else { Err(text) }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    gather(char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok), rest.is_empty())
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    gather(units.iter().copied().map(unit).map(char::from_u32), rest.is_empty())
}

/// Western text has its accented letters alone or in short runs. Longer runs are another alphabet's
/// code page, and well-formed sequences mean damaged UTF-8: guessing would misread both.
fn windows_1252(bytes: &[u8]) -> Result<String, String> {
    const FROM_0X80: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";
    let western = bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
        && bytes.split(u8::is_ascii).all(|run| run.len() <= 3);
    if !western {
        return Err(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).into());
    }
    let chars = bytes.iter().map(|&byte| match byte {
        0x80..0xa0 => FROM_0X80.chars().nth(usize::from(byte - 0x80)).filter(|&c| c != '\0'),
        _ => Some(char::from(byte)),
    });
    gather(chars, true)
}

/// Blanks comments, trailing commas and exotic spaces, one space for each character, ends every line
/// with `\n`, and quotes a bare `NaN` or `Infinity`. Refuses deep nesting, so that readers may recurse.
pub(super) fn make_strict(text: &str) -> Result<String> {
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut strict = String::with_capacity(rest.len());
    let mut depth = 0_usize;
    // The last character that was not blank, and where it is if it is a comma that follows a value.
    let (mut last, mut comma) = (',', None);
    while let Some(c) = rest.chars().next() {
        let blank = blank_length(rest).ok_or_else(|| syntax("this comment is never closed", &strict))?;
        if blank > 0 {
            let (skipped, after) = rest.split_at(blank);
            let mut chars = skipped.chars().peekable();
            while let Some(c) = chars.next() {
                let ends_line = c == '\n' || (c == '\r' && chars.peek() != Some(&'\n'));
                strict.push(if ends_line { '\n' } else { ' ' });
            }
            rest = after;
            continue;
        }
        match c {
            '[' | '{' if depth == JSON_DEPTH => return Err(DataError::too_deep(JSON_DEPTH).at(end_of(&strict))),
            '[' | '{' => depth += 1,
            ']' | '}' => {
                depth = depth.saturating_sub(1);
                if let Some(at) = comma {
                    strict.replace_range(at..=at, " ");
                }
            }
            _ => {}
        }
        comma = (c == ',' && !matches!(last, ',' | '[' | '{' | ':')).then_some(strict.len());
        last = c;
        if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word)) {
            strict.extend(["\"", word, "\""]);
            rest = &rest[word.len()..];
            continue;
        }
        let (token, after) = rest.split_at(if c == '"' { string_length(rest) } else { c.len_utf8() });
        strict.push_str(token);
        rest = after;
    }
    Ok(strict)
}

/// The length of the comment or the spaces that `text` starts with; `None` for an endless comment.
fn blank_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        Some(text.find(['\n', '\r']).unwrap_or(text.len()))
    } else if let Some(comment) = text.strip_prefix("/*") {
        comment.find("*/").map(|end| end + 4)
    } else {
        let blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
        Some(text.len() - text.trim_start_matches(blank).len())
    }
}

/// The length of the string that `text` starts with, or of all of it if the string never ends.
fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let end = text.bytes().position(|byte| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 1)
}

/// The line and column of the character that follows `text`.
pub(super) fn end_of(text: &str) -> (usize, usize) {
    let line = text.rsplit('\n').next().unwrap_or("");
    (text.bytes().filter(|&byte| byte == b'\n').count() + 1, line.chars().count() + 1)
}

fn syntax(message: &str, before: &str) -> DataError {
    DataError::new(DataErrorKind::Syntax, message).at(end_of(before))
}
