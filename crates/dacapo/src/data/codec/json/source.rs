//! A checked JSON text, whose parts are parsed on demand and know their place.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Value, value::RawValue};

use super::extents::{Extent, extents};
use super::text::{decode, end_of, make_strict, string_length};
use crate::data::error::{DataError, DataErrorKind, KeyFault, PathStep, Result, quote};

/// The text of a file, made strict and found to be JSON.
///
/// A tree of values would take twenty times the text's memory, so readers keep [`TextSpan`]s instead.
pub(crate) struct JsonText {
    file: Option<String>,
    /// Its place among the texts that are read together.
    number: u32,
    text: String,
    extents: Vec<Extent>,
}

/// Where a value or a key is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextSpan {
    text: u32,
    start: u32,
    end: u32,
    /// How many objects and lists open before it, which for one of those is the index of its [`Extent`].
    opened: u32,
}

/// One value or key in a [`JsonText`].
#[derive(Clone, Copy)]
pub(crate) struct JsonNode<'a> {
    source: &'a JsonText,
    span: TextSpan,
}

/// One member of an object.
pub(crate) struct JsonMember<'a> {
    pub name: Cow<'a, str>,
    pub key: JsonNode<'a>,
    pub value: JsonNode<'a>,
}

/// Parses JSON as scenes are parsed: comments and trailing commas are accepted, a repeated key is refused,
/// and an error gives its line and column.
pub fn parse_json(text: impl AsRef<[u8]>) -> Result<Value, DataError> {
    JsonText::new(text.as_ref(), None, 0)?.root().value()
}

impl JsonText {
    pub(crate) fn new(bytes: &[u8], file: Option<String>, number: u32) -> Result<Self> {
        let mut source = Self { file, number, text: String::new(), extents: Vec::new() };
        let text = decode(bytes).map_err(|error| source.name(error))?;
        let found = extents(&text);
        source.text = match found {
            Some(_) => text.into_owned(),
            None => make_strict(&text).map_err(|error| source.name(error))?,
        };
        if u32::try_from(source.text.len()).is_err() {
            return Err(source.name(DataError::too_large(u32::MAX as usize)));
        }
        source.extents = found.or_else(|| extents(&source.text)).ok_or_else(|| source.first_mistake())?;
        Ok(source)
    }

    /// Explains a text that is not JSON.
    fn first_mistake(&self) -> DataError {
        let problem = |message| self.name(DataError::new(DataErrorKind::Syntax, message));
        match serde_json::from_str::<&RawValue>(&self.text) {
            _ if self.text.trim_ascii_start().is_empty() => problem("the text is empty"),
            Err(error) => self.syntax(0, &error),
            Ok(_) => problem("the text is not JSON"),
        }
    }

    pub(crate) fn root(&self) -> JsonNode<'_> {
        let (start, end) = (self.text.len() - self.text.trim_ascii_start().len(), self.text.trim_ascii_end().len());
        JsonNode { source: self, span: TextSpan { text: self.number, start: start as u32, end: end as u32, opened: 0 } }
    }

    /// The name that errors give it.
    pub(crate) fn file(&self) -> &str {
        self.file.as_deref().unwrap_or("")
    }

    /// Adds the file's name to an error.
    pub(crate) fn name(&self, error: DataError) -> DataError {
        self.file.iter().fold(error, DataError::in_file)
    }

    fn blame(&self, offset: usize, error: DataError) -> DataError {
        self.name(error.at(end_of(&self.text[..offset])))
    }

    /// Restates serde_json's error about the text from `start` on, whose place is in bytes and from there.
    fn syntax(&self, start: usize, error: &serde_json::Error) -> DataError {
        let lines = self.text[start..].split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = start + lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let (offset, text) = (self.text.floor_char_boundary(offset), error.to_string());
        let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
        let problem = |message: &str| DataError::new(DataErrorKind::Syntax, message);
        let problem = match self.text[offset..].chars().next() {
            _ if error.is_eof() => problem(&message.replace("EOF while parsing", "the text ends inside")),
            _ if message.starts_with("control character") => {
                problem("a string is not closed, or holds a raw tab or line break")
            }
            Some('\'' | '“' | '”' | '‘' | '’' | '„') => problem(message).help("use straight double quotes"),
            Some('#') => problem(message).help("comments start with //"),
            Some('`') => problem(message).help("remove the Markdown code fence around the JSON"),
            Some('"' | '{' | '[') if message.starts_with("expected `,`") => {
                problem(message).help("is a comma missing before this?")
            }
            _ => problem(message),
        };
        self.blame(offset, problem)
    }
}

