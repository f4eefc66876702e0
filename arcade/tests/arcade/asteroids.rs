use arcade::common::{Motion, Rng, Transform};
use arcade::draw::Shape;
use arcade::games::asteroids::components::*;
use arcade::games::asteroids::{Asteroids, make};
use arcade::{Game, Key, Keyboard, Session, Setup, TICK};
use dacapo::data::DeterminismCheck;
use dacapo::prelude::*;
use glam::{Vec2, vec2};

const MIDDLE: Vec2 = vec2(400.0, 300.0);

/// A game with an unshielded ship in the middle, no saucer due, and one still rock in a corner, which keeps
/// the next wave away.
struct Play {
    session: Session,
    ship: Entity,
    last_rock: Entity,
}

impl Play {
    fn new() -> Self {
        let mut session = Session::of::<Asteroids>(Setup { seed: 1, count: 1 }).unwrap();
        let world = &mut session.world;
        let ship = world.named("ship").unwrap();
        let last_rock = world.entities().find(|&entity| world.has::<Rock>(entity)).unwrap();
        world.remove::<Shield>(ship).unwrap();
        world.insert(last_rock, (Transform::at(vec2(50.0, 50.0)), Motion::default())).unwrap();
        world.insert_resource(NextSaucer(u32::MAX));
        Self { session, ship, last_rock }
    }

    fn make(&mut self, maker: impl Fn(&mut Commands) -> Entity) -> Entity {
        let mut made = Entity::PLACEHOLDER;
        self.session.world.run(|mut commands: Commands| made = maker(&mut commands)).unwrap();
        made
    }

    fn still_rock(&mut self, size: RockSize, at: Vec2) -> Entity {
        let rock = self.make(|commands| make::rock(commands, size, at, 0.0, &mut Rng::new(1)));
        self.session.world.insert(rock, Motion::default()).unwrap();
        rock
    }

    /// Puts a missile on an entity, and plays the tick in which it hits.
    fn shoot(&mut self, target: Entity) {
        let at = self.place(target);
        self.make(|commands| make::missile(commands, at, Vec2::ZERO));
        self.wait(1);
    }

    fn hold(&mut self, keys: &[Key], ticks: u32) {
        (0..ticks).for_each(|_| self.session.tick(Some(&Keyboard::new(keys, &[]))).unwrap());
    }

    fn wait(&mut self, ticks: u32) {
        self.hold(&[], ticks);
    }

    fn all(&self, kind: Kind) -> Vec<Entity> {
        let world = &self.session.world;
        world.entities().filter(|&entity| world.get(entity) == Some(&kind)).collect()
    }

    fn get<T: Component + Copy>(&self, entity: Entity) -> T {
        *self.session.world.require(entity).unwrap()
    }

    fn resource<T: Resource + Copy>(&self) -> T {
        *self.session.world.resource()
    }

    fn place(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).position()
    }

    fn exists(&self, entity: Entity) -> bool {
        self.session.world.contains(entity)
    }

    fn shows(&mut self, wanted: &str) -> bool {
        self.session
            .draw()
            .unwrap()
            .shapes()
            .iter()
            .any(|shape| matches!(shape, Shape::Text { text, .. } if text == wanted))
    }
}

#[test]
fn the_ship_turns_thrusts_and_drifts() {
    let mut game = Play::new();
    game.hold(&[Key::Right], 21);
    assert!(game.get::<Transform>(game.ship).rotation.abs() < 0.01);
    assert_eq!(game.place(game.ship), MIDDLE);
    game.hold(&[Key::Up], 20);
    let (x, speed) = (game.place(game.ship).x, game.get::<Motion>(game.ship).dx);
    game.wait(20);
    assert!(speed > 2.0 && (1.0..speed).contains(&game.get::<Motion>(game.ship).dx));
    assert!(game.place(game.ship).x > x + 30.0);
}

