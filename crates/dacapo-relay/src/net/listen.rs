//! Accepting connections, and a task for each.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use quinn::crypto::rustls::HandshakeData;
use quinn::{Endpoint, Incoming};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::Outcome;
use super::stream::{self, first};
use super::switchboard::{Permit, Switchboard};
use crate::outbox::Output;
use crate::protocol::TO_RELAY_BYTES;

/// The time allowed for each step of a handshake.
const HANDSHAKE: Duration = Duration::from_secs(5);

fn spawn(address: SocketAddr, connection: impl Future<Output = Outcome> + Send + 'static) {
    tokio::spawn(async move {
        if let Err(error) = connection.await {
            tracing::debug!(%address, error = ?error.to_string(), "connection ended");
        }
    });
}

pub(super) async fn accept_quic(endpoint: &Endpoint, board: &Arc<Switchboard>) {
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address();
        // A forged address must not use up its owner's places, so it first has to show that it can be answered.
        if !incoming.remote_address_validated() {
            _ = incoming.retry();
        } else if let Some(permit) = board.permit(address) {
            spawn(address, serve_quic(incoming, permit));
        } else {
            incoming.refuse();
        }
    }
}

async fn serve_quic(incoming: Incoming, permit: Permit) -> Outcome {
    let connection = timeout(HANDSHAKE, incoming).await??;
    let (mut sender, receiver) = timeout(HANDSHAKE, connection.accept_bi()).await??;
    let (line, mut queue) = permit.connect(connection.remote_address(), true)?;
    let handshake = connection.handshake_data().and_then(|data| data.downcast::<HandshakeData>().ok());
    line.asked_for(&handshake.and_then(|data| data.server_name).unwrap_or_default());
    let reading = stream::read(&connection, receiver, TO_RELAY_BYTES, |message| {
        line.deliver(&message);
        Ok(())
    });
    let writing = async {
        while let Some(output) = queue.next().await {
            match output {
                Output::Send(message) => stream::write(&mut sender, message).await?,
                Output::Datagram(message) => _ = connection.send_datagram(message),
                Output::Close => {}
            }
        }
        stream::finish(&mut sender).await
    };
    let outcome = line.serve(first(reading, writing)).await;
    connection.close(0_u8.into(), outcome.as_ref().err().map(ToString::to_string).unwrap_or_default().as_bytes());
    outcome
}

pub(super) async fn accept_websockets(listener: TcpListener, tls: Option<TlsAcceptor>, board: &Arc<Switchboard>) {
    loop {
        match listener.accept().await {
            Ok((socket, address)) => {
                if let Some(permit) = board.permit(address) {
                    spawn(address, serve_tcp(socket, address, tls.clone(), permit));
                }
            }
            // Out of file descriptors, most likely. Some will come free.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

async fn serve_tcp(socket: TcpStream, address: SocketAddr, tls: Option<TlsAcceptor>, permit: Permit) -> Outcome {
    socket.set_nodelay(true)?;
    match tls {
        Some(tls) => serve_websocket(timeout(HANDSHAKE, tls.accept(socket)).await??, address, permit).await,
        None => serve_websocket(socket, address, permit).await,
    }
}

async fn serve_websocket(socket: impl AsyncRead + AsyncWrite + Unpin, address: SocketAddr, permit: Permit) -> Outcome {
    let config = WebSocketConfig::default().read_buffer_size(4096).max_write_buffer_size(4 << 20);
    let config = config.max_message_size(Some(TO_RELAY_BYTES)).max_frame_size(Some(TO_RELAY_BYTES));
    let socket = timeout(HANDSHAKE, tokio_tungstenite::accept_async_with_config(socket, Some(config))).await??;
    let ((mut sender, mut receiver), (line, mut queue)) = (socket.split(), permit.connect(address, false)?);
    let reading = async {
        let mut pings = 0_u32;
        while let Some(message) = receiver.next().await {
            match message? {
                Message::Binary(message) => {
                    pings = 0;
                    line.deliver(&message);
                }
                // A proxy may send a few. They do not count against the client's rate, so a flood has to end here.
                Message::Ping(_) | Message::Pong(_) if pings < 4 => pings += 1,
                Message::Close(_) => break,
                _ => return Err("a message is not binary".into()),
            }
            tokio::task::consume_budget().await;
        }
        Ok(())
    };
    let writing = async {
        while let Some(Output::Send(message) | Output::Datagram(message)) = queue.next().await {
            sender.send(Message::Binary(message)).await?;
        }
        // Dropping a socket with unread bytes resets it, which can cost the client its last messages. So this waits
        // until the client has closed too.
        sender.close().await?;
        std::future::pending().await
    };
    line.serve(first(reading, writing)).await
}
