//! The parameters that queue commands.

use super::system_param::SafeParam;
use crate::base::Result;
use crate::query::WorldCell;
use crate::system::access::Access;
use crate::system::context::Context;
use crate::world::{Commands, Queue, ViewCommands, World};

/// Applies a system's commands and marks what they changed, or drops them if it failed.
#[inline(always)]
fn finish_queue(queue: Box<Queue>, world: &mut World, cosmetic: bool, succeeded: bool) -> Result {
    if queue.is_empty() {
        world.return_queue(queue);
        return Ok(());
    }
    finish_commands(queue, world, cosmetic, succeeded)
}

/// [`finish_queue`] for a queue that is not empty.
fn finish_commands(queue: Box<Queue>, world: &mut World, cosmetic: bool, succeeded: bool) -> Result {
    if succeeded {
        let outcome = world.apply(queue, cosmetic);
        if !cosmetic && !world.observers.defers_commands() {
            world.sweep_all();
        }
        return outcome;
    }
    queue.discard(if cosmetic { &mut world.cosmetic } else { &mut world.state });
    Ok(())
}

impl SafeParam for Commands<'_> {
    type Item<'w> = Commands<'w>;
    type Scratch = Box<Queue>;

    fn declare(access: &mut Access) {
        access.commands += 1;
    }

    #[inline]
    fn prepare(world: &mut World, _: &Context) -> Result<Box<Queue>> {
        Ok(world.lend_queue())
    }

    #[inline]
    fn fetch<'w>(world: WorldCell<'w>, queue: &'w mut Box<Queue>) -> Commands<'w> {
        Commands::new(queue, world.entities(false))
    }

    #[inline]
    fn finish(queue: Box<Queue>, world: &mut World, _: &Context, succeeded: bool) -> Result {
        finish_queue(queue, world, false, succeeded)
    }
}

impl SafeParam for ViewCommands<'_> {
    type Item<'w> = ViewCommands<'w>;
    type Scratch = Box<Queue>;

    fn declare(access: &mut Access) {
        access.view_commands += 1;
        access.view_only = Some("`ViewCommands`");
    }

    fn prepare(world: &mut World, _: &Context) -> Result<Box<Queue>> {
        Ok(world.lend_queue())
    }

    fn fetch<'w>(world: WorldCell<'w>, queue: &'w mut Box<Queue>) -> ViewCommands<'w> {
        ViewCommands(Commands::new(queue, world.entities(true)))
    }

    fn finish(queue: Box<Queue>, world: &mut World, _: &Context, succeeded: bool) -> Result {
        finish_queue(queue, world, true, succeeded)
    }
}
