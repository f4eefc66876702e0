//! Files that are damaged, or were made to mislead.

use dacapo::__private::reseal;
use dacapo::data::{DataError, DataErrorKind, Replay};
use dacapo::prelude::*;

use crate::game::{self, Bag, Health, Hit, Keys};
use crate::says;

const SAVE: &[u8] = include_bytes!("fixtures/format-1.sav");
const REPLAY: &[u8] = include_bytes!("fixtures/format-1.replay");

/// The error of loading `bytes`, which must leave the world as it was.
#[track_caller]
fn refusal(bytes: &[u8]) -> DataError {
    let (registry, mut world) = (game::registry(), game::world(9, 2));
    let before = registry.save_bytes(&world).unwrap();
    let error = registry.load_bytes(&mut world, bytes).unwrap_err();
    assert_eq!(registry.save_bytes(&world).unwrap(), before);
    error
}

/// A save of `world` with the last `from` changed to `to`, and its hash mended.
#[track_caller]
fn forged(world: &World, from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut bytes = game::registry().save_bytes(world).unwrap();
    let at = bytes.windows(from.len()).rposition(|window| window == from).unwrap();
    bytes.splice(at..at + from.len(), to.iter().copied());
    reseal(&mut bytes);
    bytes
}

/// A list of numbers as a save holds it.
fn numbers(list: &[u32]) -> Vec<u8> {
    let header = [0xc6].into_iter().chain((4 * list.len() as u32).to_be_bytes());
    header.chain(list.iter().flat_map(|number| number.to_le_bytes())).collect()
}

fn five_entities() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let spawned = world.spawn_batch((0..5).map(Health));
    (world, spawned)
}

#[test]
fn a_save_that_is_cut_short_or_has_a_flipped_byte_is_refused() {
    let (registry, mut world) = (game::registry(), World::new());
    for at in 0..SAVE.len() {
        let mut flipped = SAVE.to_vec();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&SAVE[..at], &flipped] {
            assert_eq!(registry.load_bytes(&mut world, bytes).unwrap_err().kind(), DataErrorKind::Damaged);
        }
    }
    assert!(world.is_empty());
    says(refusal(&SAVE[..100]), &["cut short", "100 bytes"]);
}

#[test]
fn a_file_that_was_handled_as_text_is_refused() {
    for file in [SAVE, REPLAY] {
        let crlf: Vec<_> = file.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        let recoded = String::from_utf8_lossy(file).into_owned().into_bytes();
        for bytes in [crlf, recoded, [b"\xef\xbb\xbf", file].concat(), [file, b"\n"].concat()] {
            assert_eq!(refusal(&bytes).kind(), DataErrorKind::Damaged);
            assert_eq!(Replay::from_bytes::<Keys>(&bytes).unwrap_err().kind(), DataErrorKind::Damaged);
        }
    }
}

#[test]
fn a_file_of_another_kind_or_a_later_format_says_so() {
    says(refusal(REPLAY), &["a dacapo replay, not a save"]);
    says(refusal(b"\n{ \"version\": 1 }"), &["perhaps a scene"]);
    says(Replay::from_bytes::<Keys>(SAVE).unwrap_err(), &["a dacapo save, not a replay"]);
    let error = refusal(&forged(&World::new(), b"dacapoS\x01", b"dacapoS\x02"));
    assert_eq!(error.kind(), DataErrorKind::Version);
    says(error, &["format 2", "reads format 1"]);
}

#[test]
fn a_save_that_lists_an_id_twice_or_an_unknown_one_is_refused() {
    let (world, rows) = (five_entities().0, numbers(&[0, 1, 2, 3, 4]));
    let rows = [&rows[..], b"\x01\xa6health"].concat();
    let with = |list: &[u32]| forged(&world, &rows, &[&numbers(list)[..], b"\x01\xa6health"].concat());
    says(refusal(&with(&[0, 1, 2, 3, 1])), &["entity 1v1 twice"]);
    says(refusal(&with(&[0, 1, 2, 3, 5])), &["index 5, which it does not have"]);
    says(refusal(&with(&[0, 1, 2, 3, 4, 4])), &["damaged"]);
}

#[test]
fn a_free_list_that_would_give_out_an_id_twice_is_refused() {
    let (mut world, spawned) = five_entities();
    [3, 1].into_iter().for_each(|at| world.despawn(spawned[at]).unwrap());
    for free in [[3, 0], [3, 3], [3, 77]] {
        says(refusal(&forged(&world, &numbers(&[3, 1]), &numbers(&free))), &["as free"]);
    }
    says(refusal(&forged(&world, &numbers(&[1, 2, 1, 2, 1]), &numbers(&[1, 0, 1, 2, 1]))), &["generation is zero"]);
}

