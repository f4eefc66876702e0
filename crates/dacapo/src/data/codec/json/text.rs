//! Turns a file as an editor saved it into strict JSON whose lines and columns are the same.

use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::limits::JSON_DEPTH;
use std::borrow::Cow;

/// Decodes UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and Windows-1252.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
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

/// The bytes that [`make_strict`] must look at. It copies all others.
const SPECIAL: [bool; 256] = {
    let (mut special, mut byte) = ([false; 256], 0);
    while byte < 256 {
        special[byte] =
            matches!(byte as u8, b'"' | b'[' | b']' | b'{' | b'}' | b'/' | b'N' | b'I' | 0x0b..0x20 | 0x80..);
        byte += 1;
    }
    special
};

/// Blanks comments, trailing commas and exotic spaces, one space for each character, ends every line with `\n`, and
/// quotes a bare `NaN` or `Infinity`. Refuses deep nesting, so that readers may recurse.
pub(super) fn make_strict(text: &str) -> Result<String> {
    let mut rest = text.trim_start_matches('\u{feff}');
    let (mut strict, mut depth) = (String::with_capacity(rest.len()), 0);
    // How much of `rest` is known to need no change. It is copied in one piece when something does.
    let mut clean = 0;
    while let Some(skipped) = rest.as_bytes()[clean..].iter().position(|&byte| SPECIAL[usize::from(byte)]) {
        clean += skipped;
        let byte = rest.as_bytes()[clean];
        if byte == b'"' {
            clean += string_length(&rest[clean..]);
            continue;
        }
        if matches!(byte, b'[' | b'{') && depth < JSON_DEPTH {
            (depth, clean) = (depth + 1, clean + 1);
            continue;
        }
        strict.push_str(&rest[..clean]);
        (rest, clean) = (&rest[clean..], 0);
        match byte {
            b'[' | b'{' => return Err(DataError::too_deep(JSON_DEPTH).at(end_of(&strict))),
            b']' | b'}' => {
                blank_trailing_comma(&mut strict);
                (depth, clean) = (depth.saturating_sub(1), 1);
            }
            _ => rest = &rest[rewrite_start(rest, &mut strict)?..],
        }
    }
    strict.push_str(rest);
    Ok(strict)
}

/// Blanks a comma at the end of `strict`, if it follows a value.
fn blank_trailing_comma(strict: &mut String) {
    if let Some(before) = strict.trim_ascii_end().strip_suffix(',')
        && !matches!(before.trim_ascii_end().as_bytes().last(), None | Some(b',' | b'[' | b'{' | b':'))
    {
        let at = before.len();
        strict.replace_range(at..=at, " ");
    }
}

/// Appends the strict form of the comment, spaces, word or character that `text` starts with, and returns its length.
fn rewrite_start(text: &str, strict: &mut String) -> Result<usize> {
    if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| text.starts_with(word)) {
        let negative = word == "Infinity" && strict.ends_with('-');
        strict.insert(strict.len() - usize::from(negative), '"');
        strict.extend([word, "\""]);
        return Ok(word.len());
    }
    let blank = blank_length(text).ok_or_else(|| syntax("this comment is never closed", strict))?;
    if blank == 0 {
        strict.extend(text.chars().next());
        return Ok(text.ceil_char_boundary(1));
    }
    let mut chars = text[..blank].chars().peekable();
    while let Some(c) = chars.next() {
        let ends_line = c == '\n' || (c == '\r' && chars.peek() != Some(&'\n'));
        strict.push(if ends_line { '\n' } else { ' ' });
    }
    Ok(blank)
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
#[inline]
pub(super) fn string_length(text: &str) -> usize {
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
