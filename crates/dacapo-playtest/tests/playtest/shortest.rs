//! The shortest way that is known to each planted bug.

use dacapo_playtest::Dice;

use crate::planted::Planted;
use crate::planted::{charms::Charms, crown::Crown, ledges::Ledges, maze::Maze, waves::Waves};

/// A planted game with a route to its bug.
pub trait Solved: Planted {
    /// For each player, a letter for each tick.
    const ROUTE: &[&str];

    /// What a letter stands for, as `Debug` prints it.
    fn meaning(letter: char) -> String;

    /// Plays the route, checks that the bug shows in its last tick and no sooner, and returns its length.
    fn shortest() -> u64 {
        let (schedule, mut world, dice) = (Self::schedule(), Self::world(), &mut Dice::new(0));
        let inputs: Vec<_> = (0..500).map(|_| Self::input(dice)).map(|input| (format!("{input:?}"), input)).collect();
        let ticks = Self::ROUTE[0].len();
        for tick in 0..ticks {
            for (player, route) in Self::ROUTE.iter().enumerate() {
                let meaning = Self::meaning(route.as_bytes()[tick].into());
                world.queue_input(player, inputs.iter().find(|input| input.0 == meaning).unwrap().1.clone());
            }
            let fails = schedule.run(&mut world, 1.0 / 60.0).is_err() || !Self::holds(&world) || Self::has_nan(&world);
            assert_eq!(fails, tick + 1 == ticks, "{} in tick {}", Self::NAME, tick + 1);
        }
        ticks as u64
    }
}

fn look_up<T: Copy>(letter: char, letters: &str, meanings: &[T]) -> T {
    meanings[letters.find(letter).unwrap()]
}

/// By breadth-first search, so none is shorter.
impl Solved for Maze {
    const ROUTE: &[&str] =
        &["eesswwwwwwnneenneennwwnnwwsssswwsswwnnnnnneessnnwwwwsswwsssseesseeeesswwwwsssswwnnwwnnnnnn\
        nnnnnneewwsssssssssssseesseeeeeeeenneenneeeeeenneeeeeesseenneesssssswwwwwwwwnnwwwwsswwwwee\
        eenneeeesseeeeeeeennnnnnnnwwwwwwwwnnnnnneeeeeesseesswwwwwwnnee"];

    fn meaning(letter: char) -> String {
        look_up(letter, "nesw", &["North", "East", "South", "West"]).into()
    }
}

/// It walks straight to the furthest of the four, so none is shorter.
impl Solved for Charms {
    const ROUTE: &[&str] = &["rrWrrrrWrrrrWrrrrW"];

    fn meaning(letter: char) -> String {
        look_up(letter, "rW", &["Right", "Wear"]).into()
    }
}

/// By a beam search.
impl Solved for Ledges {
    const ROUTE: &[&str] =
        &["rrrrrrrrrrrjrrrrrrrrrrrrrrrrrrrrd..jrrrrrrrrrrrrrrrrrrrd..jrrrrrrrrrrrrrrrrrrrrrr.d..jrrrr\
        rrrrrrrrrrrrrrd..jrrrrrrrrrrrrrrrrrrrrrrrrrd.j.rrrrrrrrrrrrrrrrrrr.dj..rrrrrrrrrrrrrrrrrrr\
        rd..jrrrrrrrrrrrrrrrrrr.d.j.rrrrrrrrrrrrrrrrrrrrrrd..jrrrrrrrrrr..l.......r..d"];

    fn meaning(letter: char) -> String {
        let x = look_up(letter, "l.rjd", &[-1, 0, 1, 1, 1]);
        format!("Pad {{ x: {x}, jump: {}, dash: {} }}", letter == 'j', letter == 'd')
    }
}

/// By breadth-first search, so none is shorter.
impl Solved for Crown {
    const ROUTE: &[&str] = &["nnneeeennneeeeesssG", "ssswwwwnnnwwwwssswG"];

    fn meaning(letter: char) -> String {
        look_up(letter, "neswG", &["Step(0, -1)", "Step(1, 0)", "Step(0, 1)", "Step(-1, 0)", "Grab"]).into()
    }
}

/// By breadth-first search among the games that lose no life. A capital letter fires.
impl Solved for Waves {
    const ROUTE: &[&str] =
        &["............L....L..FrrR..........llL.rrrR..LllL...........rR...rR..F..F..........llL....F\
        ..LrrR..........llL..rrR..RllL...........rR....L..L.rR............R..FllL....F............\
        F..rrR.lL.lL............F....R..F..L...........rR...rRllL..F............L....F..FrrR......\
        ......F....R..L..L............L..rrRllL..L...........rR....F..RllL..........rrR....L..L..F\
        ..........R..R..R..F"];

    fn meaning(letter: char) -> String {
        let x = look_up(letter, ".FlLrR", &[0, 0, -1, -1, 1, 1]);
        format!("Stick {{ x: {x}, fire: {} }}", letter.is_ascii_uppercase())
    }
}
