//! The transports: QUIC through quinn, and WebSocket through tungstenite.

mod dial;
mod listen;
mod relay;
mod stream;
mod switchboard;
mod tls;

pub use dial::Quic;
pub use relay::Relay;
pub use tls::Certificate;

/// How a connection ended.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
