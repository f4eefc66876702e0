//! Readers' positions in channels whose types are known only at run time.

use std::sync::Arc;

use crate::component::{DynamicChannelOps, Info};
use crate::store::Resources;

pub(crate) fn ops(channel: &Info) -> DynamicChannelOps {
    channel.channel.expect("only events are received and sent").dynamic
}

/// How far the state's reader of this name has read.
pub(crate) fn position(resources: &Resources, channel: &Info, reader: &str) -> u64 {
    let (tick, _) = super::now(resources);
    resources.get_ref(channel).map_or(0, |stored| {
        (ops(channel).reader)(stored, reader).unwrap_or_else(|| (ops(channel).start_of_tick)(stored, tick))
    })
}

pub(crate) fn set_position(resources: &mut Resources, channel: &'static Info, reader: &Arc<str>, position: u64) {
    if resources.get_ref(channel).and_then(|stored| (ops(channel).reader)(stored, reader)) != Some(position) {
        (ops(channel).set_reader)(super::erased_channel_mut(resources, channel), reader, position);
    }
}

/// Gives a new reader its position in a channel.
pub(crate) fn enrol(resources: &mut Resources, channel: &'static Info, reader: &Arc<str>) {
    set_position(resources, channel, reader, position(resources, channel, reader));
}
