//! Deltas and requests that are refused, and change nothing.

use dacapo::__private::reseal;
use dacapo::data::{DataError, DataErrorKind, Value};

use super::*;

fn contents(link: &Link) -> (Vec<Value>, u64, Option<Entity>) {
    let (world, registry) = (&link.client, registry());
    let entities = world.entities().map(|entity| registry.get_entity(world, entity).unwrap());
    (entities.collect(), link.replica.receipt(), world.get_resource::<Leader>().map(|leader| leader.0))
}

/// `None` if the delta was taken.
fn attempt(link: &mut Link, delta: &[u8]) -> Option<DataError> {
    let (before, mut twin) = (contents(link), link.client.fork().unwrap());
    let error = link.replica.apply(&registry(), &mut link.client, delta).err()?;
    assert_eq!(contents(link), before, "after: {error}");
    assert_eq!(link.client.fork().unwrap().spawn(()), twin.spawn(()), "an id was used up");
    Some(error)
}

#[track_caller]
fn refused(link: &mut Link, delta: &[u8], kind: DataErrorKind, reason: &str) {
    let error = attempt(link, delta).expect("the delta was applied");
    assert!(error.kind() == kind && error.to_string().contains(reason), "{:?}: {error}", error.kind());
}

/// A client, and a delta for it that has a bit of everything.
fn eventful() -> (Link, Vec<u8>) {
    let mut link = Link::new();
    let [a, b, c, d] = [0, 1, 2, 3].map(|health| link.server.spawn((Health(health), Stunned)));
    link.server.insert(b, ChildOf(a)).unwrap();
    link.sync();
    link.server.despawn(d).unwrap();
    link.server.remove::<Stunned>(a).unwrap();
    link.server.insert(c, (ChildOf(a), Disabled(Health(9)))).unwrap();
    let e = link.server.spawn((Name::new("e"), ChildOf(c), Grudges([(a, 1), (d, 2)].into())));
    link.server.insert_resource(Leader(e));
    let delta = link.delta();
    (link, delta)
}

#[test]
fn a_delta_that_is_cut_short_or_has_a_flipped_bit_is_refused() {
    let (mut link, delta) = eventful();
    for at in 0..delta.len() {
        refused(&mut link, &delta[..at], DataErrorKind::Damaged, "cut short");
        let mut flipped = delta.clone();
        flipped[at] ^= 1 << (at % 8);
        refused(&mut link, &flipped, DataErrorKind::Damaged, "delta");
    }
    link.deliver(&delta);
}

#[test]
fn an_altered_delta_with_a_mended_hash_is_applied_or_changes_nothing() {
    let mut kinds = std::collections::HashSet::new();
    for (at, change) in (12..eventful().1.len() - 8).flat_map(|at| [(at, 1), (at, 2), (at, 0x80)]) {
        let (mut link, mut delta) = eventful();
        delta[at] ^= change;
        reseal(&mut delta);
        kinds.insert(attempt(&mut link, &delta).map(|error| error.kind()));
    }
    use DataErrorKind::{Cycle, Damaged, Invalid, UnknownType, Version, WrongBase};
    for kind in [Cycle, Damaged, Invalid, UnknownType, Version, WrongBase] {
        assert!(kinds.contains(&Some(kind)), "no change gave {kind:?}");
    }
}

#[test]
fn a_delta_against_a_tick_that_the_receiver_does_not_hold_is_refused() {
    let mut link = Link::new();
    let first = link.delta();
    Schedule::new().run(&mut link.server, 0.1).unwrap();
    link.sync();
    let later = link.delta();
    link.replica = Replica::new();
    refused(&mut link, &later, DataErrorKind::WrongBase, "against tick 1, and this replica holds nothing");
    link.deliver(&first);
    refused(&mut link, &later, DataErrorKind::WrongBase, "holds an earlier delta, of tick 0");
}

#[test]
fn a_replica_serves_another_sender_only_once_it_is_cleared() {
    let (mut link, delta) = eventful();
    link.deliver(&delta);
    let stale = link.replica.receipt();
    link.sender = DeltaSender::new(&registry());
    let deltas = [link.delta(), link.delta()];
    refused(&mut link, &deltas[0], DataErrorKind::WrongBase, "another sender");
    link.replica.clear(&mut link.client);
    assert_eq!((link.client.len(), link.client.get_resource::<Leader>().is_some()), (1, false));
    [stale, 0, u64::MAX].into_iter().for_each(|receipt| link.sender.acknowledge(receipt));
    link.sync();
    assert_eq!(link.client.len(), 5);
}

#[test]
fn a_world_that_was_restored_no_longer_has_the_replicas_entities() {
    let (mut link, delta) = eventful();
    let snapshot = link.client.snapshot().unwrap();
    link.client.restore(&snapshot).unwrap();
    refused(&mut link, &delta, DataErrorKind::WrongBase, "restored");
}

#[test]
fn deltas_past_the_limits_are_refused() {
    let mut link = Link::new();
    link.replica = Replica::with_limits(200, 5);
    link.server.spawn_batch([(); 5]);
    link.sync();
    let extra = link.server.spawn(());
    let delta = link.delta();
    refused(&mut link, &delta, DataErrorKind::Limit, "limit of 5 entities");
    link.server.insert(extra, Name::new("x".repeat(200))).unwrap();
    let delta = link.delta();
    refused(&mut link, &delta, DataErrorKind::Limit, "limit of 200 bytes");
}

#[test]
fn a_sender_names_what_it_cannot_send() {
    #[derive(Component, Clone)]
    struct Forgotten;

    let error = DeltaSender::only(&registry(), &["positon"]).unwrap_err();
    assert!(error.to_string().contains("did you mean `position`?"), "{error}");
    let mut link = Link::new();
    let foreign = link.client.snapshot().unwrap();
    assert!(link.sender.delta(&link.server, &foreign).unwrap_err().to_string().contains("another world"));
    link.server.spawn(Forgotten);
    let now = link.server.snapshot().unwrap();
    assert!(link.sender.delta(&link.server, &now).unwrap_err().to_string().contains("component Forgotten"));
}
