//! What a delta says, and what it does not.

use super::*;

const ORIGIN: Position = Position { x: 0.0, y: 0.0 };

/// What follows the frame's header and the five numbers that name a delta, without the hash.
fn body(delta: &[u8]) -> &[u8] {
    let number = |bytes: &[u8]| if bytes[0] < 0x80 { 1 } else { 1 + (1 << (bytes[0] - 0xcc)) };
    (0..5).fold(&delta[12..delta.len() - 8], |rest, _| &rest[number(rest)..])
}

/// Four empty lists.
const NOTHING: [u8; 4] = [0; 4];

#[test]
fn a_borrow_that_changes_nothing_sends_nothing() {
    let mut link = Link::new();
    link.server.spawn_batch((0..200).map(|_| (Position { x: f32::NAN, y: 1.0 }, Stunned)));
    link.sync();
    link.server.query::<(&mut Position, &mut Stunned)>().for_each(|(position, _)| position.y *= 1.0);
    assert_eq!(body(&link.delta()), NOTHING);
}

#[test]
fn nothing_is_said_about_an_entity_that_is_never_shown() {
    let mut link = Link::new();
    let parent = link.server.spawn(ORIGIN);
    let [elder, younger] = [(); 2].map(|()| link.server.spawn((ORIGIN, ChildOf(parent))));
    let shown = [parent, elder, younger];
    link.show(&shown);
    let spy = link.server.spawn((ORIGIN, ChildOf(parent), Chases(elder)));
    assert_eq!(body(&link.show(&shown)), NOTHING);
    link.server.get_mut::<Position>(spy).unwrap().x = 5.0;
    link.server.reorder::<ChildOf>(spy, 1).unwrap();
    assert_eq!(body(&link.show(&shown)), NOTHING);
    link.server.despawn(spy).unwrap();
    assert_eq!(body(&link.show(&shown)), NOTHING);
}

#[test]
fn a_reference_to_a_hidden_entity_names_nothing_until_that_enters() {
    let hunt = |bystanders: u32| {
        let mut link = Link::new();
        let hunter = link.server.spawn(());
        link.server.spawn_batch((0..bystanders).map(|_| ORIGIN));
        let prey = link.server.spawn(ORIGIN);
        link.server.insert(hunter, (Grudges([(prey, 7)].into()), ChildOf(prey))).unwrap();
        let delta = link.show(&[hunter]);
        (link, hunter, prey, delta)
    };
    let (mut link, hunter, prey, delta) = hunt(0);
    assert_eq!(body(&delta), body(&hunt(500).3), "the bytes depend on the hidden entity's id");
    let local = link.local(hunter);
    let grudge = |link: &Link| *link.client.get::<Grudges>(local).unwrap().0.keys().next().unwrap();
    assert_eq!((grudge(&link), link.client.get::<ChildOf>(local)), (Entity::PLACEHOLDER, None));

    link.show(&[hunter, prey]);
    assert_eq!((grudge(&link), link.client.get(local)), (link.local(prey), Some(&ChildOf(link.local(prey)))));

    link.show(&[hunter]);
    assert!(link.client.contains(local), "the child went with its parent");
    assert_eq!((grudge(&link), link.replica.local(prey)), (Entity::PLACEHOLDER, None));
}

#[test]
fn a_parent_and_its_child_can_change_places() {
    let mut link = Link::new();
    let [one, other] = [(); 2].map(|()| link.server.spawn(()));
    let root = link.server.spawn(());
    link.server.insert(other, ChildOf(one)).unwrap();
    link.sync();
    link.server.insert(other, ChildOf(root)).unwrap();
    link.server.insert(one, ChildOf(other)).unwrap();
    link.sync();
    let above: Vec<_> = link.client.relations::<ChildOf>().ancestors(link.local(one)).collect();
    assert_eq!(above, [link.local(other), link.local(root)]);
}

#[test]
fn a_lost_reordering_arrives_after_the_first_child_has_gone() {
    let mut link = Link::new();
    let parent = link.server.spawn(());
    let [a, b, c] = [(); 3].map(|()| link.server.spawn(ChildOf(parent)));
    link.sync();
    link.server.reorder::<ChildOf>(c, 1).unwrap();
    link.delta();
    link.server.despawn(a).unwrap();
    link.sync();
    assert!(link.client.relations::<ChildOf>().sources(link.local(parent)).eq([link.local(c), link.local(b)]));
}

#[test]
fn what_a_delta_repeats_fires_no_hook_again_and_keeps_the_clients_own_components() {
    #[derive(Component, Clone)]
    struct Sprite;

    let mut link = Link::new();
    link.client.on_add(|_: &Name, hook| hook.send(Spawned));
    link.client.on_add(|_: &Position, hook| {
        let entity = hook.entity();
        hook.commands().insert(entity, Sprite);
    });
    #[derive(Event, Clone)]
    struct Spawned;

    let ship = link.server.spawn((Name::new("ship"), ORIGIN));
    let deltas = [link.delta(), link.delta(), link.delta()];
    deltas.iter().for_each(|delta| link.deliver(delta));
    assert_eq!(link.client.events::<Spawned>().count(), 1);
    assert!(link.client.has::<Sprite>(link.local(ship)));
}

