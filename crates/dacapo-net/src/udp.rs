//! The default socket.

use std::io::{self, ErrorKind};
use std::net::{self, SocketAddr, ToSocketAddrs};

use ggrs::{Message, NonBlockingSocket};

use crate::wire::{self, MAX_DATAGRAM};

/// The most datagrams read in one call, so that a flood cannot hold the game up. The rest wait their turn.
const MAX_READS: usize = 256;

/// A UDP socket on the address that you give. (ggrs's own listens on every interface.)
///
/// It drops datagrams that are not whole messages or are over 32 KiB.
#[derive(Debug)]
pub struct UdpSocket {
    socket: net::UdpSocket,
    buffer: Vec<u8>,
}

impl UdpSocket {
    /// Listens on `address`, such as `"192.168.1.5:7000"`. Port 0 picks a free port.
    ///
    /// # Errors
    /// If the address is in use, or is not one of this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = net::UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        // One byte more than the limit, to tell a datagram that fits from one that was cut to fit.
        Ok(Self { socket, buffer: vec![0; MAX_DATAGRAM + 1] })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl NonBlockingSocket<SocketAddr> for UdpSocket {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        // A datagram that could not be sent is a lost one: it is sent again, or the peer times out.
        let _ = self.socket.send_to(&wire::encode(message), address);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        for _ in 0..MAX_READS {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((len, from)) => messages.extend(wire::decode(&self.buffer[..len]).map(|message| (from, message))),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an oversized datagram, or an earlier one that was refused, as an error.
                Err(_) => {}
            }
        }
        messages
    }
}
