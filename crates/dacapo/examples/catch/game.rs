use dacapo::{App, Random, prelude::*};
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

#[derive(Event, Clone, Serialize, Deserialize)]
struct Caught {
    paddle: Entity,
}

/// What one player does in one tick: -1, 0 or 1.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Steer(i8);

fn spawn_paddles(world: &mut World) {
    for player in 0..2 {
        let position = Position { x: 30.0 + 40.0 * player as f32, y: 0.0 };
        world.spawn((Name::new(format!("paddle{player}")), Paddle { player, score: 0 }, position));
    }
}

fn drop_star(mut random: ResMut<Random>, mut commands: Commands) {
    let x = random.float(0.0..100.0);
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

fn catch(app: &mut App) {
    app.component::<Position>("position").component::<Falling>("falling").component::<Paddle>("paddle");
    app.resource_or_else("random", || Random::new(7)).event::<Caught>("caught");
    app.setup(spawn_paddles);

    let twice_a_second = |time: Res<Time>| time.tick().is_multiple_of(30);
    app.system(drop_star.run_if(twice_a_second));
    app.system(steer);
    app.system(fall);
    app.system(land);
    app.system(score);
}

fn cheer(mut caught: EventReader<Caught>, names: Query<&Name>) {
    for name in caught.read().filter_map(|event| names.get(event.paddle)) {
        println!("{name} catches a star");
    }
}
