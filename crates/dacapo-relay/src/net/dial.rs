//! A native client's connection.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use futures_util::future::select_ok;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionError, Endpoint};
use rustls::RootCertStore;
use rustls::pki_types::ServerName;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::Outcome;
use super::stream::{self, first, transport};
use super::tls::{Trust, read_certificates};
use crate::Link;
use crate::outbox::Output;
use crate::protocol::{Bytes, TO_CLIENT_BYTES};

/// The connection is given up once this many bytes wait for the game to take them.
const BACKLOG: usize = 32 << 20;
/// How long dropping a link waits for its last messages to arrive.
const FAREWELL: Duration = Duration::from_millis(500);

/// One thread serves all of a process's links.
static RUNTIME: LazyLock<io::Result<Handle>> = LazyLock::new(|| {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name("dacapo-quic".into()).spawn(run).map(|_| handle)
});

/// A [`Link`] over QUIC, which is always encrypted.
///
/// Dropping it waits up to half a second for what was sent to arrive.
pub struct Quic {
    target: Target,
    open: Option<(mpsc::UnboundedSender<Output>, AbortHandle)>,
    inbox: Arc<Inbox>,
}

#[derive(Clone)]
struct Target {
    host: String,
    port: u16,
    /// The server name to ask for in the handshake.
    name: String,
    trust: Trust,
}

/// The condition is that the connection has ended.
#[derive(Default)]
struct Inbox(Mutex<Arrived>, Condvar);

#[derive(Default)]
struct Arrived {
    messages: VecDeque<Vec<u8>>,
    bytes: usize,
    connected: bool,
    ended: Option<String>,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Arrived> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Quic {
    /// A link to a relay. It connects once a client is given it.
    ///
    /// | Address | Trusts |
    /// |---|---|
    /// | `relay.example.com:7000` | A certificate for that name from a public authority |
    /// | `192.168.1.5:7000#PIN` | The one certificate with that [pin](crate::Relay::pin) |
    /// | `127.0.0.1:7000`, `[::1]:7000`, `localhost:7000` | Any certificate, since nobody can come between |
    ///
    /// # Errors
    /// If the address has none of those forms.
    pub fn new(address: &str) -> io::Result<Self> {
        let invalid = |problem| io::Error::new(io::ErrorKind::InvalidInput, format!("{address:?} {problem}"));
        let (place, pin) = address.trim().split_once('#').map_or((address.trim(), None), |(it, pin)| (it, Some(pin)));
        let (host, port) = place
            .rsplit_once(':')
            .and_then(|(host, port)| Some((host.trim_matches(['[', ']']), port.parse().ok().filter(|&it| it != 0)?)))
            .filter(|(host, _)| ServerName::try_from(*host).is_ok())
            .ok_or_else(|| invalid("is not a relay's address, which is HOST:PORT or HOST:PORT#PIN"))?;
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback());
        let trust = match pin {
            Some(pin) if pin.len() == 64 && pin.bytes().all(|it| it.is_ascii_hexdigit()) => {
                Trust::Pinned(pin.to_lowercase())
            }
            Some(_) => return Err(invalid("has a pin that is not 64 hexadecimal digits")),
            None if is_local => Trust::Any,
            None => Trust::Authorities(None),
        };
        Ok(Self {
            target: Target { host: host.to_owned(), port, name: host.to_owned(), trust },
            open: None,
            inbox: Arc::default(),
        })
    }

    /// Trusts the authorities in a PEM file, in place of what the address says.
    ///
    /// # Errors
    /// If the file cannot be read, or holds no certificate.
    pub fn with_authority(mut self, path: impl AsRef<Path>) -> io::Result<Self> {
        let (mut roots, path) = (RootCertStore::empty(), path.as_ref());
        for certificate in read_certificates(path)? {
            roots.add(certificate).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        }
        self.target.trust = Trust::Authorities(Some(roots));
        Ok(self)
    }

    /// Trusts any certificate, in place of what the address says. Whoever can intercept the connection can then
    /// read it and change it.
    #[must_use]
    pub fn with_any_certificate(mut self) -> Self {
        self.target.trust = Trust::Any;
        self
    }

    pub(super) fn asking_for(mut self, name: String) -> Self {
        self.target.name = name;
        self
    }

