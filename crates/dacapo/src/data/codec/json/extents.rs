//! One pass over a text that checks that it is strict JSON, and finds where each object and list ends.
//!
//! It does not say what is wrong with a text: serde_json does that.

use crate::data::limits::JSON_DEPTH;

/// Where an object or a list ends, so that a reader can step over it without scanning it.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// The offset after its closing bracket.
    pub end: u32,
    /// The number of the first object or list that opens after that.
    pub next: u32,
}

/// The extent of each object and list, in the order in which they open. They are right if the text is shorter than 4 GiB.
///
/// `None` unless the text is JSON, is within the limit on depth, and has no carriage return.
pub(super) fn extents(text: &str) -> Option<Vec<Extent>> {
    let mut scan = Scan { text: text.as_bytes(), extents: Vec::new() };
    let end = scan.value(0, 0)?;
    (scan.spaces(end) == text.len()).then_some(scan.extents)
}

/// Each method takes an offset, and returns the offset after what it is named for.
struct Scan<'a> {
    text: &'a [u8],
    extents: Vec<Extent>,
}

impl Scan<'_> {
    /// Zero, which JSON has nowhere, after the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn all(&self, mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while belongs(self.byte(at)) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn spaces(&self, at: usize) -> usize {
        self.all(at, |byte| matches!(byte, b' ' | b'\n' | b'\t'))
    }

    #[inline(always)]
    fn digits(&self, at: usize) -> Option<usize> {
        self.byte(at).is_ascii_digit().then(|| self.all(at + 1, |byte| byte.is_ascii_digit()))
    }

    /// Spaces may come first.
    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Option<usize> {
        let at = self.spaces(at);
        match self.byte(at) {
            b'0'..=b'9' => self.unsigned_number(at),
            b'-' => self.unsigned_number(at + 1),
            b'"' => self.string(at),
            b'[' => self.container(at, b']', depth),
            b'{' => self.container(at, b'}', depth),
            _ => ["true", "false", "null"]
                .into_iter()
                .find_map(|word| self.text[at..].starts_with(word.as_bytes()).then_some(at + word.len())),
        }
    }

    #[inline(always)]
    fn unsigned_number(&self, mut at: usize) -> Option<usize> {
        at = if self.byte(at) == b'0' { at + 1 } else { self.digits(at)? };
        if self.byte(at) == b'.' {
            at = self.digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')))?;
        }
        Some(at)
    }

    #[inline]
    fn string(&self, at: usize) -> Option<usize> {
        let mut at = (self.byte(at) == b'"').then_some(at + 1)?;
        loop {
            at = self.all(at, |byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            at += match [self.byte(at), self.byte(at + 1)] {
                [b'"', _] => return Some(at + 1),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'] => 2,
                [b'\\', b'u'] if (2..6).all(|digit| self.byte(at + digit).is_ascii_hexdigit()) => 6,
                _ => return None,
            };
        }
    }

    fn container(&mut self, at: usize, closing: u8, depth: usize) -> Option<usize> {
        let (number, mut at) = ((depth < JSON_DEPTH).then_some(self.extents.len())?, self.spaces(at + 1));
        self.extents.push(Extent::default());
        let mut more = self.byte(at) != closing;
        while more {
            if closing == b'}' {
                at = self.spaces(self.string(self.spaces(at))?);
                at = (self.byte(at) == b':').then_some(at + 1)?;
            }
            at = self.value(at, depth + 1)?;
            at = self.spaces(at);
            more = self.byte(at) == b',';
            at += usize::from(more);
        }
        self.extents[number] = Extent { end: (at + 1) as u32, next: self.extents.len() as u32 };
        (self.byte(at) == closing).then_some(at + 1)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::extents;

    #[test]
    fn it_accepts_what_serde_json_does() {
        let sound = r#"{"a": [0, -1.5e+3, 20E1, true, false, null, [], {}], "\u00e9\n\\\"é" : {"b":[ [ "" ] ]}}"#;
        let others = Vec::from_iter("{}[]\",:\\/ \n\t\0\u{7f}019-+.eEutf'é".chars());
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut chars = Vec::from_iter(sound.chars());
            for _ in 0..rng.u8(..3) {
                let (at, new) = (rng.usize(..chars.len()), rng.choice(&others).copied().filter(|_| rng.u8(..3) > 0));
                chars.splice(at..at + rng.usize(..2), new);
            }
            let text =
                String::from_iter(&chars[..if rng.u8(..20) == 0 { rng.usize(..chars.len()) } else { chars.len() }]);
            assert_eq!(extents(&text).is_some(), serde_json::from_str::<&RawValue>(&text).is_ok(), "{text}");
            accepted += usize::from(extents(&text).is_some());
        }
        assert!((5000..15_000).contains(&accepted), "{accepted}");
    }
}
