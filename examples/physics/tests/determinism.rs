//! The toy gives one result however it gets to a tick, and rapier holds exactly the bodies that entities do.

use std::path::Path;

use dacapo::prelude::*;
use physics::{Body, Engine, Sprite, Texture, Throw, Toy};

const END: u64 = 480;

fn run_to(toy: &mut Toy, end: u64) -> Result {
    while toy.world.tick() < end {
        let tick = toy.world.tick();
        toy.tick((tick % 150 == 70).then_some(Throw(tick as f32 / 100.0 - 2.0)))?;
        assert_nothing_leaked(&toy.world);
    }
    Ok(())
}

/// Each collider belongs to a living entity, whose handle names that collider's body.
fn assert_nothing_leaked(world: &World) {
    let (engine, bodies) = (world.resource::<Engine>(), world.query_ref::<&Body, ()>());
    assert_eq!((engine.bodies.len(), engine.colliders.len()), (bodies.count(), bodies.count()));
    for (_, collider) in engine.colliders.iter() {
        let owner = Entity::from_bits(collider.user_data as u64).unwrap();
        assert_eq!(bodies.get(owner).map(|body| body.0), collider.parent());
    }
}

#[test]
fn one_checksum_straight_through_after_a_rewind_and_after_a_load() -> Result {
    let mut toy = Toy::new()?;
    run_to(&mut toy, 300)?;
    let alive: Vec<Entity> = toy.world.entities().collect();
    run_to(&mut toy, END)?;
    let straight = toy.checksum()?;
    assert!(alive.iter().any(|&entity| !toy.world.contains(entity)), "bodies were despawned");
    assert!(toy.world.resource::<Engine>().contact_pairs().count() > 5, "bodies touch");

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("physics.sav");
    for back in [1, 47, 180, 333] {
        toy.rewind(back)?;
        assert_nothing_leaked(&toy.world);
        toy.save(&path)?;
        // A future that is then abandoned must leave no trace.
        toy.tick(Some(Throw(0.0)))?;
        toy.rewind(1)?;
        run_to(&mut toy, END)?;
        assert_eq!(toy.checksum()?, straight, "after a rewind of {back}");

        let mut loaded = Toy::new()?;
        run_to(&mut loaded, 30)?;
        loaded.load(&path)?;
        assert_nothing_leaked(&loaded.world);
        run_to(&mut loaded, END)?;
        assert_eq!(loaded.checksum()?, straight, "after loading tick {}", END - back);
    }
    Ok(())
}

#[test]
fn clearing_the_world_frees_every_collider() -> Result {
    let mut toy = Toy::new()?;
    run_to(&mut toy, 60)?;
    assert_eq!(toy.world.resource::<Engine>().colliders.len(), 6);
    toy.world.clear();
    assert_eq!(toy.world.resource::<Engine>().colliders.len(), 0);
    Ok(())
}

#[test]
fn textures_are_found_again_by_name_and_are_not_state() -> Result {
    let sprites = |toy: &Toy| -> Vec<Option<Sprite>> {
        toy.world.query_ref::<Option<&Sprite>, With<Texture>>().iter().map(Option::<&_>::cloned).collect()
    };
    let mut toy = Toy::new()?;
    run_to(&mut toy, 60)?;
    let undrawn = toy.checksum()?;
    toy.load_textures()?;
    let before = sprites(&toy);
    assert!(before.iter().all(Option::is_some) && before.first() != before.last());
    assert_eq!(toy.checksum()?, undrawn);

    run_to(&mut toy, 90)?;
    toy.rewind(30)?;
    toy.load_textures()?;
    assert_eq!(sprites(&toy), before);
    Ok(())
}
