//! The guide's game over the network: `catch_online PLAYER BIND PEER`.
#![expect(dead_code, reason = "the guide's `cheer` is replaced below")]

include!("../../dacapo/examples/catch/game.rs");

use dacapo_net::{Confirmed, Error, Session, Setup, Status, UdpSocket};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [player, bind, peer] = &words[..] else { return Err("usage: catch PLAYER BIND PEER".into()) };
    let (player, peer): (usize, SocketAddr) = (player.parse()?, peer.parse()?);

    let game = App::new().plugin("catch", catch).build()?;
    let (mut world, rules, registry) = (game.new_world(), game.schedule(), game.registry());
    let setup = Setup::player(player, [peer]).with_last_tick(600);
    let mut session = Session::start(setup, UdpSocket::bind(bind)?, &mut world, rules.clone(), registry.clone())?;

    // An `EventReader` would cheer again each time that a tick is run again.
    let mut caught = Confirmed::<Caught>::new();
    let mut view = View::new().with(|world: &World| {
        for name in caught.read(world).filter_map(|event| world.get::<Name>(event.paddle)) {
            println!("{name} catches a star");
        }
    });

    // A real game reads its keys here.
    let keys = |world: &World| Steer(if world.tick() / 40 % 2 == player as u64 { 1 } else { -1 });

    let (mut status, mut last_frame) = (Status::Connecting, Instant::now());
    while status != Status::Finished {
        std::thread::sleep(Duration::from_millis(5));
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        let outcome = session.advance(&mut world, elapsed.as_secs_f32(), keys);
        if let Err(Error::Desync { .. }) = outcome {
            registry.save(&world, format!("desync{player}.sav"))?;
        }
        status = outcome?;
        session.notices().for_each(|notice| println!("{notice}"));
        view.run(&mut world)?;
    }
    println!("checksum {:016x}", registry.checksum(&mut world)?);
    Ok(())
}
