//! Looking up and encoding the present values of what has changed.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::difference::Change;
use super::references::{Outgoing, Referrers};
use super::visible::{Visible, links_of};
use super::wire::{Delta, Header, Section};
use crate::data::entity::with_entity_names;
use crate::data::entry::Entry;
use crate::data::error::Result;
use crate::sort::sort_by_key;
use crate::{Entity, World};

/// `changes` are sorted. What each value refers to is noted in `referrers`.
pub(super) fn gather<'t>(
    header: Header,
    world: &World,
    now: &Visible,
    types: &'t [Entry],
    changes: impl Iterator<Item = Change>,
    referrers: &mut Referrers,
) -> Result<Delta<'t, Vec<u8>>> {
    let blank = |kind: usize| Section { name: &types[kind].name, version: types[kind].version(), ..Section::default() };
    let mut delta = Delta { header, left: vec![], entered: vec![], components: vec![], resources: vec![] };
    let (names, mut sections, mut ordered) = (Rc::new(Outgoing::new(now)), BTreeMap::new(), Vec::new());
    with_entity_names(Some(names.clone()), || {
        for change in changes {
            match change {
                Change::Left(entity) => delta.left.extend((header.base != 0).then_some(entity)),
                Change::Entered(entity) => delta.entered.push(entity),
                Change::Component(kind, entity) => {
                    let section = sections.entry(kind).or_insert_with(|| blank(kind));
                    let target = add_component(world, now, &types[kind], entity, section)?;
                    ordered.extend(target.filter(|&target| now.shows(target)).map(|target| (kind, target)));
                    let mut referred = names.take();
                    referred.extend(target);
                    referrers.set(change, referred);
                }
                Change::Order(kind, target) => ordered.push((kind, target)),
                Change::Resource(kind) => {
                    let section: &mut Section<_> = delta.resources.push_mut(blank(kind));
                    if let Some(value) = now.snapshot.resource(world, types[kind].info) {
                        types[kind].encode(value, &mut section.values)?;
                    }
                    referrers.set(change, names.take());
                }
            }
        }
        Result::<()>::Ok(())
    })?;
    sort_by_key(&mut ordered, |&pair| pair);
    ordered.dedup();
    for (kind, target) in ordered {
        let links = links_of(world, types[kind].info).into_iter();
        let order: Vec<_> = links.flat_map(|links| now.sources(links, target.index())).collect();
        if order.len() > 1 {
            sections.entry(kind).or_insert_with(|| blank(kind)).orders.push(order);
        }
    }
    delta.components.extend(sections.into_values());
    Ok(delta)
}

/// Returns a relation's target. One whose target is not shown counts as removed.
fn add_component(
    world: &World,
    now: &Visible,
    entry: &Entry,
    entity: Entity,
    section: &mut Section<Vec<u8>>,
) -> Result<Option<Entity>> {
    let found = now.snapshot.component(world, entry.info, entity);
    let target = found.zip(entry.info.relation).map(|((value, _), relation)| (relation.target)(value));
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
