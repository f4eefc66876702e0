//! One page of the entities that match a search, in one pass over the slots.

use crate::base::{SlotIndex, TableId};
use crate::component::Info;
use crate::data::registry::entry::Role;
use crate::data::{DataError, Registry};
use crate::{ChildOf, Entity, Name, World};

/// What an entity must be like. The default matches all but the cosmetic ones.
#[derive(Debug, Default)]
pub struct Search<'a> {
    /// Part of its name, in any case; or its whole id, or its index.
    pub name: &'a str,
    /// The registered names of components that it has, enabled or not.
    pub with: Vec<&'a str>,
    /// `Some(None)` asks for entities that have no parent.
    pub parent: Option<Option<Entity>>,
}

/// How many entities match, and `limit` of them from `offset` on. Children come in their own order, and all
/// else by index, which no tick disturbs.
pub fn search(
    world: &World,
    registry: &Registry,
    search: &Search<'_>,
    offset: usize,
    limit: usize,
) -> Result<(usize, Vec<Entity>), DataError> {
    let store = &world.state;
    let infos = search.with.iter().map(|name| Ok(registry.entry(Role::Component, name)?.info));
    let infos: Vec<_> = infos.collect::<Result<_, DataError>>()?;
    let (sparse, dense): (Vec<&Info>, Vec<&Info>) = infos.into_iter().partition(|info| info.sparse);
    let has_dense = |table| dense.iter().all(|info| store.tables().column(info, table).is_some());
    let tables: Vec<_> = store.tables().ids().map(has_dense).collect();
    let (word, part) = (search.name.trim(), search.name.to_lowercase());
    // `7v` is an id that is still being typed.
    let (id, index) = (super::parse_entity(word), word.strip_suffix('v').unwrap_or(word).parse().ok());

    let (mut total, mut page) = (0, Vec::new());
    let mut consider = |entity: Entity, table: TableId| {
        let numbered = id == Some(entity) || index == Some(entity.index());
        let named = || numbered || store.get::<Name>(entity).is_some_and(|name| contains(name, &part));
        let has_sparse = || sparse.iter().all(|info| store.is_enabled(info, entity).is_some());
        if tables[table.index()] && has_sparse() && (part.is_empty() || named()) {
            if total >= offset && page.len() < limit {
                page.push(entity);
            }
            total += 1;
        }
    };
    if let Some(Some(parent)) = search.parent {
        for child in world.relations::<ChildOf>().sources(world.entity(parent)?.id()) {
            store.entities().locate(child).into_iter().for_each(|slot| consider(child, slot.table));
        }
    } else {
        let links = store.links(Info::of::<ChildOf>()).filter(|_| search.parent.is_some());
        for (index, &slot) in (0..).map(SlotIndex).zip(store.entities().slots.iter()) {
            if slot.is_occupied() && links.is_none_or(|links| links.target(index).is_none()) {
                consider(store.entities().handles().of(index, slot), slot.table);
            }
        }
    }
    Ok((total, page))
}

/// `part` is in lower case, and not empty.
fn contains(name: &str, part: &str) -> bool {
    if name.is_ascii() {
        name.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    } else {
        name.to_lowercase().contains(part)
    }
}
