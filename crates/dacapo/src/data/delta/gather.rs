//! Looking up and encoding the present values of what has changed.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::difference::Change;
use super::references::{Outgoing, Referrers};
use super::visible::{Visible, links_of};
use super::wire::{Delta, DeltaHeader, Section};
use crate::base::sort_by_key;
use crate::data::codec::entity::with_entity_names;
use crate::data::error::Result;
use crate::data::registry::entry::Entry;
use crate::store::Values;
use crate::{Entity, World};

/// `changes` are sorted. What each value refers to is noted in `referrers`.
pub(super) fn gather<'t>(
    header: DeltaHeader,
    world: &World,
    now: &Visible,
    types: &'t [Entry],
    changes: impl Iterator<Item = Change>,
    referrers: &mut Referrers,
) -> Result<Delta<'t, Vec<u8>>> {
    let blank = |type_at: usize| Section {
        name: &types[type_at].name,
        version: types[type_at].version(),
        ..Section::default()
    };
    let mut delta = Delta { header, left: vec![], entered: vec![], components: vec![], resources: vec![] };
    let (names, mut sections, mut ordered) = (Rc::new(Outgoing::new(now)), BTreeMap::new(), Vec::new());
    with_entity_names(Some(names.clone()), || {
        for change in changes {
            match change {
                Change::Left(entity) => delta.left.extend((header.base != 0).then_some(entity)),
                Change::Entered(entity) => delta.entered.push(entity),
                Change::Component(type_at, entity) => {
                    let section = sections.entry(type_at).or_insert_with(|| blank(type_at));
                    let mut unseen = Vec::new();
                    let target = add_component(world, now, &types[type_at], entity, section, &mut unseen)?;
                    ordered.extend(target.filter(|&target| now.shows(target)).map(|target| (type_at, target)));
                    let mut referred = names.take();
                    referred.extend(target.into_iter().chain(unseen));
                    referrers.set(change, referred);
                }
                Change::Order(type_at, target) => ordered.push((type_at, target)),
                Change::Resource(type_at) => {
                    let section: &mut Section<_> = delta.resources.push_mut(blank(type_at));
                    if let Some(value) = now.snapshot.resource(world, types[type_at].info) {
                        types[type_at].encode(value, &mut section.values)?;
                    }
                    referrers.set(change, names.take());
                }
            }
        }
        Result::<()>::Ok(())
    })?;
    sort_by_key(&mut ordered, |&pair| pair);
    ordered.dedup();
    for (type_at, target) in ordered {
        let links = links_of(world, types[type_at].info).into_iter();
        let order: Vec<_> = links.flat_map(|links| now.sources(links, target.slot())).collect();
        if order.len() > 1 {
            sections.entry(type_at).or_insert_with(|| blank(type_at)).orders.push(order);
        }
    }
    delta.components.extend(sections.into_values());
    Ok(delta)
}

/// Returns a relation's target. One whose target is not shown counts as removed. Edges to entities that are not shown
/// are left out, and those entities are added to `unseen`.
fn add_component(
    world: &World,
    now: &Visible,
    entry: &Entry,
    entity: Entity,
    section: &mut Section<Vec<u8>>,
    unseen: &mut Vec<Entity>,
) -> Result<Option<Entity>> {
    let (mut found, mut copy) = (now.snapshot.component(world, entry.info, entity), None);
    if let Some(((value, enabled), edges)) = found.zip(entry.info.edges) {
        unseen.extend((edges.list)(value.as_any()).targets().filter(|&target| !now.shows(target)));
        if unseen.len() == (edges.list)(value.as_any()).len() {
            found = None;
        } else if !unseen.is_empty() {
            let copy = copy.insert(Values::default());
            copy.push_clone(entry.info, value, enabled);
            (edges.list_mut)(copy.get_mut(0).1).retain(&|target| now.shows(target));
            found = Some((copy.get_ref(0).1, enabled));
        }
    }
    let target = found.and_then(|(value, _)| entry.relation_target(value));
    match found.filter(|_| target.is_none_or(|target| now.shows(target))) {
        Some((value, enabled)) => {
            entry.encode(value, &mut section.values).map_err(|error| error.owned_by(format!("entity {entity}")))?;
            section.owners.push(entity);
            section.disabled.extend((!enabled).then_some(entity));
        }
        None => section.removed.push(entity),
    }
    Ok(target)
}
