//! Messages on a QUIC connection, for both of its ends. On its one stream, each follows its length in four bytes.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{Either, select};
use quinn::{Connection, RecvStream, SendStream, TransportConfig};
use tokio::io::AsyncReadExt;

use super::Outcome;
use crate::protocol::Bytes;

/// `streams` is how many the other end may open.
pub(super) fn transport(streams: u8) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config.max_concurrent_bidi_streams(streams.into()).max_concurrent_uni_streams(0_u8.into());
    config.datagram_receive_buffer_size(Some(256 << 10)).datagram_send_buffer_size(16 << 10).send_window(2 << 20);
    // The relay and the client each have a timeout of their own, which QUIC's must not cut short.
    config.keep_alive_interval(Some(Duration::from_secs(5))).initial_rtt(Duration::from_millis(100));
    // Cubic takes every loss for congestion, and on a lossy link shrinks its window below a round trip of ticks.
    config.congestion_controller_factory(Arc::new(quinn::congestion::BbrConfig::default()));
    Arc::new(config)
}

pub(super) async fn write(stream: &mut SendStream, message: Bytes) -> Outcome {
    let length = Bytes::copy_from_slice(&(message.len() as u32).to_le_bytes());
    Ok(stream.write_all_chunks(&mut [length, message]).await?)
}

/// Ends the stream, and waits until the other end has it all.
pub(super) async fn finish(stream: &mut SendStream) -> Outcome {
    stream.finish()?;
    stream.stopped().await?;
    Ok(())
}

/// Hands over each message of at most `limit` bytes, from the stream or in a datagram, until the stream ends.
pub(super) async fn read(
    connection: &Connection,
    mut stream: RecvStream,
    limit: usize,
    deliver: impl Fn(Vec<u8>) -> Outcome,
) -> Outcome {
    let reliable = async {
        loop {
            let length = match stream.read_u32_le().await {
                Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => return Ok(()),
                length => length? as usize,
            };
            if length > limit {
                return Err(format!("a message has {length} bytes, and the most is {limit}").into());
            }
            let mut message = vec![0; length];
            stream.read_exact(&mut message).await?;
            deliver(message)?;
            tokio::task::consume_budget().await;
        }
    };
    let datagrams = async {
        // The stream may still hold messages when the connection ends, and reports the end after them.
        while let Ok(datagram) = connection.read_datagram().await {
            deliver(datagram.into())?;
            tokio::task::consume_budget().await;
        }
        std::future::pending().await
    };
    first(reliable, datagrams).await
}

/// Runs both until one is done.
pub(super) async fn first<T>(one: impl Future<Output = T>, other: impl Future<Output = T>) -> T {
    match select(pin!(one), pin!(other)).await {
        Either::Left((value, _)) | Either::Right((value, _)) => value,
    }
}
