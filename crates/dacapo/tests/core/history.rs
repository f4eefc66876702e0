//! Recording, rewinding, branching and running again.

use dacapo::ErrorKind::*;
use dacapo::prelude::*;

use crate::support::*;

fn steer(mut all: Query<&mut A>, input: Input<u32>) {
    all.for_each(|a| a.0 = a.0 * 3 % 1000 + input.iter().map(|(player, push)| player as u32 + push).sum::<u32>());
}

struct Game {
    world: World,
    rules: Schedule,
    history: History,
    entity: Entity,
}

impl Game {
    fn new(history: History) -> Self {
        let mut world = World::new();
        let mut game = Self { entity: world.spawn(A(1)), world, rules: Schedule::new().with(steer), history };
        game.history.record(&mut game.world).unwrap();
        game
    }

    fn play(&mut self, ticks: u32, push: u32) -> u32 {
        for tick in 0..ticks {
            if tick % 2 == 0 {
                self.world.queue_input(1, push + tick);
            }
            self.rules.run(&mut self.world, 0.5 + tick as f32).unwrap();
            self.history.record(&mut self.world).unwrap();
        }
        self.value()
    }

    fn value(&self) -> u32 {
        self.world.get::<A>(self.entity).unwrap().0
    }

    fn rerun(&mut self, from: u64) -> Result {
        self.history.rerun(&mut self.world, &self.rules, from)
    }
}

#[test]
fn the_future_is_kept_until_playing_on_branches() {
    let mut game = Game::new(History::new(100));
    let (middle, end) = (game.play(5, 1), game.play(5, 2));
    game.history.rewind(&mut game.world, 5).unwrap();
    assert_eq!((game.world.tick(), game.value()), (5, middle));
    game.history.seek(&mut game.world, 10).unwrap();
    assert_eq!(game.value(), end);
    game.history.seek(&mut game.world, 5).unwrap();
    game.play(1, 9);
    assert_eq!(game.history.ticks(), Some(0..=6));
}

#[test]
fn a_tick_that_is_not_held_gives_the_range_that_is() {
    let mut game = Game::new(History::new(4));
    let end = game.play(10, 1);
    assert_error(game.history.rewind(&mut game.world, 4), TickNotHeld, &["tick 6", "7 to 10"]);
    assert_error(game.history.rewind(&mut game.world, 40), TickNotHeld, &["tick -30", "7 to 10"]);
    assert_error(game.rerun(2), TickNotHeld, &["7 to 10"]);
    assert_error(game.history.record(&mut World::new()), WrongWorld, &["another world"]);
    assert_eq!((game.world.tick(), game.value(), game.history.len()), (10, end, 4));
}

#[test]
fn a_rerun_uses_each_ticks_input_and_delta_and_keeps_what_is_queued() {
    let mut game = Game::new(History::new(100));
    let (end, time) = (game.play(9, 4), *game.world.resource::<Time>());
    assert_eq!((game.history.input(3, 1), game.history.input::<u32>(4, 1)), (Some(&6_u32), None));
    game.world.queue_input(0, 7_u32);
    (0..2).for_each(|from| game.rerun(from).unwrap());
    assert_eq!((game.value(), game.world.resource::<Time>()), (end, &time));
    game.rules.run(&mut game.world, 0.0).unwrap();
    assert_eq!(game.value(), end * 3 % 1000 + 7);
}

#[test]
fn an_edit_between_ticks_is_never_lost_by_a_rerun() {
    for record_the_edit in [false, true] {
        let mut game = Game::new(History::new(100));
        game.play(3, 1);
        game.world.insert(game.entity, B(5)).unwrap();
        assert_error(game.rerun(0), Edited, &["after tick 3"]);
        if record_the_edit {
            game.history.record(&mut game.world).unwrap();
        }
        let end = game.play(3, 1);
        assert_error(game.rerun(1), Edited, &["after tick 3"]);
        assert_eq!(game.rerun(3).is_ok(), record_the_edit);
        game.rerun(4).unwrap();
        assert!(game.value() == end && game.world.has::<B>(game.entity));
    }
}

#[test]
fn looking_and_drawing_between_ticks_are_not_edits() {
    let mut game = Game::new(History::new(100));
    game.play(2, 1);
    game.world.query::<(&mut A, Mut<B>)>().iter().count();
    game.world.query::<Mut<A>>().for_each(|a| assert!(a.0 > 0));
    game.world.insert(game.entity, Sprite(1)).unwrap();
    game.world.spawn((Cosmetic, A(0), Name::new("spark")));
    game.play(2, 1);
    game.rerun(0).unwrap();
}

#[test]
fn a_tick_is_repeated_on_a_fork_without_disturbing_the_world() {
    let mut game = Game::new(History::new(100));
    let (third, end) = (game.play(3, 5), game.play(3, 6));
    let (mut fork, delta) = game.history.fork_before(&game.world, 3).unwrap();
    game.rules.run(&mut fork, delta).unwrap();
    assert_eq!((fork.get(game.entity), delta, game.value()), (Some(&A(third)), 2.5, end));
}

#[test]
fn input_of_another_type_is_an_error_that_names_both() {
    let mut game = Game::new(History::new(1));
    game.world.queue_input(0, "left");
    assert_error(game.rules.run(&mut game.world, 0.0), NotAllowed, &["`steer`", "&str", "u32"]);
}
