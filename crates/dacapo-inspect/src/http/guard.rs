//! Who may ask: whoever has the token, from our own page or from no page at all.

use std::io;
use std::net::IpAddr;

use hyper::StatusCode;
use hyper::header::{HOST, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;

use super::Refusal;

pub(crate) struct Guard {
    token: String,
    /// The names besides `localhost` under which the server may be reached.
    hosts: Vec<String>,
}

impl Guard {
    pub fn new(hosts: Vec<String>) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(format!("no random token: {error}")))?;
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(random)), hosts })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The path after the token and its slash; `None` if it ends at the token. `local` is the address that
    /// the client connected to.
    pub fn admit<'a>(&self, head: &'a Parts, local: IpAddr) -> Result<Option<&'a str>, Refusal> {
        let forbidden = |why: &str| Refusal::new(StatusCode::FORBIDDEN, why);

        // A foreign site can point its own name at 127.0.0.1, but cannot hide that name from this header.
        let mut hosts = head.headers.get_all(HOST).iter();
        let host = hosts.next().filter(|_| hosts.next().is_none()).and_then(|host| host.to_str().ok());
        let Some(host) = host.filter(|host| self.is_ours(host, local)) else {
            return Err(forbidden("the Host header is not this server's; `Options::with_allowed_host` adds a name"));
        };
        let same_origin = |origin: &str| {
            let origin = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
            origin.is_some_and(|origin| origin.eq_ignore_ascii_case(host))
        };
        if !head.headers.get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(same_origin)) {
            return Err(forbidden("the Origin header is not this server's: other sites may not use the inspector"));
        }

        let path = head.uri.path().strip_prefix('/').unwrap_or_default();
        let (token, rest) = path.split_once('/').map_or((path, None), |(token, rest)| (token, Some(rest)));
        if !same_secret(token, &self.token) {
            return Err(forbidden("the token is wrong or missing; use the whole address that the program printed"));
        }
        Ok(rest)
    }

    /// The port is not compared, so that a tunnel may use another.
    fn is_ours(&self, host: &str, local: IpAddr) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let name = authority.host();
        let is_local = |ip: IpAddr| ip.is_loopback() || ip.to_canonical() == local.to_canonical();
        name.trim_start_matches('[').trim_end_matches(']').parse().is_ok_and(is_local)
            || name.eq_ignore_ascii_case("localhost")
            || self.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
    }
}

/// Takes the same time wherever the two differ.
fn same_secret(one: &str, other: &str) -> bool {
    let difference = one.bytes().zip(other.bytes()).fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
    one.len() == other.len() && difference == 0
}
