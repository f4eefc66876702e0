//! A running relay.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use futures_util::future::join3;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::stream::{first, transport};
use super::switchboard::{FAREWELL, Switchboard};
use super::tls::{ALPN, Certificate};
use super::{Quic, listen};
use crate::RelayConfig;

/// A relay on a thread of its own. It serves QUIC on a UDP port, and WebSocket on the TCP port of the same number.
///
/// Dropping it tells every client that it is shutting down, and waits up to 3 s for them to hear so.
///
/// ```
/// use dacapo_relay::{RelayConfig, Relay};
///
/// let relay = Relay::start("127.0.0.1:0", RelayConfig::new())?;
/// println!("join at {}#{}", relay.address(), relay.pin());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Relay {
    address: SocketAddr,
    pin: String,
    board: Arc<Switchboard>,
    /// Dropping the first stops the second.
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Relay {
    /// Starts to listen. With port 0 it picks a free one.
    ///
    /// # Errors
    /// If the address is in use, or is not this machine's.
    pub fn start(address: impl ToSocketAddrs, config: RelayConfig) -> io::Result<Self> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let address = addresses.iter().find(|address| address.is_ipv4()).or(addresses.first());
        Self::start_at(*address.ok_or_else(|| io::Error::other("the name stands for no address"))?, config)
    }

    fn start_at(address: SocketAddr, config: RelayConfig) -> io::Result<Self> {
        let explain = |error: io::Error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"));
        // The port that is free for TCP may be taken for UDP.
        let retries = if address.port() == 0 { 20 } else { 0 };
        let (tcp, udp) =
            (0..retries).fold(bind(address), |bound, _| bound.or_else(|_| bind(address))).map_err(explain)?;
        let address = tcp.local_addr()?;

        let tls = config.certificate.as_ref().map(|certificate| TlsAcceptor::from(Arc::new(certificate.server())));
        let certificate = config.certificate.clone().map_or_else(Certificate::self_signed, Ok)?;
        let mut crypto = certificate.server();
        crypto.alpn_protocols = vec![ALPN.to_vec()];
        let mut quic =
            ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(crypto).map_err(io::Error::other)?));
        quic.transport_config(transport(1));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (endpoint, tcp) = {
            let _inside = runtime.enter();
            let endpoint = Endpoint::new(EndpointConfig::default(), Some(quic), udp, Arc::new(TokioRuntime));
            (endpoint, tokio::net::TcpListener::from_std(tcp))
        };
        let board = Switchboard::new(config).map_err(io::Error::other)?;
        let (endpoint, tcp, (stop, stopped)) = (endpoint?, tcp?, oneshot::channel());
        tracing::info!(%address, "listening");
        if tls.is_none() && !address.ip().to_canonical().is_loopback() {
            tracing::warn!("there is no certificate, so browsers' connections are not encrypted");
        }
        let serving = serve(endpoint, tcp, tls, board.clone(), stopped);
        let thread = thread::Builder::new().name("dacapo-relay".into()).spawn(move || runtime.block_on(serving))?;
        Ok(Self { address, pin: certificate.pin(), board, thread: Some((stop, thread)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The hash of its certificate. A client that is given `HOST:PORT#PIN` trusts this relay and no other.
    pub fn pin(&self) -> &str {
        &self.pin
    }

    /// A link for a client in this process, such as the hosting player.
    pub fn link(&self) -> Quic {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                [127, 0, 0, 1].into()
            } else {
                std::net::Ipv6Addr::LOCALHOST.into()
            });
        }
        let link = Quic::new(&format!("{address}#{}", self.pin)).expect("an address and a pin");
        link.asking_for(self.board.lock().own_name.clone())
    }

    /// How many rooms are open.
    pub fn rooms(&self) -> usize {
        self.board.lock().hub.rooms()
    }

    /// How many clients are connected.
    pub fn clients(&self) -> usize {
        self.board.lock().hub.clients()
    }
}

fn bind(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket)> {
    let tcp = TcpListener::bind(address)?;
    tcp.set_nonblocking(true)?;
    let udp = UdpSocket::bind(tcp.local_addr()?)?;
    // One socket takes every client's packets, and the default buffer holds only a few hundred.
    _ = quinn::udp::UdpSocketState::new((&udp).into()).and_then(|it| it.set_recv_buffer_size((&udp).into(), 8 << 20));
    Ok((tcp, udp))
}

async fn serve(
    endpoint: Endpoint,
    tcp: tokio::net::TcpListener,
    tls: Option<TlsAcceptor>,
    board: Arc<Switchboard>,
    stopped: oneshot::Receiver<()>,
) {
    let (quic, websockets) = (listen::accept_quic(&endpoint, &board), listen::accept_websockets(tcp, tls, &board));
    first(async { _ = join3(quic, websockets, board.keep_time()).await }, async { _ = stopped.await }).await;

    tracing::info!("shutting down");
    endpoint.set_server_config(None);
    board.shut_down();
    let drained = async {
        while board.lock().sockets > 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    _ = tokio::time::timeout(FAREWELL, drained).await;
    endpoint.close(0_u8.into(), b"the relay is shutting down");
    _ = tokio::time::timeout(Duration::from_millis(200), endpoint.wait_idle()).await;
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relay").field("address", &self.address).finish_non_exhaustive()
    }
}
