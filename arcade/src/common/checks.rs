//! What the games' playtests share.

use dacapo::prelude::*;

/// A check that every enabled `T` passes `test`. Its error names the first entity that does not.
pub fn every<T: Component>(test: impl Fn(&World, Entity, &T) -> bool) -> impl Fn(&World) -> Result<(), String> {
    move |world| {
        let all = world.query_ref::<(Entity, &T), ()>();
        let Some((entity, _)) = all.iter().find(|&(entity, value)| !test(world, entity, value)) else { return Ok(()) };
        let name = world.get::<Name>(entity).map_or(String::new(), |name| format!(" ({:?})", name.as_str()));
        Err(format!("not so for entity {entity}{name}"))
    }
}

/// How many entities have an enabled `T`.
pub fn count<T: Component>(world: &World) -> usize {
    world.query_ref::<(), With<T>>().count()
}
