//! A client: a socket and a clock around a [`Bot`].
#![forbid(unsafe_code)]

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use renet::RenetClient;
use renet_netcode::{ClientAuthentication, NETCODE_USER_DATA_BYTES, NetcodeClientTransport};
use server::bot::Bot;
use server::protocol::{DEFAULT_ADDRESS, Notice, PROTOCOL_ID, RELIABLE, TICK, connection};

const USAGE: &str = "usage: bot [--connect ADDRESS:PORT] [--match NUMBER] [--gems COUNT] [--send MESSAGE]...";

fn main() -> ExitCode {
    let Err(error) = play() else { return ExitCode::SUCCESS };
    eprintln!("bot: {error}");
    ExitCode::FAILURE
}

fn play() -> Result<(), Box<dyn Error>> {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let address: SocketAddr = args.opt_value_from_str("--connect")?.unwrap_or(DEFAULT_ADDRESS.parse()?);
    let number: u8 = args.opt_value_from_str("--match")?.unwrap_or(0);
    let wanted: u32 = args.opt_value_from_str("--gems")?.unwrap_or(5);
    let messages: Vec<String> = args.values_from_str("--send")?;
    if !args.finish().is_empty() {
        return Err(USAGE.into());
    }

    let (mut transport, mut client) = (connect(address, number)?, RenetClient::new(connection(1 << 20)));
    messages.into_iter().for_each(|message| client.send_message(RELIABLE, message));
    let (mut bot, mut gems, mut last) = (Bot::default(), 0, Instant::now());
    while gems < wanted {
        std::thread::sleep(TICK.saturating_sub(last.elapsed()));
        let elapsed = last.elapsed();
        last += elapsed;
        client.update(elapsed);
        transport.update(elapsed, &mut client).map_err(|error| format!("no connection to {address}: {error}"))?;
        if !client.is_connected() {
            continue;
        }
        for notice in bot.receive(&mut client)? {
            match notice {
                Notice::Seated(seat) => println!("in seat {seat} of match {number}"),
                Notice::Refused(why) => println!("refused: {}", why.escape_debug()),
                Notice::TurnedAway(why) => {
                    transport.disconnect();
                    return Err(why.escape_debug().to_string().into());
                }
            }
        }
        if let Some((_, now)) = bot.standing().filter(|&(_, now)| now != gems) {
            gems = now;
            println!("{}gems: {gems}", bot.picture());
        }
        bot.play(&mut client);
        transport.send_packets(&mut client)?;
    }
    transport.disconnect();
    Ok(())
}

fn connect(server_addr: SocketAddr, number: u8) -> Result<NetcodeClientTransport, Box<dyn Error>> {
    let local = match server_addr.ip() {
        loopback if loopback.is_loopback() => loopback,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let mut data = [0; NETCODE_USER_DATA_BYTES];
    data[0] = number;
    let (client_id, user_data) = (fastrand::u64(..), Some(data));
    let authentication = ClientAuthentication::Unsecure { protocol_id: PROTOCOL_ID, client_id, server_addr, user_data };
    Ok(NetcodeClientTransport::new(SystemTime::UNIX_EPOCH.elapsed()?, authentication, UdpSocket::bind((local, 0))?)?)
}
