//! When hooks fire, in what order, and on what world.

use dacapo::prelude::*;

use crate::support::*;

fn watched_world() -> World {
    let mut world = logged_world();
    world.on_remove(|b: &B, hook| hook.resource_mut::<Log>().push(format!("-{b:?}")));
    world.on_add(|b: &B, hook| hook.resource_mut::<Log>().push(format!("+{b:?}")));
    world.on_add(|a: &A, hook| hook.resource_mut::<Log>().push(format!("+{a:?}")));
    world.on_remove(|a: &A, hook| hook.resource_mut::<Log>().push(format!("-{a:?}")));
    world
}

#[test]
fn hooks_fire_in_the_order_installed_on_every_way_in_and_out() {
    let mut world = watched_world();
    let entity = world.spawn((A(1), B(1)));
    assert_eq!(take_log(&mut world), ["+B(1)", "+A(1)"]);
    world.insert(entity, A(2)).unwrap();
    world.remove::<B>(entity).unwrap();
    assert_eq!(take_log(&mut world), ["-A(1)", "+A(2)", "-B(1)"]);
    world.spawn_batch([(A(3), B(3))]);
    world.despawn(entity).unwrap();
    world.clear();
    assert_eq!(take_log(&mut world), ["+B(3)", "+A(3)", "-A(2)", "-B(3)", "-A(3)"]);
}

#[test]
fn no_hook_fires_on_a_restore_a_toggle_or_a_cosmetic_entity() {
    let mut world = watched_world();
    let entity = world.spawn(A(1));
    let before = world.snapshot().unwrap();
    world.despawn(entity).unwrap();
    world.spawn(B(1));
    world.restore(&before).unwrap();
    world.disable::<A>(entity).unwrap();
    let particle = world.spawn((Cosmetic, A(2)));
    world.despawn(particle).unwrap();
    assert_eq!(take_log(&mut world), ["+A(1)"]);
}

#[test]
fn an_add_hook_may_despawn_its_entity_and_a_remove_hook_may_spawn() {
    let mut world = World::new();
    world.on_add(|_: &A, hook| {
        let entity = hook.entity();
        hook.commands().despawn(entity);
    });
    world.on_remove(|a: &A, hook| _ = hook.commands().spawn(B(a.0)));
    let doomed = world.spawn((A(1), Owned(Token::new(0))));
    world.run(|mut commands: Commands| (2..4).for_each(|value| _ = commands.spawn(A(value)))).unwrap();
    assert!(!world.contains(doomed));
    assert!(world.query::<&B>().iter().map(|b| b.0).eq(1..4));
    assert_eq!((world.len(), Token::live()), (3, 0));
}

#[test]
fn hook_commands_are_first_in_first_out_and_a_long_chain_needs_no_stack() {
    let (mut world, last) = (World::new(), if cfg!(miri) { 40 } else { 50_000 });
    world.on_add(move |&A(value): &A, hook| {
        let next = if value < 4 { vec![2 * value, 2 * value + 1] } else { vec![value + 4] };
        next.into_iter().filter(|&next| next < last).for_each(|next| _ = hook.commands().spawn(A(next)));
    });
    world.spawn(A(1));
    assert!(world.query::<&A>().iter().map(|a| a.0).eq(1..last));
}

#[test]
fn a_remove_hook_sees_the_whole_despawn_finished() {
    let mut world = logged_world();
    let parent = world.spawn(A(1));
    let child = world.spawn((A(2), ChildOf(parent)));
    world.on_remove(move |a: &A, hook| {
        let left = [parent, child].iter().filter(|&&entity| hook.get::<A>(entity).is_some()).count();
        hook.resource_mut::<Log>().push(format!("{a:?} with {left} left"));
    });
    world.despawn(parent).unwrap();
    assert_eq!(take_log(&mut world), ["A(1) with 0 left", "A(2) with 0 left"]);
}

#[test]
fn hooks_still_work_after_one_has_panicked() {
    let mut world = World::new();
    world.on_add(|a: &A, hook| _ = hook.commands().spawn(B(a.0)));
    world.on_add(|b: &B, _| assert!(b.0 != 0 || quiet_panic()));
    assert!(panics(|| _ = world.spawn(A(0))));
    world.spawn(A(1));
    assert!(world.query::<&B>().iter().eq([&B(0), &B(1)]));
}
