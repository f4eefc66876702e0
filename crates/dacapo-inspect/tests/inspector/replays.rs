//! Opening a replay at the tick where it fails.

use dacapo::data::{Recorder, Replay};
use dacapo::prelude::*;
use serde_json::json;

use crate::game::{Game, Score};

/// Ten ticks, each of which steers the ship by 2.
fn replay() -> Replay {
    let mut game = Game::new();
    let mut recorder = Recorder::new::<f32>(&game.registry, &mut game.world).unwrap();
    for _ in 0..10 {
        game.world.queue_input(0, 2.0_f32);
        game.schedule.run(&mut game.world, 1.0).unwrap();
        recorder.record(&mut game.world).unwrap();
    }
    Replay::from_bytes::<f32>(&recorder.to_bytes().unwrap()).unwrap()
}

fn open(game: &mut Game) -> bool {
    game.inspector.open_replay(&replay(), &mut game.world, &game.schedule, &game.registry).unwrap()
}

#[test]
fn replay_opens_at_its_end_and_can_be_scrubbed_and_played_again() {
    let mut game = Game::new();
    game.play(50);
    assert!(open(&mut game));
    game.inspector.pause_with_note("the ship is lost");
    let status = game.get("status");
    assert_eq!(status["note"], json!({ "tick": 10, "text": "the ship is lost" }));
    assert_eq!(status["history"], json!({ "first": 0, "last": 10, "records": 11 }));
    game.ask("POST step", "").assert_refused(422, "the replay ends here");

    game.ok("POST seek?tick=2", "");
    assert_eq!(game.ok("POST step", "")["tick"], 3);
    assert_eq!(game.position().y, 6.0);
    game.ok("POST play", "");
    game.play(20);
    assert_eq!((game.world.tick(), game.position().y, game.inspector.is_paused()), (10, 21.0, true));
}

#[test]
fn replay_opens_at_the_tick_in_which_a_system_fails_or_the_state_differs() {
    let mut game = Game::new();
    let fail = |score: Res<Score>| if score.0 == 40 { Err(dacapo::Error::other("too rich")) } else { Ok(()) };
    game.schedule = game.schedule.clone().with(fail.named("audit"));
    assert!(!open(&mut game));
    let note = game.get("status")["note"].take();
    assert!(note["tick"] == 4 && ["audit", "too rich"].iter().all(|word| note.to_string().contains(word)), "{note}");

    let mut game = Game::new();
    game.schedule = game.schedule.clone().with(|mut score: ResMut<Score>| score.0 = score.0.min(60));
    assert!(!open(&mut game));
    let note = game.get("status")["note"].take();
    assert!(note["tick"] == 7 && note.to_string().contains("differs at tick 7"), "{note}");
}