impl TextSpan {
    /// The number of its text.
    pub(crate) fn text(self) -> usize {
        self.text as usize
    }

    pub(crate) fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.text == other.text && (self.start..self.end).contains(&other.start)
    }

    /// What is written here, given the texts that were read together.
    #[inline]
    pub(crate) fn node(self, texts: &[JsonText]) -> JsonNode<'_> {
        JsonNode { source: &texts[self.text()], span: self }
    }
}

impl<'a> JsonNode<'a> {
    pub(crate) fn span(self) -> TextSpan {
        self.span
    }

    #[inline]
    pub(super) fn text(self) -> &'a str {
        &self.source.text[self.span.start as usize..self.span.end as usize]
    }

    #[inline]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.source.text.as_bytes()[self.span.start as usize..self.span.end as usize]
    }

    /// Its first character, which tells what it is.
    #[inline]
    pub(crate) fn first(self) -> u8 {
        self.source.text.as_bytes()[self.span.start as usize]
    }

    pub(crate) fn is_null(self) -> bool {
        self.first() == b'n'
    }

    /// Its line and column. Finding them takes a pass over the text before it.
    pub(crate) fn position(self) -> (usize, usize) {
        end_of(&self.source.text[..self.span.start as usize])
    }

    /// Puts an error at this node.
    pub(crate) fn blame(self, error: DataError) -> DataError {
        self.source.blame(self.span.start as usize, error)
    }

    /// Puts an error at the part of this node that its path leads to, or as near to it as exists.
    pub(crate) fn blame_part(self, error: DataError) -> DataError {
        let mut node = self;
        for step in error.path() {
            let part = match step {
                PathStep::Key(key) => node.member(key).map(|member| member.value),
                PathStep::Index(index) => node.items().ok().and_then(|mut items| items.nth(*index)),
            };
            match part {
                Some(part) => node = part,
                None => return node.blame(error),
            }
        }
        if let Some(KeyFault::Unknown(key)) = error.key() {
            node = node.member(key).map_or(node, |member| member.key);
        }
        node.blame(error)
    }

    /// The member of this name, if this is a sound object that has one.
    pub(crate) fn member(self, name: &str) -> Option<JsonMember<'a>> {
        self.members().ok()?.into_iter().find(|member| member.name == name)
    }

    /// The members of an object, in the order written. A repeated key is an error.
    pub(crate) fn members(self) -> Result<Vec<JsonMember<'a>>> {
        /// How many keys are searched in turn, before a set is worth its cost.
        const FEW: usize = 16;
        self.expect(b'{')?;
        let (mut nodes, mut members, mut later) = (self.inner(), Vec::<JsonMember>::new(), BTreeSet::new());
        while let Some((key, value)) = nodes.next_pair() {
            let name = key.string()?;
            if members.iter().take(FEW).any(|it| it.name == name) || members.len() >= FEW && !later.insert(name.clone())
            {
                let message = format!("the key {} is repeated", quote(&name));
                return Err(key.blame(DataError::new(DataErrorKind::Syntax, message).help("keep one of them")));
            }
            members.push(JsonMember { name, key, value });
        }
        Ok(members)
    }

    /// The values of an object's `keys`, with `null` counting as left out. Any other key is an error, which calls the
    /// object `what`.
    pub(crate) fn pick<const N: usize>(self, what: &str, keys: [&str; N]) -> Result<[Option<Self>; N]> {
        let (mut picked, mut nodes) = ([None; N], self.expect(b'{').map(|()| self.inner())?);
        while let Some((key, value)) = nodes.next_pair() {
            let name = key.string()?;
            if keys.iter().position(|key| *key == name).is_none_or(|at| picked[at].replace(value).is_some()) {
                // This reports a repeated key.
                self.members()?;
                let error = DataError::new(DataErrorKind::UnknownField, format!("{what} has no key {}", quote(&name)));
                return Err(key.blame(error.suggest(&name, &keys)));
            }
        }
        Ok(picked.map(|value| value.filter(|value| !value.is_null())))
    }

    pub(crate) fn items(self) -> Result<InnerNodes<'a>> {
        self.expect(b'[').map(|()| self.inner())
    }

    /// What is inside this node, which must be an object or a list.
    #[inline]
    pub(super) fn inner(self) -> InnerNodes<'a> {
        InnerNodes { source: self.source, at: self.span.start as usize + 1, opened: self.span.opened + 1 }
    }

    #[inline]
    pub(crate) fn string(self) -> Result<Cow<'a, str>> {
        self.expect(b'"')?;
        let text = self.text();
        if text.bytes().any(|byte| byte == b'\\') {
            self.parse().map(Cow::Owned)
        } else {
            Ok(text[1..text.len() - 1].into())
        }
    }

    pub(crate) fn value(self) -> Result<Value> {
        match self.first() {
            b'{' => self.members()?.into_iter().map(|it| Ok((it.name.into_owned(), it.value.value()?))).collect(),
            b'[' => self.inner().map(Self::value).collect(),
            _ => self.parse(),
        }
    }

    fn parse<T: serde::de::DeserializeOwned>(self) -> Result<T> {
        serde_json::from_str(self.text()).map_err(|error| self.source.syntax(self.span.start as usize, &error))
    }

    #[inline]
    fn expect(self, opening: u8) -> Result<()> {
        if self.first() == opening { Ok(()) } else { Err(self.unexpected(opening)) }
    }

    #[cold]
    fn unexpected(self, opening: u8) -> DataError {
        let describe = |first| match first {
            b'{' => "an object",
            b'[' => "a list",
            b'"' => "text in quotes",
            b'n' => "null",
            b't' | b'f' => "a boolean",
            _ => "a number",
        };
        self.blame(DataError::invalid(format!("expected {}, found {}", describe(opening), describe(self.first()))))
    }
}

