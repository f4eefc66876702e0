//! When a `Cached` value is built again, and when it is not.

use dacapo::prelude::*;
use dacapo::{Cache, Cached, ErrorKind, Threading, Via};

#[derive(Component, Clone)]
struct Gold(u32);

#[derive(Component, Clone)]
struct Banker(u32);

#[derive(Component, Clone)]
struct Mood(u32);

#[derive(Resource, Clone)]
struct Rate(u32);

#[derive(Resource, Clone, Default)]
struct Seen(Vec<u32>);

/// It counts its builds, which a real cache must not.
#[derive(Default)]
struct Wealth {
    total: u32,
    builds: u32,
}

impl Cache for Wealth {
    type Source = (Query<'static, &'static Gold, With<Banker>>, Res<'static, Rate>);

    fn rebuild(&mut self, (bankers, rate): (Query<&'static Gold, With<Banker>>, Res<Rate>)) {
        self.total = 0;
        for gold in &bankers {
            self.total += gold.0.checked_mul(rate.0).expect("too rich");
        }
        self.builds += 1;
    }
}

fn bank() -> (World, Entity) {
    let mut world = World::new();
    world.insert_resource(Rate(1));
    world.spawn((Gold(10), Banker(0), Mood(0)));
    let banker = world.spawn((Gold(5), Banker(0), Mood(0)));
    (world, banker)
}

fn look(world: &mut World) -> (u32, u32) {
    world.run(|wealth: Cached<Wealth>| Result::<_>::Ok((wealth.total, wealth.builds))).unwrap()
}

#[test]
fn a_cache_is_kept_through_changes_to_what_it_does_not_read() {
    let (mut world, banker) = bank();
    let peasant = world.spawn(Gold(1));
    assert_eq!(look(&mut world), (15, 1));
    world.get_mut::<Mood>(banker).unwrap().0 += 1;
    world.get_mut::<Banker>(banker).unwrap().0 += 1;
    world.disable::<Mood>(banker).unwrap();
    world.get_mut::<Gold>(peasant).unwrap().0 += 1;
    world.spawn((Gold(3), Mood(0)));
    world.snapshot().unwrap();
    Schedule::new().run(&mut world, 0.1).unwrap();
    assert_eq!(look(&mut world), (15, 1));
}

#[test]
fn a_cache_follows_each_change_to_its_source() {
    let (mut world, banker) = bank();
    let start = world.snapshot().unwrap();
    assert_eq!(look(&mut world), (15, 1));
    world.get_mut::<Gold>(banker).unwrap().0 = 6;
    assert_eq!(look(&mut world), (16, 2));
    world.resource_mut::<Rate>().0 = 2;
    assert_eq!(look(&mut world), (32, 3));
    world.disable::<Banker>(banker).unwrap();
    assert_eq!(look(&mut world), (20, 4));
    let other = world.spawn((Gold(1), Banker(0)));
    assert_eq!(look(&mut world), (22, 5));
    world.despawn(other).unwrap();
    assert_eq!(look(&mut world), (20, 6));
    world.restore(&start).unwrap();
    assert_eq!(look(&mut world), (15, 1));
}

#[test]
fn overlapping_systems_see_what_they_would_one_by_one() {
    fn earn(mut purses: Query<&mut Gold>, wealth: Cached<Wealth>) {
        purses.for_each(|gold| gold.0 += wealth.total);
    }
    fn note(wealth: Cached<Wealth>, mut seen: ResMut<Seen>) {
        seen.0.extend([wealth.total, wealth.builds]);
    }
    let (mut world, _) = bank();
    world.insert_resource(Seen::default());
    let rules = Schedule::new()
        .with(note.named("before"))
        .with(earn)
        .with(note.named("after"))
        .with_threading(Threading::Always);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| (0..2).for_each(|_| rules.run(&mut world, 0.1).unwrap()));
    assert_eq!(world.resource::<Seen>().0, [15, 1, 45, 2, 45, 2, 135, 3]);
}

#[test]
fn a_build_that_fails_leaves_nothing_behind() {
    let (mut world, _) = bank();
    look(&mut world);
    world.insert_resource(Rate(u32::MAX));
    for _ in 0..2 {
        assert_eq!(world.run(|_: Cached<Wealth>| {}).unwrap_err().kind(), ErrorKind::Panic);
    }
    world.remove_resource::<Rate>();
    assert!(world.run(|_: Cached<Wealth>| {}).unwrap_err().to_string().contains("Rate"));
    world.insert_resource(Rate(3));
    assert_eq!(look(&mut world), (45, 1));
}

#[test]
fn only_a_view_may_cache_cosmetic_entities() {
    #[derive(Default)]
    struct Sparks(usize);

    impl Cache for Sparks {
        type Source = Query<'static, Entity, With<Cosmetic>>;

        fn rebuild(&mut self, sparks: Query<Entity, With<Cosmetic>>) {
            self.0 = sparks.count();
        }
    }

    let (mut world, _) = bank();
    assert_eq!(world.run(|_: Cached<Sparks>| {}).unwrap_err().kind(), ErrorKind::NotAllowed);
    let mut counts = Vec::new();
    let mut view = View::new().with(|sparks: Cached<Sparks>, mut commands: ViewCommands| {
        counts.push(sparks.0);
        commands.spawn(Mood(0));
    });
    (0..3).for_each(|_| view.run(&mut world).unwrap());
    drop(view);
    assert_eq!(counts, [0, 1, 2]);
}

#[test]
fn a_cache_follows_changes_at_the_other_end_of_a_relation() {
    #[derive(Default)]
    struct Inheritance(u32);

    impl Cache for Inheritance {
        type Source = Query<'static, Via<ChildOf, &'static Gold>, With<Name>>;

        fn rebuild(&mut self, heirs: Query<Via<ChildOf, &'static Gold>, With<Name>>) {
            self.0 = heirs.iter().map(|gold| gold.0).sum();
        }
    }

    let look = |world: &mut World| world.run(|sum: Cached<Inheritance>| Result::<_>::Ok(sum.0)).unwrap();
    let (mut world, banker) = bank();
    let (heir, peasant) = (world.spawn((Name::new("heir"), ChildOf(banker))), world.spawn(Gold(1)));
    assert_eq!(look(&mut world), 5);
    world.get_mut::<Gold>(banker).unwrap().0 = 7;
    assert_eq!(look(&mut world), 7);
    world.insert(heir, ChildOf(peasant)).unwrap();
    assert_eq!(look(&mut world), 1);
}
