//! The game that the guide builds. All but `main` is in `catch/game.rs`, which dacapo-net's example shares.

include!("catch/game.rs");

fn main() -> Result {
    let game = App::new().plugin("catch", catch).build()?;
    let (mut world, rules, registry) = (game.new_world(), game.schedule(), game.registry());
    let mut view = View::new().with(cheer);
    let mut history = History::new(600);

    for tick in 0..600 {
        world.queue_input(0, Steer(if tick / 40 % 2 == 0 { 1 } else { -1 }));
        rules.run(&mut world, 1.0 / 60.0)?;
        history.record(&mut world)?;
        view.run(&mut world)?;
    }
    let checksum = registry.checksum(&mut world)?;

    // Go back five seconds and run them again, with the inputs that were recorded.
    history.rerun(&mut world, rules, 300)?;
    assert_eq!(registry.checksum(&mut world)?, checksum);

    let mut elsewhere = game.new_world();
    registry.load_bytes(&mut elsewhere, &registry.save_bytes(&world)?)?;
    assert_eq!(registry.checksum(&mut elsewhere)?, checksum);
    Ok(())
}

#[test]
fn it_reruns_and_reloads_to_the_same_checksum() -> Result {
    main()
}
