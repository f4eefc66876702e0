//! The default socket.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::net::{self, IpAddr, SocketAddr, ToSocketAddrs};

use ggrs::{Message, NonBlockingSocket};

use crate::wire::{self, MAX_DATAGRAM};

/// The most datagrams read in one call, so that a flood cannot hold the game up. The rest wait their turn.
const MAX_READS: usize = 256;

/// A UDP socket on the address that you give. (ggrs's own listens on every interface.)
///
/// It drops datagrams that are not whole messages or are over 32 KiB.
///
/// On `[::]` it reaches IPv4 peers too, where the system makes such sockets dual-stack. An IPv4 sender is reported
/// as `1.2.3.4`, unless it has been sent to as `::ffff:1.2.3.4`.
#[derive(Debug)]
pub struct UdpSocket {
    socket: net::UdpSocket,
    local: SocketAddr,
    buffer: Vec<u8>,
    /// The IPv4 addresses that the caller writes in their IPv6 form.
    mapped: HashSet<SocketAddr>,
    /// Why the last send to an address failed.
    failures: HashMap<SocketAddr, String>,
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
        let buffer = vec![0; MAX_DATAGRAM + 1];
        Ok(Self { local: socket.local_addr()?, socket, buffer, mapped: HashSet::new(), failures: HashMap::new() })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) fn failure(&self, address: &SocketAddr) -> Option<&str> {
        self.failures.get(address).map(String::as_str)
    }
}

/// Writes an IPv4 address in its IPv6 form or in its own. Any other stays as it is.
fn in_form(address: SocketAddr, ipv6: bool) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(ip) if ipv6 => (ip.to_ipv6_mapped(), address.port()).into(),
        IpAddr::V4(ip) => (ip, address.port()).into(),
        IpAddr::V6(_) => address,
    }
}

impl NonBlockingSocket<SocketAddr> for UdpSocket {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        let plain = in_form(*address, false);
        if plain != *address {
            self.mapped.insert(plain);
        }
        // A datagram that could not be sent is a lost one. A session gives up only if the failures go on.
        match self.socket.send_to(&wire::encode(message), in_form(plain, self.local.is_ipv6())) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => {
                self.failures.insert(*address, format!("from {} to {address}: {error}", self.local));
            }
            _ => _ = self.failures.remove(address),
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        for _ in 0..MAX_READS {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((len, from)) => {
                    let from = in_form(from, self.mapped.contains(&in_form(from, false)));
                    messages.extend(wire::decode(&self.buffer[..len]).map(|message| (from, message)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an oversized datagram, or an earlier one that was refused, as an error.
                Err(_) => {}
            }
        }
        messages
    }
}
