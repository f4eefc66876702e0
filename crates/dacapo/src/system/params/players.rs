//! The second input of a tick: who joined or left, and players' commands.

use super::system_param::SafeParam;
use crate::base::Result;
use crate::query::WorldCell;
use crate::system::context::Context;
use crate::world::World;

/// The players who joined or left in this tick. See [`World::queue_join`] and [`World::queue_leave`].
///
/// Handle those who left first: a player who is in both has left and come back.
///
/// ```
/// use dacapo::{Roster, prelude::*};
///
/// #[derive(Component, Clone, PartialEq, Eq, Hash)]
/// #[component(indexed)]
/// struct Avatar(usize);
///
/// fn come_and_go(roster: Roster, avatars: Index<Avatar>, mut commands: Commands) {
///     for player in roster.left() {
///         avatars.find(&Avatar(player)).for_each(|avatar| commands.despawn(avatar));
///     }
///     for player in roster.joined() {
///         commands.spawn(Avatar(player));
///     }
/// }
///
/// let mut world = World::new();
/// world.queue_join(3);
/// Schedule::new().with(come_and_go).run(&mut world, 1.0 / 60.0)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Roster<'w> {
    left: &'w [usize],
    joined: &'w [usize],
}

impl<'w> Roster<'w> {
    /// The players who left, by rising number.
    pub fn left(&self) -> impl ExactSizeIterator<Item = usize> + use<'w> {
        self.left.iter().copied()
    }

    /// The players who joined, by rising number.
    pub fn joined(&self) -> impl ExactSizeIterator<Item = usize> + use<'w> {
        self.joined.iter().copied()
    }
}

impl SafeParam for Roster<'_> {
    type Item<'w> = Roster<'w>;
    type Scratch = ();

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        let occasional = world.inputs().occasional.as_deref();
        occasional.map(|it| Roster { left: &it.left, joined: &it.joined }).unwrap_or_default()
    }
}

/// The commands that players gave in this tick, such as "move these units there". See [`World::queue_command`].
///
/// Where an [`Input`](crate::Input) is what a player holds down, a command happens exactly once, and may be large.
///
/// ```
/// use dacapo::{PlayerCommands, prelude::*};
///
/// #[derive(Clone)]
/// struct Disband(Vec<Entity>);
///
/// #[derive(Component, Clone)]
/// struct Owner(usize);
///
/// fn disband(orders: PlayerCommands<Disband>, owners: Query<&Owner>, mut commands: Commands) {
///     for (player, Disband(units)) in orders.iter() {
///         let own = units.iter().filter(|&&unit| owners.get(unit).is_some_and(|owner| owner.0 == player));
///         own.for_each(|&unit| commands.despawn(unit));
///     }
/// }
///
/// let mut world = World::new();
/// let units = vec![world.spawn(Owner(0)), world.spawn(Owner(1))];
/// world.queue_command(0, Disband(units));
/// Schedule::new().with(disband).run(&mut world, 1.0 / 60.0)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Debug)]
pub struct PlayerCommands<'w, C>(&'w [(usize, C)]);

impl<'w, C> PlayerCommands<'w, C> {
    /// Each command with its player: by rising player, and each player's in the order given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, &'w C)> + use<'w, C> {
        self.0.iter().map(|(player, command)| (*player, command))
    }
}

impl<C: Send + Sync + 'static> SafeParam for PlayerCommands<'_, C> {
    type Item<'w> = PlayerCommands<'w, C>;
    type Scratch = ();

    fn prepare(world: &mut World, _: &Context) -> Result {
        world.journal.inputs.commands::<C>().map(drop)
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        PlayerCommands(world.inputs().commands().expect("checked by `prepare`"))
    }
}