#[test]
fn the_flame_is_the_ships_child_and_shows_behind_it_only_under_thrust() {
    let mut game = Play::new();
    let flame = game.session.world.find_path("ship/flame").unwrap();
    game.hold(&[Key::Up], 5);
    assert!(game.session.world.is_enabled::<Sprite>(flame));
    assert!(game.place(flame).distance(game.place(game.ship) + vec2(0.0, 9.0)) < 0.01);
    game.wait(1);
    assert!(!game.session.world.is_enabled::<Sprite>(flame));
}

#[test]
fn a_hit_rock_splits_in_two_down_to_the_smallest_and_each_size_scores() {
    let mut game = Play::new();
    let mut rock = game.still_rock(RockSize::Large, vec2(650.0, 450.0));
    for (radius, points) in [(21.0, 20), (12.0, 70)] {
        let before = game.all(Kind::Rock);
        game.shoot(rock);
        let halves: Vec<_> = game.all(Kind::Rock).into_iter().filter(|rock| !before.contains(rock)).collect();
        assert!(!game.exists(rock) && game.all(Kind::Missile).is_empty());
        assert_eq!(halves.iter().map(|&half| game.get::<Size>(half).radius).collect::<Vec<_>>(), [radius; 2]);
        assert_ne!(game.get::<Motion>(halves[0]), game.get::<Motion>(halves[1]));
        assert_eq!(game.resource::<Score>().points, points);
        game.session.world.despawn(halves[1]).unwrap();
        rock = halves[0];
    }
    game.shoot(rock);
    assert_eq!((game.all(Kind::Rock), game.resource::<Score>().points), (vec![game.last_rock], 170));
}

#[test]
fn one_missile_hits_one_rock_and_one_rock_stops_one_missile() {
    let (mut game, at) = (Play::new(), vec2(650.0, 450.0));
    let [rock, _] = [(); 2].map(|()| game.still_rock(RockSize::Small, at));
    game.shoot(rock);
    assert_eq!(game.resource::<RockCount>().0, 2);
    (0..3).for_each(|_| _ = game.make(|commands| make::missile(commands, at, Vec2::ZERO)));
    game.wait(1);
    assert_eq!((game.all(Kind::Missile).len(), game.resource::<Score>().points), (2, 200));
}

#[test]
fn everything_wraps_at_every_edge_and_is_hit_across_it() {
    let mut game = Play::new();
    let missile = game.make(|commands| make::missile(commands, vec2(798.0, 200.0), vec2(5.0, 0.0)));
    game.session.world.insert(game.ship, (Transform::at(vec2(300.0, 1.0)), Motion { dx: 0.0, dy: -4.0 })).unwrap();
    let rock = game.still_rock(RockSize::Small, vec2(1.0, 599.0));
    game.session.world.insert(rock, Motion { dx: -3.0, dy: 2.0 }).unwrap();
    game.wait(1);
    assert_eq!((game.place(missile), game.place(rock)), (vec2(3.0, 200.0), vec2(798.0, 1.0)));
    assert_eq!(game.place(game.ship).round(), vec2(300.0, 597.0));

    game.make(|commands| make::missile(commands, vec2(1.0, 598.0), Vec2::ZERO));
    game.wait(1);
    assert!(!game.exists(rock));
}

#[test]
fn the_rock_count_runs_down_to_a_larger_wave_clear_of_the_ship() {
    let mut game = Play::new();
    let mut counts = Vec::new();
    while game.resource::<Wave>().number == 1 {
        counts.push(game.resource::<RockCount>().0);
        assert_eq!(counts.last(), Some(&(game.all(Kind::Rock).len() as u32)));
        game.shoot(game.all(Kind::Rock)[0]);
    }
    assert_eq!((counts.len(), counts[1], counts.last()), (7, 2, Some(&1)));
    assert_eq!((game.resource::<RockCount>().0, game.all(Kind::Rock).len()), (3, 3));
    assert!(game.all(Kind::Rock).into_iter().all(|rock| game.place(rock).distance(MIDDLE) >= 200.0));
}

