//! The game that the guide builds.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Falling {
    speed: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Paddle {
    player: usize,
    score: u32,
}

/// Random numbers are state too, so the generator lives in the world.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Dice(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Caught {
    paddle: Entity,
}

/// What one player does in one tick: -1, 0 or 1.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Steer(i8);

fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Dice(7));
    for player in 0..2 {
        let position = Position { x: 30.0 + 40.0 * player as f32, y: 0.0 };
        world.spawn((Name::new(format!("paddle{player}")), Paddle { player, score: 0 }, position));
    }
    world
}

fn drop_star(mut dice: ResMut<Dice>, mut commands: Commands) {
    dice.0 = dice.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let x = (dice.0 >> 16) as f32 % 100.0;
    commands.spawn((Position { x, y: 100.0 }, Falling { speed: 50.0 }));
}

fn steer(mut paddles: Query<(&Paddle, &mut Position)>, input: Input<Steer>, time: Res<Time>) {
    paddles.for_each(|(paddle, position)| {
        let Steer(direction) = input.get(paddle.player).copied().unwrap_or_default();
        position.x += f32::from(direction) * 60.0 * time.delta();
    });
}

fn fall(mut stars: Query<(&Falling, &mut Position)>, time: Res<Time>) {
    stars.for_each(|(falling, position)| position.y -= falling.speed * time.delta());
}

fn land(
    stars: Query<(Entity, &Position), With<Falling>>,
    paddles: Query<(Entity, &Position), With<Paddle>>,
    mut caught: EventWriter<Caught>,
    mut commands: Commands,
) {
    for (star, at) in stars.iter().filter(|(_, at)| at.y <= 0.0) {
        if let Some((paddle, _)) = paddles.iter().find(|(_, under)| (under.x - at.x).abs() < 10.0) {
            caught.send(Caught { paddle });
        }
        commands.despawn(star);
    }
}

fn score(mut caught: EventReader<Caught>, mut paddles: Query<&mut Paddle>) -> Result {
    for event in caught.read() {
        paddles.require_mut(event.paddle)?.score += 1;
    }
    Ok(())
}

fn rules() -> Schedule {
    let twice_a_second = |time: Res<Time>| time.tick().is_multiple_of(30);
    Schedule::new().with(drop_star.run_if(twice_a_second)).with(steer).with(fall).with(land).with(score)
}

fn cheer(mut caught: EventReader<Caught>, names: Query<&Name>) {
    for name in caught.read().filter_map(|event| names.get(event.paddle)) {
        println!("{name} catches a star");
    }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Falling>("falling").component::<Paddle>("paddle");
    registry.resource::<Dice>("dice").event::<Caught>("caught");
    registry
}

fn main() -> Result {
    let (mut world, game, registry) = (new_world(), rules(), registry());
    let mut view = View::new().with(cheer);
    let mut history = History::new(600);

    for tick in 0..600 {
        world.queue_input(0, Steer(if tick / 40 % 2 == 0 { 1 } else { -1 }));
        game.run(&mut world, 1.0 / 60.0)?;
        history.record(&mut world)?;
        view.run(&mut world)?;
    }
    let checksum = registry.checksum(&mut world)?;

    // Go back five seconds and run them again, with the inputs that were recorded.
    history.rerun(&mut world, &game, 300)?;
    assert_eq!(registry.checksum(&mut world)?, checksum);

    let mut elsewhere = World::new();
    registry.load_bytes(&mut elsewhere, &registry.save_bytes(&world)?)?;
    assert_eq!(registry.checksum(&mut elsewhere)?, checksum);
    Ok(())
}

#[test]
fn it_reruns_and_reloads_to_the_same_checksum() -> Result {
    main()
}