#[test]
fn a_save_that_claims_a_billion_of_anything_is_refused() {
    let (world, generations) = (five_entities().0, numbers(&[1; 5]));
    let claim = [&[0xc6][..], &4_000_000_000_u32.to_be_bytes(), &generations[5..]].concat();
    says(refusal(&forged(&world, &generations, &claim)), &["cut short"]);
    says(
        refusal(&forged(&world, b"\x01\xa6health", b"\xce\x3b\x9a\xca\x00\xa6health")),
        &["claims 1000000000 columns"],
    );
}

#[test]
fn a_relation_to_itself_its_descendant_or_no_one_is_refused() {
    let (mut world, spawned) = five_entities();
    world.insert(spawned[1], ChildOf(spawned[4])).unwrap();
    world.insert(spawned[2], ChildOf(spawned[1])).unwrap();
    says(refusal(&forged(&world, b"4v1", b"1v1")), &["its own ancestor"]);
    says(refusal(&forged(&world, b"4v1", b"2v1")), &["its own ancestor"]);
    says(refusal(&forged(&world, b"4v1", b"4v2")), &["entity 1v1 points at 4v2, which is not alive"]);
    says(refusal(&forged(&world, &numbers(&[2, 1]), &numbers(&[2, 2]))), &["to entity 2v1 twice"]);
}

#[test]
fn a_value_nested_without_end_is_refused_without_using_up_the_stack() {
    let mut world = World::new();
    world.spawn(Bag::default());
    let value = b"\x83\xa5items\x80\xa4seen\x80\xa4plan";
    let run = |plan: &[u8]| [&[0xc6][..], &((value.len() + plan.len()) as u32).to_be_bytes(), value, plan].concat();
    let error = refusal(&forged(&world, &run(b"\xa4Wait"), &run(&b"\x81\xa4Then\x92".repeat(200_000))));
    assert_eq!(error.kind(), DataErrorKind::Limit);
}

#[test]
fn whatever_a_forged_save_holds_the_world_can_go_on() {
    let (registry, schedule, mut random) = (game::registry(), game::schedule(), fastrand::Rng::with_seed(5));
    let (mut world, mut accepted) = (World::new(), 0);
    for _ in 0..600 {
        let mut bytes = SAVE.to_vec();
        bytes[random.usize(12..SAVE.len() - 8)] = random.choice([0, 1, 2, 7, 0xff]).unwrap();
        reseal(&mut bytes);
        if registry.load_bytes(&mut world, &bytes).is_ok() {
            accepted += 1;
            game::tick(&schedule, &mut world);
            world.clear();
        }
    }
    assert!((100..500).contains(&accepted), "{accepted}");
}

#[test]
fn ticks_near_their_limit_miss_and_invent_nothing_and_then_end() {
    let time = |tick: &[u8]| {
        let value = [b"\x83\xa4tick", tick, b"\xa5delta\xca\0\0\0\0\xa7elapsed\xcb\0\0\0\0\0\0\0\0"].concat();
        [&[0xc6][..], &(value.len() as u32).to_be_bytes(), &value].concat()
    };
    let ((mut world, spawned), first) = (five_entities(), u64::MAX - 5);
    let late = forged(&world, &time(&[0]), &time(&[&[0xcf][..], &first.to_be_bytes()].concat()));
    game::registry().load_bytes(&mut world, &late).unwrap();

    let victim = spawned[2];
    let strike = move |mut all: Query<&mut Health>, mut hits: EventWriter<Hit>| {
        all.get_mut(victim).unwrap().0 += 1;
        hits.send(Hit { victim, damage: 1 });
    };
    let watch = move |changed: Query<Entity, Changed<Health>>, mut hits: EventReader<Hit>, time: Res<Time>| {
        assert_eq!((changed.count(), hits.read().count()), (if time.tick() == first + 1 { 5 } else { 1 }, 1));
    };
    let (schedule, mut history) = (Schedule::new().with(strike).with(watch), History::new(10));
    for _ in 0..5 {
        schedule.run(&mut world, 0.1).and_then(|()| history.record(&mut world)).unwrap();
    }
    history.rerun(&mut world, &schedule, first + 2).unwrap();
    says(schedule.run(&mut world, 0.1).unwrap_err(), &["tick number is at its limit"]);
    assert_eq!((world.tick(), world.get(victim)), (u64::MAX, Some(&Health(7))));
}
