//! How an inspector is set up.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use crate::Inspector;
use crate::http::{Guard, Server};

/// Where an [`Inspector`] listens, and what it keeps.
///
/// ```
/// let inspector = dacapo_inspect::Options::new().with_title("server").with_history_bytes(1 << 30).start()?;
/// assert!(inspector.url().starts_with("http://127.0.0.1:"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "call `start`"]
pub struct Options {
    address: SocketAddr,
    hosts: Vec<String>,
    title: Option<String>,
    history_bytes: usize,
}

impl Options {
    /// A free port on 127.0.0.1, and 256 MiB of history.
    pub fn new() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), hosts: Vec::new(), title: None, history_bytes: 256 << 20 }
    }

    /// Listens here. Port 0 is any free one.
    ///
    /// Nothing is encrypted, so on any address but loopback, whoever can watch the network can read the token
    /// and change the world. An SSH tunnel to the default address avoids that.
    pub fn with_address(self, address: impl Into<SocketAddr>) -> Self {
        Self { address: address.into(), ..self }
    }

    /// Also answers to this host name, given without a port. `localhost` and the server's own IP address
    /// always work.
    pub fn with_allowed_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// What the page calls the program. The default is the executable's name.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// The most memory for the history that [`Inspector::serve`] records. One tick is kept whatever its size.
    pub fn with_history_bytes(self, bytes: usize) -> Self {
        Self { history_bytes: bytes, ..self }
    }

    /// Starts the server. It prints nothing: show [`Inspector::url`] to the user.
    ///
    /// # Errors
    /// If the address cannot be listened on, or the system has no thread or random numbers to give.
    pub fn start(self) -> io::Result<Inspector> {
        let listener = TcpListener::bind(self.address).map_err(|error| {
            io::Error::new(error.kind(), format!("the inspector cannot listen on {}: {error}", self.address))
        })?;
        let mut address = listener.local_addr()?;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let guard = Guard::new(self.hosts)?;
        let url = format!("http://{address}/{}/", guard.token());
        let program = || Some(std::env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned());
        let title = self.title.or_else(program).unwrap_or_default();
        Ok(Inspector::new(Server::start(listener, guard)?, url, title, self.history_bytes))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