#[test]
fn the_gun_reloads_and_missiles_expire() {
    let mut game = Play::new();
    game.hold(&[Key::Space], 11);
    let [missile] = game.all(Kind::Missile)[..] else { panic!("one shot in 11 ticks") };
    assert_eq!(game.place(missile).round(), MIDDLE - vec2(0.0, 109.0));
    game.hold(&[Key::Space], 1);
    game.wait(35);
    assert_eq!(game.all(Kind::Missile).len(), 2);
    game.wait(1);
    assert!(!game.exists(missile));
}

#[test]
fn an_explosion_stands_still_shows_every_frame_and_ends_with_the_last() {
    let mut game = Play::new();
    let rock = game.still_rock(RockSize::Small, vec2(650.0, 450.0));
    game.shoot(rock);
    let (explosion, mut frames) = (game.all(Kind::Explosion)[0], Vec::new());
    assert!(!game.session.world.has::<Motion>(explosion));
    while game.exists(explosion) && frames.len() < 100 {
        assert_eq!(game.place(explosion), vec2(650.0, 450.0));
        frames.push(game.get::<Sprite>(explosion).frame);
        game.wait(1);
    }
    assert_eq!(frames, (1..36).map(|age| age / 3).collect::<Vec<_>>());
}

#[test]
fn the_saucer_comes_steers_shoots_at_the_ship_and_leaves() {
    let mut game = Play::new();
    game.session.world.insert(game.ship, Shield(1000)).unwrap();
    game.session.world.insert_resource(NextSaucer(5));
    game.wait(4);
    assert!(game.all(Kind::Saucer).is_empty());
    game.wait(1);
    let saucer = game.all(Kind::Saucer)[0];
    assert!((game.place(saucer).x - MIDDLE.x).abs() > 390.0);

    game.wait(69);
    assert_ne!(game.get::<Motion>(saucer).dy, 0.0);
    let shot = game.all(Kind::AlienShot)[0];
    let (course, to_ship) = (game.get::<Motion>(shot).velocity(), MIDDLE - game.place(saucer));
    assert!(course.angle_between(to_ship).abs() < 0.36);
    game.wait(430);
    assert!(game.all(Kind::Saucer).is_empty());
    assert!((700..=1300).contains(&game.resource::<NextSaucer>().0));
}

#[test]
fn a_missile_destroys_the_saucer() {
    let mut game = Play::new();
    let saucer = game.make(|commands| make::saucer(commands, vec2(650.0, 450.0), 1.0));
    game.shoot(saucer);
    assert_eq!(
        (game.exists(saucer), game.resource::<Score>().points, game.all(Kind::Explosion).len()),
        (false, 500, 1)
    );
}

#[test]
fn a_rock_a_shot_or_the_saucer_costs_one_life_however_many_touch_the_ship() {
    let hazards: [fn(&mut Commands) -> Entity; 3] = [
        |commands| make::rock(commands, RockSize::Small, MIDDLE, 0.0, &mut Rng::new(1)),
        |commands| make::alien_shot(commands, MIDDLE, Vec2::X),
        |commands| make::saucer(commands, MIDDLE, 1.0),
    ];
    for hazard in hazards {
        let mut game = Play::new();
        let pair = [game.make(hazard), game.make(hazard)];
        game.hold(&[], 1);
        game.hold(&[Key::Space, Key::Up], 10);
        assert_eq!((game.resource::<Score>().lives, pair.iter().filter(|&&it| game.exists(it)).count()), (2, 1));
        assert!(game.all(Kind::Missile).is_empty() && !game.all(Kind::Explosion).is_empty());
    }
}

#[test]
fn a_wrecked_ship_returns_in_the_middle_behind_a_shield_that_runs_out() {
    let mut game = Play::new();
    game.session.world.insert(game.ship, Transform::at(vec2(600.0, 100.0))).unwrap();
    game.still_rock(RockSize::Small, vec2(600.0, 100.0));
    game.still_rock(RockSize::Small, MIDDLE);
    game.wait(99);
    assert!(!game.session.world.is_enabled::<Transform>(game.ship));
    game.wait(1);
    assert_eq!((game.session.world.is_enabled::<Transform>(game.ship), game.place(game.ship)), (true, MIDDLE));
    game.wait(180);
    assert_eq!(game.resource::<Score>().lives, 2);
    game.wait(1);
    assert_eq!(game.resource::<Score>().lives, 1);
}

