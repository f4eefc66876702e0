//! Requests and answers, as the routes see them.

use std::str::FromStr;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderName};
use hyper::{Method, Response, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

/// The page runs no script but its own files, and the browser refuses to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(crate) struct Request {
    pub method: Method,
    /// The decoded segments after `api/v1/`.
    pub path: Vec<String>,
    query: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Request {
    pub(super) fn new(method: Method, path: &str, query: Option<&str>, body: Vec<u8>) -> Result<Self, Refusal> {
        let decode = |text: &str| match percent_decode_str(text).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(Refusal::bad_request("the address is not UTF-8")),
        };
        let pair = |pair: &str| {
            let pair = pair.replace('+', " ");
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            Ok((decode(key)?, decode(value)?))
        };
        let pairs = query.unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        let query = pairs.map(pair).collect::<Result<_, Refusal>>()?;
        Ok(Self { method, path: path.split('/').map(decode).collect::<Result<_, _>>()?, query, body })
    }

    /// Refuses a parameter that is not one of these, so that a slip of the pen does not pass for a default.
    pub fn allow(&self, known: &[&str]) -> Result<(), Refusal> {
        let Some((key, _)) = self.query.iter().find(|(key, _)| !known.contains(&key.as_str())) else { return Ok(()) };
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(Refusal::bad_request(format!("this route has no parameter {key:?}; it takes {known}")))
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.query.iter().filter(move |pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, Refusal> {
        let wrong = |text| Refusal::bad_request(format!("`{key}` must be a whole number from 0 up, not {text:?}"));
        self.text(key).map(|text| text.parse().map_err(|_| wrong(text))).transpose()
    }

    /// A JSON pointer, where the empty one, which is the default, is the whole value.
    pub fn pointer(&self, key: &str) -> Result<&str, Refusal> {
        match self.text(key).unwrap_or_default() {
            field if field.is_empty() || field.starts_with('/') => Ok(field),
            field => Err(Refusal::bad_request(format!("`{key}` must be a JSON pointer, such as /x, not {field:?}"))),
        }
    }

    /// `None` if the body is empty.
    pub fn json(&self) -> Result<Option<Value>, Refusal> {
        let parsed = (!self.body.is_empty()).then(|| serde_json::from_slice(&self.body));
        parsed.transpose().map_err(|error| Refusal::bad_request(format!("the value is not JSON: {error}")))
    }
}

pub(crate) struct Answer {
    status: StatusCode,
    media: &'static str,
    header: Option<(HeaderName, String)>,
    body: Bytes,
}

impl Answer {
    pub(super) fn new(media: &'static str, body: impl Into<Bytes>) -> Self {
        Self { status: StatusCode::OK, media, header: None, body: body.into() }
    }

    pub(super) fn redirect(to: String) -> Self {
        let header = Some((header::LOCATION, to));
        Self { status: StatusCode::TEMPORARY_REDIRECT, header, ..Self::new("text/plain", "") }
    }

    pub fn download(name: &str, bytes: Vec<u8>) -> Self {
        let header = Some((header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")));
        Self { header, ..Self::new("application/octet-stream", bytes) }
    }

    pub(super) fn into_response(self) -> Response<Full<Bytes>> {
        let response = Response::builder()
            .status(self.status)
            .header(header::CONTENT_TYPE, self.media)
            .header(header::CACHE_CONTROL, "no-store")
            .header(header::CONTENT_SECURITY_POLICY, POLICY)
            .header(header::REFERRER_POLICY, "same-origin")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        let response = self.header.into_iter().fold(response, |response, (name, value)| response.header(name, value));
        response.body(Full::new(self.body)).expect("every header is our own ASCII")
    }
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self::new("application/json", value.to_string())
    }
}

/// Why a request was not carried out.
#[derive(Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn missing(parameter: &str) -> Self {
        Self::bad_request(format!("this route needs the parameter `{parameter}`"))
    }
}

impl From<Refusal> for Answer {
    fn from(Refusal { status, message }: Refusal) -> Self {
        Self { status, ..json!({ "error": message }).into() }
    }
}