/// The items of a list, or the keys and values of an object in turn. Each step takes the same time whatever is nested
/// in the node that it passes.
#[derive(Clone)]
pub(crate) struct InnerNodes<'a> {
    source: &'a JsonText,
    at: usize,
    opened: u32,
}

impl<'a> InnerNodes<'a> {
    /// The next key of an object, and its value.
    pub(super) fn next_pair(&mut self) -> Option<(JsonNode<'a>, JsonNode<'a>)> {
        Some((self.next()?, self.next()?))
    }
}

impl<'a> Iterator for InnerNodes<'a> {
    type Item = JsonNode<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<JsonNode<'a>> {
        let (source, opened) = (self.source, self.opened);
        // The text is JSON, so a closing bracket ends every search, and all bytes up to a space are white space.
        let find = |from: usize, stops: fn(u8) -> bool| {
            Some(from + source.text.as_bytes()[from..].iter().position(|&byte| stops(byte))?)
        };
        let start = find(self.at, |byte| byte > b' ' && byte != b',' && byte != b':')?;
        self.at = match source.text.as_bytes()[start] {
            b']' | b'}' => return None,
            b'[' | b'{' => {
                let extent = source.extents[opened as usize];
                self.opened = extent.next;
                extent.end as usize
            }
            b'"' => start + string_length(&source.text[start..]),
            // Of the bytes in numbers and words, only `+` is not above the comma, and `| 0x20` makes `]` a `}`.
            _ => find(start, |byte| byte <= b',' && byte != b'+' || byte | 0x20 == b'}')?,
        };
        Some(JsonNode {
            source,
            span: TextSpan { text: source.number, start: start as u32, end: self.at as u32, opened },
        })
    }
}
