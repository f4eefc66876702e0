//! What a player is told: of keys, of counts, and of files that belong to another game.

use crate::support::{Folder, games};
use arcade::games::duel::{Duel, Orders};
use arcade::games::jump::Jump;
use arcade::{GAMES, Game, Key, Keyboard, Session, Setup};

#[test]
fn save_or_replay_of_another_game_is_named_as_that() {
    let folder = Folder::new();
    for (owner, small) in games() {
        folder.ending(&format!("{owner} {small} --ticks 3 --save a.sav --record a.replay"));
        for (game, _) in games().filter(|game| game.0 != owner) {
            folder.refuses(&format!("{game} --load a.sav"), &[&format!("a.sav is a save of {owner}, not of {game}")]);
            let reason = format!("a.replay is a replay of {owner}, not of {game}");
            folder.refuses(&format!("{game} --replay a.replay"), &[&reason]);
        }
    }
}

/// With no tanks, it holds only types that every game knows.
#[test]
fn empty_save_of_another_game_is_refused_and_changes_nothing() {
    let folder = Folder::new();
    folder.ending("tanks --count 0 --ticks 3 --save a.sav");
    for (game, _) in games().filter(|game| game.0 != "tanks") {
        folder.refuses(&format!("{game} --load a.sav"), &["a.sav is a save of tanks"]);
    }
    let mut session = Session::of::<Jump>(Setup::at_most(&Jump::INFO, 0)).unwrap();
    session.play(5).unwrap();
    let before = session.checksum().unwrap();
    assert!(session.load(&folder.path("a.sav")).is_err());
    assert_eq!(session.checksum().unwrap(), before);
}

#[test]
fn count_that_is_no_count_gets_the_games_own_range() {
    let folder = Folder::new();
    for info in GAMES.iter().map(|game| game.info) {
        let reason = match info.count {
            Some(count) => format!("{} takes {} to {}", info.name, count.least, count.most),
            None => format!("{} has nothing for --count", info.name),
        };
        for flag in ["--count=-1", "--count -1", "--count 99999999999", "--count 2.5", "--count many"] {
            folder.refuses(&format!("{flag} {}", info.name), &[&reason]);
        }
    }
}

#[test]
fn duel_says_what_each_players_keys_do_and_how_to_get_four_players() {
    use Key::*;
    let all = [Q, A, E, D, W, S, X, U, J, O, L, I, K, M, R, F, Y, H, T, G, V, Kp7, Kp4, Kp9, Kp6, Kp8, Kp5, Kp0];
    let mut listed = Vec::new();
    for (player, help) in Duel::INFO.keys.chunk_by(|_, next| !next.0.is_empty()).enumerate() {
        for (name, action) in help[1..].iter().flat_map(|(keys, action)| keys.split('/').map(move |key| (key, action)))
        {
            let key = all.into_iter().find(|key| format!("{key:?}").trim_start_matches("Kp") == name);
            let orders = Duel::keys(&Keyboard::pressing(&[key.expect(name)]), player);
            let Orders { left, right, turn, fire, .. } = orders.expect(name);
            let done = [("left track", left != 0), ("right track", right != 0), ("turret", turn != 0), ("fire", fire)];
            assert!(done.contains(&(action, true)), "{name} is not for {action}");
            listed.extend(key);
        }
    }
    assert_eq!(listed, all);
    assert!(Duel::INFO.keys.iter().any(|(_, text)| text.contains("--count 4")));
}
