use arcade::{Game, Setup, TICK, Visitor, visit_games};
use dacapo::data::DeterminismCheck;

#[test]
fn every_game_passes_the_determinism_check() {
    struct Check;
    impl Visitor for Check {
        fn visit<G: Game>(&mut self) {
            DeterminismCheck::new(&G::registry(), &G::schedule())
                .with_ticks(40)
                .with_delta(TICK)
                .with_input(|world| (0..G::players(world)).map(|player| G::bot(world, player)).collect())
                .run(|| G::world(Setup::at_most(&G::INFO, 200)).unwrap())
                .unwrap_or_else(|error| panic!("{}: {error}", G::INFO.name));
        }
    }
    visit_games(&mut Check);
}
