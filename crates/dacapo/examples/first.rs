//! The smallest useful program: a ball falls for a second, and is then put back halfway.

use dacapo::prelude::*;

#[derive(Component, Clone)]
struct Height(f32);

fn fall(mut balls: Query<&mut Height>, time: Res<Time>) {
    balls.for_each(|height| height.0 -= 8.0 * time.delta());
}

fn main() -> Result {
    let mut world = World::new();
    let ball = world.spawn((Name::new("ball"), Height(10.0)));
    let game = Schedule::new().with(fall);
    let mut history = History::new(600);

    for _ in 0..64 {
        game.run(&mut world, 1.0 / 64.0)?;
        history.record(&mut world)?;
    }
    assert_eq!(world.require::<Height>(ball)?.0, 2.0);

    history.rewind(&mut world, 32)?;
    println!("at tick {} the ball is {} high", world.tick(), world.require::<Height>(ball)?.0);
    Ok(())
}
