//! Second views of a value, hidden where the check on a system's borrows might not look.

use dacapo::__private::{ParamStruct, Raw, RawRef};
use dacapo::prelude::*;
use dacapo::{ErrorKind, QueryFilter, Threading};

#[derive(Component, Resource, Clone)]
struct Value(u32);

#[derive(Component, Clone)]
struct Left;

#[derive(Component, Clone)]
#[component(sparse)]
struct Right;

fn conflicts<P: SystemParam + 'static>() -> bool {
    let outcome = World::new().run(|_: Hidden<P>| {});
    outcome.is_err_and(|error| error.kind() == ErrorKind::Conflict)
}

/// A parameter written by hand, that borrows what `P` does and shows none of it.
struct Hidden<P>(std::marker::PhantomData<P>);

impl<P: SystemParam> ParamStruct for Hidden<P> {
    type Fields = P;
    type Item<'w> = Self;

    fn build<'w>(_: P::Item<'w>) -> Self::Item<'w> {
        Self(std::marker::PhantomData)
    }
}

/// A filter written by hand, whose term borrows.
struct Peek;

impl QueryFilter for Peek {
    type Term = <&'static Value as QueryData>::Term;
}

/// Query data written by hand, that writes and claims to yield nothing.
struct Scribble;

impl QueryData for Scribble {
    type Item<'q> = ();
    type ReadOnlyItem<'q> = ();
    type Term = <&'static mut Value as QueryData>::Term;

    fn item<'q>(raw: Raw<'q, Self>) -> Self::Item<'q> {
        raw.0 += 1;
    }

    fn read_only_item<'q>(_: RawRef<'q, Self>) -> Self::ReadOnlyItem<'q> {}
}

type Writer<F> = Query<'static, &'static mut Value, F>;

#[test]
fn impls_written_by_hand_cannot_hide_a_borrow() {
    assert!(conflicts::<Writer<Peek>>());
    assert!(conflicts::<Writer<Or<(Peek, With<Left>)>>>());
    assert!(conflicts::<Query<(Scribble, &Value)>>());
    assert!(conflicts::<(Query<Option<Scribble>>, &World)>());
    assert!(conflicts::<(Hidden<ResMut<Value>>, Option<Res<Value>>)>());
    assert!(!conflicts::<(Query<Scribble>, ResMut<Value>)>());
}

#[test]
fn only_what_every_match_satisfies_keeps_two_queries_apart() {
    assert!(!conflicts::<(Writer<With<Left>>, Writer<IncludeDisabled<Without<Left>>>)>());
    assert!(conflicts::<(Writer<IncludeDisabled<With<Left>>>, Writer<Without<Left>>)>());
    assert!(conflicts::<(Writer<Or<(With<Left>, With<Right>)>>, Writer<Without<Left>>)>());
    assert!(conflicts::<(Writer<Or<(With<Left>, ())>>, Writer<Without<Left>>)>());
    assert!(conflicts::<(Query<(&mut Value, Option<&Left>)>, Writer<Without<Left>>)>());
    assert!(conflicts::<(Query<(&mut Value, Toggle<Left>)>, Writer<Without<Left>>)>());
    assert!(conflicts::<(Query<IncludeDisabled<&mut Value>>, Query<IncludeDisabled<&Value>, Without<Value>>)>());
}

#[test]
fn only_members_of_one_set_take_turns() {
    type Set<P> = ParamSet<'static, (P, ())>;
    assert!(!conflicts::<ParamSet<(Set<Writer<()>>, Writer<()>)>>());
    assert!(conflicts::<(Set<Writer<()>>, ParamSet<((), Writer<()>)>)>());
    assert!(conflicts::<Set<(Set<Writer<()>>, Writer<()>)>>());
    assert!(conflicts::<(Set<&World>, ResMut<Value>)>());
}

#[test]
fn systems_that_share_blocks_write_only_their_own_rows() {
    let mut world = World::new();
    for (at, entity) in world.spawn_batch((0..70).map(|_| (Value(0), Left))).into_iter().enumerate() {
        if at % 3 == 0 {
            world.disable::<Left>(entity).unwrap();
        }
    }
    world.snapshot().unwrap();
    let add = |values: &mut [Value], amount| values.iter_mut().for_each(|value| value.0 += amount);
    let schedule = Schedule::new()
        .with(move |mut query: Query<&mut Value, With<Left>>| query.chunks(|values| add(values, 1)))
        .with(move |mut query: Query<&mut Value, Without<Left>>| query.chunks(|values| add(values, 100)))
        .with_threading(Threading::Always);
    assert_eq!(schedule.systems().unwrap()[1].batch(), 1);
    schedule.run(&mut world, 0.0).unwrap();
    assert_eq!(world.query::<&Value>().iter().map(|value| value.0).sum::<u32>(), 46 + 24 * 100);
}
