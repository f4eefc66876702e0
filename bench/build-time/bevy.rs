//! The README's program on bevy_ecs. It has no history, so the height is kept by hand.

use bevy_ecs::prelude::*;

#[derive(Component, Clone)]
struct Height(f32);

#[derive(Resource)]
struct Delta(f32);

fn fall(mut balls: Query<&mut Height>, delta: Res<Delta>) {
    balls.iter_mut().for_each(|mut height| height.0 -= 8.0 * delta.0);
}

fn main() {
    let mut world = World::new();
    let ball = world.spawn((Name::new("ball"), Height(10.0))).id();
    world.insert_resource(Delta(1.0 / 64.0));
    let mut game = Schedule::default();
    game.add_systems(fall);
    let mut history = Vec::new();

    for _ in 0..64 {
        game.run(&mut world);
        history.push(world.get::<Height>(ball).unwrap().clone());
    }
    assert_eq!(world.get::<Height>(ball).unwrap().0, 2.0);

    world.entity_mut(ball).insert(history[31].clone());
    println!("at tick 32 the ball is {} high", world.get::<Height>(ball).unwrap().0);
}