    fn post(&self, output: Output) {
        self.open.iter().for_each(|(outbox, _)| _ = outbox.send(output.clone()));
    }
}

impl Link for Quic {
    fn open(&mut self) {
        self.open.take().inspect(|(_, task)| task.abort());
        self.inbox = Arc::default();
        let runtime = match &*RUNTIME {
            Ok(runtime) => runtime,
            Err(error) => return self.inbox.lock().ended = Some(format!("cannot start the network's thread: {error}")),
        };
        let (target, inbox, (sender, outbox)) = (self.target.clone(), self.inbox.clone(), mpsc::unbounded_channel());
        let task = runtime.spawn(async move {
            let outcome = target.talk(outbox, &inbox).await;
            let cause =
                outcome.map_or_else(|error| explain(&*error), |()| "the relay closed the connection".to_owned());
            inbox.lock().ended = Some(format!("{target}: {cause}"));
            inbox.1.notify_all();
        });
        self.open = Some((sender, task.abort_handle()));
    }

    fn send(&mut self, message: &[u8]) {
        self.post(Output::Send(Bytes::copy_from_slice(message)));
    }

    fn send_datagram(&mut self, message: &[u8]) {
        self.post(Output::Datagram(Bytes::copy_from_slice(message)));
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let mut arrived = self.inbox.lock();
        let Some(message) = arrived.messages.pop_front() else { return arrived.ended.clone().map_or(Ok(None), Err) };
        arrived.bytes -= message.len() + size_of::<Vec<u8>>();
        Ok(Some(message))
    }
}

/// The innermost cause, with a hint where there is one.
fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    if cause.contains("invalid peer certificate") {
        format!("{cause}; a relay that made its own certificate is reached as HOST:PORT#PIN")
    } else if cause.contains("refused to accept") {
        "the relay is at its limit of connections".to_owned()
    } else {
        cause
    }
}

impl Target {
    /// Tries all of the host's addresses at once.
    async fn connect(&self) -> Outcome<Connection> {
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(self.trust.clone().client())?));
        config.transport_config(transport(0));
        let attempt = async |address: SocketAddr| -> Outcome<Connection> {
            let local: IpAddr = match address.ip() {
                IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
                ip if ip.is_loopback() => ip,
                IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
                IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
            };
            let connecting = Endpoint::client((local, 0).into())?.connect_with(config.clone(), address, &self.name)?;
            Ok(connecting.await.map_err(|error: ConnectionError| error.to_string())?)
        };
        let addresses = tokio::net::lookup_host((&*self.host, self.port)).await?;
        let attempts: Vec<_> = addresses.take(4).map(|address| Box::pin(attempt(address))).collect();
        if attempts.is_empty() {
            return Err("the name stands for no address".into());
        }
        Ok(select_ok(attempts).await?.0)
    }

    async fn talk(&self, mut outbox: mpsc::UnboundedReceiver<Output>, inbox: &Inbox) -> Outcome {
        let connection = self.connect().await?;
        let (mut sender, receiver) = connection.open_bi().await?;
        inbox.lock().connected = true;
        let reading = stream::read(&connection, receiver, TO_CLIENT_BYTES, |message| {
            let mut arrived = inbox.lock();
            arrived.bytes += message.len() + size_of::<Vec<u8>>();
            arrived.messages.push_back(message);
            if arrived.bytes > BACKLOG { Err("the game has stopped taking its messages".into()) } else { Ok(()) }
        });
        let writing = async {
            while let Some(output) = outbox.recv().await {
                let written = match output {
                    Output::Send(message) => stream::write(&mut sender, message).await,
                    Output::Datagram(message) => connection.send_datagram(message).or(Ok(())),
                    Output::Close => Ok(()),
                };
                // The reader reports the end, after the messages that came before it.
                if written.is_err() {
                    std::future::pending::<()>().await;
                }
            }
            stream::finish(&mut sender).await
        };
        first(reading, writing).await
    }
}

impl Drop for Quic {
    fn drop(&mut self) {
        let Some((outbox, task)) = self.open.take() else { return };
        drop(outbox);
        drop(self.inbox.1.wait_timeout_while(self.inbox.lock(), FAREWELL, |it| it.connected && it.ended.is_none()));
        task.abort();
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

impl fmt::Debug for Quic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Quic({})", self.target)
    }
}
