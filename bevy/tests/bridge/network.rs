//! Two apps that play one game, and guess each other's input wrong.

use dacapo::Button;
use dacapo_bevy::Status;
use dacapo_net::{Session, UdpSocket};
use dacapo_online::{Client, RelayConfig, Simulation};

use crate::game::*;

const SHOTS: u32 = 6;

/// Plays until both have fired and finished, and checks what each was shown. In turn, each app runs `burst` frames,
/// and then `between` runs.
fn play(stages: &mut [Stage; 2], burst: u32, mut between: impl FnMut()) {
    let mut fired = [0; 2];
    for round in 0.. {
        assert!(round < 5000, "{:?}", stages.each_mut().map(|stage| format!("{:?}", stage.game())));
        let is_on = stages.iter_mut().all(|stage| stage.world().tick() > 0);
        for (stage, fired) in stages.iter_mut().zip(&mut fired) {
            if is_on && round % 3 == 0 && *fired < SHOTS && stage.game().status() == Status::Playing {
                *fired += 1;
                stage.press(0);
            }
            (0..burst).for_each(|_| _ = stage.frame(1.0));
        }
        between();
        if stages.iter_mut().all(|stage| stage.game().status() == Status::Finished) {
            break;
        }
    }
    for stage in stages {
        // The corrections fade.
        stage.frame(16.0);
        let world = stage.world();
        let shots = world.query_ref::<(dacapo::Entity, &Colour, &Place), ()>();
        let mut expected = Vec::from_iter(shots.iter().map(|(shot, colour, place)| (shot, Some(colour.0), place.0)));
        expected.sort_by_key(|shot| shot.0);
        let counts = world.resource::<Shots>().0;
        assert!(counts.iter().all(|&count| count >= SHOTS / 2), "{counts:?}");
        assert_eq!(stage.scene(), expected);

        let Heard(predicted, confirmed) = stage.heard();
        for (player, count) in counts.into_iter().enumerate() {
            let numbers = confirmed.iter().filter(|it| it.0 == player).map(|it| it.1);
            assert!(numbers.eq(1..=count), "{confirmed:?}");
        }
        assert!(confirmed.iter().any(|event| predicted.contains(event)), "{predicted:?}");
    }
}

#[test]
fn a_session_shows_both_peers_the_same_game_and_confirms_each_event_once() {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let (addresses, mut players) = (sockets.each_ref().map(|socket| socket.local_addr().unwrap()), 0..);
    let mut stages = sockets.map(|socket| {
        let (me, mut world) = (players.next().unwrap(), new_world());
        let setup = dacapo_net::Setup::player(me, [addresses[1 - me]]).with_delta(DELTA).with_input_delay(0);
        let session = Session::<Button>::start(setup.with_last_tick(120), socket, &mut world, rules(), registry());
        Stage::new(world, session.unwrap())
    });
    // Each runs several ticks before it hears of the other's.
    play(&mut stages, 3, std::thread::yield_now);
    assert!(stages.iter().any(|stage| stage.0.world().non_send::<Session<Button>>().rerun_ticks() > 0));
}

#[test]
fn a_relays_client_does_too() {
    let relay = Simulation::new(RelayConfig::new(), 0);
    let mut stages = [(); 2].map(|()| {
        let setup = dacapo_online::Setup::player("range").with_delta(DELTA).with_input_repeat(0).with_last_tick(120);
        let (link, mut world) = (relay.link(0.1, 0.0, 0.0), new_world());
        let client = Client::<Button>::join(setup, link, &mut world, rules(), registry());
        Stage::new(world, client.unwrap())
    });
    play(&mut stages, 1, || relay.advance(DELTA));
    assert!(stages.iter().any(|stage| stage.0.world().non_send::<Client<Button>>().rerun_ticks() > 0));
}
