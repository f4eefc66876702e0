//! A checked JSON text, whose parts are parsed on demand and know their place.

use super::text::{decode, end_of, make_strict};
use crate::data::error::{DataError, DataErrorKind, KeyFault, Result, Step, quote};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{Value, value::RawValue};
use std::{borrow::Cow, collections::BTreeSet, fmt, ops::Range};

/// The text of a file, made strict and found to be JSON.
///
/// A tree of values would take twenty times the text's memory, so readers keep spans instead.
pub(crate) struct Source {
    file: Option<String>,
    text: String,
}

/// Where a value is in its source.
pub(crate) type Span = Range<usize>;

/// One value or key in a source.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    source: &'a Source,
    text: &'a str,
}

/// A key, its place and its value.
pub(crate) type Member<'a> = (Cow<'a, str>, Node<'a>, Node<'a>);

impl Source {
    pub(crate) fn new(bytes: &[u8], file: Option<String>) -> Result<Self> {
        let mut source = Self { file, text: String::new() };
        source.text = decode(bytes).and_then(|text| make_strict(&text)).map_err(|error| source.name(error))?;
        if source.text.trim().is_empty() {
            return Err(source.name(DataError::new(DataErrorKind::Syntax, "the text is empty")));
        }
        let whole = Node { source: &source, text: &source.text };
        serde_json::from_str::<&RawValue>(whole.text).map_err(|error| whole.syntax(&error))?;
        Ok(source)
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { source: self, text: self.text.trim() }
    }

    pub(crate) fn node(&self, span: &Span) -> Node<'_> {
        Node { source: self, text: &self.text[span.clone()] }
    }

    pub(crate) fn name(&self, error: DataError) -> DataError {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn span(self) -> Span {
        let start = self.text.as_ptr().addr() - self.source.text.as_ptr().addr();
        start..start + self.text.len()
    }

    pub(crate) fn is_null(self) -> bool {
        self.text == "null"
    }

    /// Puts an error at this node.
    pub(crate) fn blame(self, error: DataError) -> DataError {
        self.source.name(error.at(end_of(&self.source.text[..self.span().start])))
    }

    /// Puts an error at the part of this node that its path leads to, or as near to it as exists.
    pub(crate) fn blame_part(self, error: DataError) -> DataError {
        let member = |node: Self, key: &str| node.members().ok()?.into_iter().find(|member| member.0 == key);
        let mut node = self;
        for step in error.path() {
            let part = match step {
                Step::Key(key) => member(node, key).map(|member| member.2),
                Step::Index(index) => node.items().ok().and_then(|items| items.get(*index).copied()),
            };
            match part {
                Some(part) => node = part,
                None => return node.blame(error),
            }
        }
        if let Some(KeyFault::Unknown(key)) = error.key() {
            node = member(node, key).map_or(node, |member| member.1);
        }
        node.blame(error)
    }

    /// The members of an object, in the order written. A repeated key is an error.
    pub(crate) fn members(self) -> Result<Vec<Member<'a>>> {
        self.expect('{')?;
        let pairs = serde_json::Deserializer::from_str(self.text).deserialize_map(Pairs);
        let (mut members, mut seen) = (Vec::new(), BTreeSet::new());
        for (key, value) in pairs.map_err(|error| self.syntax(&error))? {
            let (key, value) = (self.part(key), self.part(value));
            let name = key.string()?;
            if !seen.insert(name.clone()) {
                let message = format!("the key {} is repeated", quote(&name));
                return Err(key.blame(DataError::new(DataErrorKind::Syntax, message).help("keep one of them")));
            }
            members.push((name, key, value));
        }
        Ok(members)
    }

    pub(crate) fn items(self) -> Result<Vec<Self>> {
        self.expect('[')?;
        let items: Vec<&RawValue> = serde_json::from_str(self.text).map_err(|error| self.syntax(&error))?;
        Ok(items.into_iter().map(|item| self.part(item)).collect())
    }

    pub(crate) fn string(self) -> Result<Cow<'a, str>> {
        self.expect('"')?;
        if self.text.contains('\\') {
            serde_json::from_str(self.text).map(Cow::Owned).map_err(|error| self.syntax(&error))
        } else {
            Ok(self.text[1..self.text.len() - 1].into())
        }
    }

    pub(crate) fn value(self) -> Result<Value> {
        match self.text.as_bytes()[0] {
            b'{' => self.members()?.into_iter().map(|(key, _, node)| Ok((key.into_owned(), node.value()?))).collect(),
            b'[' => self.items()?.into_iter().map(Self::value).collect(),
            _ => serde_json::from_str(self.text).map_err(|error| self.syntax(&error)),
        }
    }

    fn part(self, raw: &'a RawValue) -> Self {
        Self { source: self.source, text: raw.get() }
    }

    fn expect(self, opening: char) -> Result<()> {
        let describe = |first| match first {
            '{' => "an object",
            '[' => "a list",
            '"' => "text in quotes",
            'n' => "null",
            't' | 'f' => "a boolean",
            _ => "a number",
        };
        match self.text.chars().next() {
            Some(first) if first != opening => {
                let message = format!("expected {}, found {}", describe(opening), describe(first));
                Err(self.blame(DataError::invalid(message)))
            }
            _ => Ok(()),
        }
    }

    /// Restates serde_json's error about this node, whose place is in bytes and from the node's start.
    fn syntax(self, error: &serde_json::Error) -> DataError {
        let line: usize = self.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let rest = &self.text[self.text.floor_char_boundary(line + error.column().saturating_sub(1))..];
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
        let problem = |message: &str| DataError::new(DataErrorKind::Syntax, message);
        let problem = match rest.chars().next() {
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
        Self { source: self.source, text: rest }.blame(problem)
    }
}

/// Splits an object into unparsed keys and values.
struct Pairs;

impl<'a> Visitor<'a> for Pairs {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
