//! Reading and sending events whose types are known only at run time.

use super::system_param::SafeParam;
use crate::base::Result;
use crate::component::Info;
use crate::erased::AnyValue;
use crate::event;
use crate::event::erased::{ops, position, set_position};
use crate::query::WorldCell;
use crate::system::context::Context;
use crate::world::World;

/// One run's read positions in the channels that its system has declared, and the events that it has sent.
#[derive(Default)]
pub struct Mailbox {
    pub(crate) positions: Vec<(&'static Info, u64)>,
    pub(crate) may_send: &'static [&'static Info],
    /// Each with its channel, and as that stores it.
    pub(crate) sent: Vec<(&'static Info, AnyValue)>,
}

impl SafeParam for &mut Mailbox {
    type Item<'w> = &'w mut Mailbox;
    type Scratch = Mailbox;

    fn prepare(world: &mut World, context: &Context) -> Result<Mailbox> {
        let rights = context.access.dynamic_rights();
        let positions =
            rights.receives.iter().map(|&channel| (channel, position(&world.resources, channel, &context.name)));
        Ok(Mailbox { positions: positions.collect(), may_send: &rights.sends, sent: Vec::new() })
    }

    fn fetch<'w>(_: WorldCell<'w>, mailbox: &'w mut Mailbox) -> &'w mut Mailbox {
        mailbox
    }

    fn finish(mailbox: Mailbox, world: &mut World, context: &Context, succeeded: bool) -> Result {
        if succeeded {
            mailbox
                .positions
                .iter()
                .for_each(|&(channel, now)| set_position(&mut world.resources, channel, &context.name, now));
            let now = event::now(&world.resources);
            for (channel, event) in mailbox.sent {
                event.unbox(|event| {
                    (ops(channel).push)(event::erased_channel_mut(&mut world.resources, channel), now, event)
                });
            }
        }
        Ok(())
    }
}
