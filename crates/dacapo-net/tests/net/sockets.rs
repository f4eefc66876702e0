//! Real sockets on loopback, and a socket that panics.

use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dacapo::prelude::*;
use dacapo_net::{Message, NonBlockingSocket, Session, Setup, Status, UdpSocket};

use crate::game::DELTA;

fn start<A>(setup: Setup<A>, socket: impl NonBlockingSocket<A> + 'static) -> (World, Session<u8>)
where
    A: Clone + Eq + std::hash::Hash + std::fmt::Debug + Send + Sync + 'static,
{
    let mut world = World::new();
    let session = Session::start(setup, socket, &mut world, Schedule::new(), Registry::new()).unwrap();
    (world, session)
}

#[test]
fn ipv4_and_dual_stack_sockets_hear_each_other_under_either_form_of_address() {
    for host in ["127.0.0.1", "[::ffff:127.0.0.1]"] {
        // An IPv6 socket that takes IPv4, as one on `[::]` does, but on loopback alone.
        let Ok(dual) = UdpSocket::bind("[::ffff:127.0.0.1]:0") else { return println!("skipped: no IPv6 here") };
        let sockets = [dual, UdpSocket::bind("127.0.0.1:0").unwrap()];
        let ports = sockets.each_ref().map(|socket| socket.local_addr().unwrap().port());
        let address = |player: usize| format!("{host}:{}", ports[player]).parse::<SocketAddr>().unwrap();
        let seat = |(me, socket)| start(Setup::player(me, [address(1 - me)]).with_last_tick(10), socket);
        let mut peers: Vec<_> = sockets.into_iter().enumerate().map(seat).collect();
        let mut play = || peers.iter_mut().map(|it| it.1.advance(&mut it.0, DELTA, |_| 0).unwrap()).collect::<Vec<_>>();
        while play() != [Status::Finished; 2] {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

#[test]
fn an_address_that_cannot_be_sent_to_is_reported_with_the_cause() {
    // The system refuses both, so nothing is sent.
    for address in ["[::1]:9", "127.0.0.1:0"] {
        let setup = Setup::player(0, [address.parse().unwrap()]);
        let (mut world, mut session) = start(setup, UdpSocket::bind("127.0.0.1:0").unwrap());
        let error = (0..60).find_map(|_| session.advance(&mut world, 0.1, |_| 0).err()).expect("an error in 6 s");
        let error = error.to_string();
        assert!(error.starts_with("cannot send to player 1: from 127.0.0.1:"), "{error}");
        assert!(error.contains(address) && error.contains("os error"), "{error}");
    }
}

/// Counts its sends, and panics in each.
struct Broken(Arc<AtomicU32>);

impl NonBlockingSocket<usize> for Broken {
    fn send_to(&mut self, _: &Message, _: &usize) {
        self.0.fetch_add(1, Relaxed);
        panic!("the channel is closed");
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        Vec::new()
    }
}

#[test]
fn a_socket_that_panics_does_so_once() {
    let endings: [fn(World, Session<u8>); 2] = [
        |mut world, mut session| drop(session.advance(&mut world, DELTA, |_| 0)),
        |mut world, session| drop(session.leave(&mut world)),
    ];
    for ending in endings {
        let sends = Arc::new(AtomicU32::new(0));
        let (world, session) = start(Setup::player(0, [1, 2]), Broken(sends.clone()));
        assert!(catch_unwind(AssertUnwindSafe(|| ending(world, session))).is_err());
        assert_eq!(sends.load(Relaxed), 1);
    }
}

#[test]
fn a_socket_that_panics_during_another_panic_does_not_abort() {
    let panic = catch_unwind(|| {
        let _peer = start(Setup::player(0, [1]), Broken(Arc::default()));
        panic!("the game's own");
    });
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"the game's own"));
}