#[test]
fn an_entity_that_the_client_despawned_stays_away_until_it_enters_again() {
    let mut link = Link::new();
    let [ship, drone] = [(); 2].map(|()| link.server.spawn(ORIGIN));
    link.sync();
    link.client.despawn(link.local(ship)).unwrap();
    link.server.insert(ship, Health(1)).unwrap();
    link.server.insert(drone, ChildOf(ship)).unwrap();
    link.sync();
    assert_eq!(link.client.query::<&Position>().count(), 1);
    link.delta_of(&[drone]);
    link.sync();
    assert_eq!(link.client.get(link.local(ship)), Some(&Health(1)));
    assert_eq!(link.client.get(link.local(drone)), Some(&ChildOf(link.local(ship))));
}

#[test]
fn a_client_that_falls_silent_does_not_make_its_deltas_grow() {
    let mut link = Link::new();
    link.server.spawn(Health(1));
    link.sync();
    for _ in 0..20 {
        link.server.spawn_batch((0..1000).map(|_| ()));
        link.delta();
        link.server.clear();
        assert!(link.delta().len() < 15_000);
    }
    link.sync();
    assert_eq!(link.client.len(), 1);
}

#[test]
fn ticks_from_a_history_can_be_sent_late() {
    let (mut link, mut history) = (Link::new(), History::new(10));
    let ship = link.server.spawn(Health(0));
    let heal = Schedule::new().with(|mut ships: Query<&mut Health>| ships.for_each(|health| health.0 += 1));
    for _ in 0..9 {
        heal.run(&mut link.server, 0.1).unwrap();
        history.record(&mut link.server).unwrap();
    }
    for tick in [2, 7, 4] {
        let delta = link.sender.delta(&link.server, history.snapshot(tick).unwrap()).unwrap();
        link.deliver(&delta);
        assert_eq!((link.replica.tick(), link.client.get(link.local(ship))), (Some(tick), Some(&Health(tick as u32))));
    }
}

#[test]
fn one_entity_in_a_hundred_moving_takes_under_two_hundredths_of_a_save() {
    let mut link = Link::new();
    let entities = link.server.spawn_batch((0..100_000).map(|at| Position { x: at as f32, y: 0.0 }));
    link.sync();
    entities.iter().step_by(100).for_each(|&entity| link.server.get_mut::<Position>(entity).unwrap().y += 0.5);
    let (delta, save) = (link.sync(), registry().save_bytes(&link.server).unwrap().len());
    assert!(delta * 50 < save, "{delta} bytes against {save}");
    assert_eq!(link.client.query::<&Position>().iter().filter(|position| position.y == 0.5).count(), 1000);
}

#[test]
fn a_client_follows_its_server_through_a_load() {
    let mut link = Link::new();
    let ship = link.server.spawn((Health(1), Stunned));
    let save = registry().save_bytes(&link.server).unwrap();
    link.server.despawn(ship).unwrap();
    link.server.spawn(ORIGIN);
    link.sync();
    registry().load_bytes(&mut link.server, &save).unwrap();
    link.sync();
    assert_eq!((link.client.len(), link.client.get(link.local(ship))), (2, Some(&Health(1))));
}

#[test]
fn a_change_to_any_part_of_a_value_is_sent() {
    #[derive(Component, Clone, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
    enum Value {
        Unit,
        Other,
        Small(i8, bool, char),
        Wide { low: u64, high: f64 },
        Maybe(Option<u32>, Option<u32>),
        Long([u8; 20]),
        Huge(u128),
        Text(String),
    }
    use Value::*;
    let mut long = [0; 20];
    long[19] = 1;
    let pairs = [
        (Unit, Other),
        (Small(-1, true, 'a'), Small(-1, true, 'b')),
        (Wide { low: 0, high: 1.0 }, Wide { low: 1 << 40, high: 1.0 }),
        (Wide { low: 0, high: 1.0 }, Wide { low: 0, high: -1.0 }),
        (Maybe(Some(0), None), Maybe(None, Some(0))),
        (Long([0; 20]), Long(long)),
        (Huge(0), Huge(1 << 100)),
        (Text("a".into()), Text("b".into())),
    ];
    let mut registry = Registry::new();
    registry.component::<Value>("value");
    for (row, (before, after)) in (0..).step_by(3).zip(pairs) {
        let mut link = Link { sender: DeltaSender::new(&registry), ..Link::new() };
        let entity = link.server.spawn_batch(vec![before.clone(); 22])[row];
        for value in [before, after] {
            link.server.insert(entity, value.clone()).unwrap();
            let delta = link.delta();
            link.replica.apply(&registry, &mut link.client, &delta).unwrap();
            link.sender.acknowledge(link.replica.receipt());
            assert_eq!(link.client.get(link.local(entity)), Some(&value));
        }
    }
}