#[test]
fn the_third_wreck_ends_the_game_until_enter_starts_another() {
    let mut game = Play::new();
    for lives in [2, 1, 0] {
        assert!(!game.shows("GAME OVER"));
        _ = game.session.world.remove::<Shield>(game.ship);
        game.still_rock(RockSize::Small, MIDDLE);
        game.hold(&[Key::Enter], 99);
        game.hold(&[Key::Space], 200);
        assert_eq!(game.resource::<Score>().lives, lives);
    }
    assert!(game.shows("GAME OVER") && game.shows("300 points, wave 1"));
    assert!(!game.session.world.is_enabled::<Transform>(game.ship));

    game.hold(&[Key::Enter], 1);
    let Score { points, best, lives } = game.resource();
    assert_eq!((points, best, lives, game.resource::<Wave>().number), (0, 300, 3, 1));
    assert!(!game.exists(game.last_rock) && !game.shows("GAME OVER"));
    assert_eq!((game.session.world.len(), game.resource::<RockCount>().0), (3, 1));
}

#[test]
fn a_dump_loads_with_the_right_rock_count_and_so_does_a_scene_that_gives_none() {
    let mut session = Session::of::<Asteroids>(Setup { seed: 1, count: 4 }).unwrap();
    session.play(100).unwrap();
    let rocks: Vec<_> = session.world.entities().filter(|&entity| session.world.has::<Rock>(entity)).collect();
    for text in [session.registry.dump(&session.world), session.registry.dump_entities(&session.world, &rocks)] {
        let mut loaded = Session::empty(session.game, Setup { seed: 1, count: 4 }).unwrap();
        loaded.world.spawn_scene(&session.registry.parse_scene("dump", text.unwrap()).unwrap()).unwrap();
        assert_eq!(loaded.world.resource::<RockCount>().0 as usize, rocks.len());
        loaded.play(10).unwrap();
        loaded.draw().unwrap();
    }
}

/// What the bot has been through.
#[derive(Debug, Default)]
struct Story {
    wave: u32,
    met_saucer: bool,
    games_lost: u32,
    restarts: u32,
}

#[test]
fn the_bot_reaches_the_third_wave_meets_the_saucer_dies_and_restarts() {
    let (mut session, mut story, mut lives) =
        (Session::of::<Asteroids>(Setup { seed: 1, count: 4 }).unwrap(), Story::default(), 3);
    while story.restarts == 0 {
        assert!(session.world.tick() < 100_000, "{story:?}");
        session.tick(None).unwrap();
        let (world, before) = (&mut session.world, lives);
        lives = world.resource::<Score>().lives;
        story.wave = story.wave.max(world.resource::<Wave>().number);
        story.met_saucer |= !world.query::<&Alien>().is_empty();
        story.games_lost += u32::from(before > 0 && lives == 0);
        story.restarts += u32::from(lives > before);
    }
    assert!(story.wave >= 3 && story.met_saucer && story.games_lost == 1, "{story:?}");
}

#[test]
fn a_stretch_with_a_saucer_a_last_life_and_a_restart_passes_the_determinism_check() {
    let eventful = || {
        let mut game = Play::new();
        game.still_rock(RockSize::Large, MIDDLE);
        game.session.world.insert_resource(Score { lives: 1, ..Score::default() });
        game.session.world.insert_resource(NextSaucer(20));
        game.session.world
    };
    let (registry, schedule) = (Asteroids::registry(), Asteroids::schedule());
    let check = DeterminismCheck::new(&registry, &schedule).with_ticks(300).with_delta(TICK);
    check.with_input(|world| vec![Asteroids::bot(world, 0)]).run(eventful).unwrap();
}
