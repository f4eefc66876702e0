//! The server: a socket and a clock around a [`Host`].
#![forbid(unsafe_code)]

use std::error::Error;
use std::net::{SocketAddr, UdpSocket};
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use renet::{RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use server::host::{Host, SEATS};
use server::protocol::{CLIENT_BYTES, DEFAULT_ADDRESS, PROTOCOL_ID, TICK, connection};

const USAGE: &str = "usage: server [--listen ADDRESS:PORT] [--matches 1..=64]";

fn main() -> ExitCode {
    let Err(error) = serve() else { return ExitCode::SUCCESS };
    eprintln!("server: {error}");
    ExitCode::FAILURE
}

fn serve() -> Result<(), Box<dyn Error>> {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let address: SocketAddr = args.opt_value_from_str("--listen")?.unwrap_or(DEFAULT_ADDRESS.parse()?);
    let matches: usize = args.opt_value_from_str("--matches")?.unwrap_or(4);
    if !args.finish().is_empty() || !(1..=64).contains(&matches) {
        return Err(USAGE.into());
    }

    let socket = UdpSocket::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let address = socket.local_addr()?;
    let config = ServerConfig {
        current_time: SystemTime::UNIX_EPOCH.elapsed()?,
        max_clients: matches * SEATS,
        protocol_id: PROTOCOL_ID,
        public_addresses: vec![address],
        authentication: ServerAuthentication::Unsecure,
    };
    let mut transport = NetcodeServerTransport::new(config, socket)?;
    let mut server = RenetServer::new(connection(CLIENT_BYTES));
    let mut host = Host::new((0..matches).map(|_| fastrand::u64(..)));
    println!("listening on {address}");

    let mut last = Instant::now();
    loop {
        std::thread::sleep(TICK.saturating_sub(last.elapsed()));
        let elapsed = last.elapsed();
        last += elapsed;
        server.update(elapsed);
        if let Err(error) = transport.update(elapsed, &mut server) {
            eprintln!("the socket failed: {error}");
        }
        while let Some(event) = server.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => {
                    if let Some([number, ..]) = transport.user_data(client_id) {
                        println!("client {client_id} asks for match {number}");
                        host.join(&mut server, client_id, number.into());
                    }
                }
                ServerEvent::ClientDisconnected { client_id, reason } => {
                    println!("client {client_id} has gone: {reason}");
                    host.leave(client_id);
                }
            }
        }
        host.tick(&mut server).iter().for_each(|(number, error)| eprintln!("match {number} starts again: {error}"));
        transport.send_packets(&mut server);
    }
}
