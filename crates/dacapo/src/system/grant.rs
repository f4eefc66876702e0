//! Giving a system the access that was declared for it at run time.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::access::Access;
use super::builder::{System, Work};
use crate::component::Info;
use crate::query::{DynamicRights, QueryInfo};

impl Access {
    /// This access, with `rights` for its `Dynamic` parameter. Equal requests get the same answer, so building a system
    /// again takes no more memory.
    pub(crate) fn granted(&'static self, rights: &DynamicRights) -> &'static Self {
        type Request = (usize, [Vec<(usize, bool)>; 5]);
        static GRANTED: LazyLock<Mutex<HashMap<Request, &'static Access>>> = LazyLock::new(Mutex::default);
        assert!(self.dynamic.is_none(), "a system is given its `DynamicAccess` once");
        let borrows = |list: &[(&Info, bool)]| list.iter().map(|(info, writes)| (info.id.index(), *writes)).collect();
        let types = |list: &[&Info]| list.iter().map(|info| (info.id.index(), false)).collect();
        let DynamicRights { components, resources, watches, receives, sends } = rights;
        let lists = [borrows(components), borrows(resources), types(watches), types(receives), types(sends)];

        let declare = |access: &mut Self| {
            access.dynamic = Some(Box::leak(Box::new(rights.clone())));
            access.query(Box::leak(Box::new(QueryInfo::of_rights(components, watches))));
            resources.iter().for_each(|&(info, writes)| access.resource(info, writes));
            access.receives.extend(receives.iter().map(topic));
            access.sends.extend(sends.iter().map(topic));
        };
        let mut granted = GRANTED.lock().unwrap_or_else(PoisonError::into_inner);
        let request = (std::ptr::from_ref(self).addr(), lists);
        granted.entry(request).or_insert_with(|| Box::leak(Box::new(self.extended(&declare))))
    }
}

/// A channel, and the name of its events.
fn topic(&channel: &&'static Info) -> (&'static Info, String) {
    let event = channel.name.strip_prefix("Channel<").and_then(|rest| rest.strip_suffix('>'));
    (channel, event.unwrap_or(&channel.name).into())
}

impl System {
    #[track_caller]
    pub(crate) fn granted(mut self, rights: &DynamicRights) -> Self {
        let Work::Function { access, .. } = &mut self.work else { panic!("a group cannot be given a `DynamicAccess`") };
        *access = access.granted(rights);
        self
    }
}
