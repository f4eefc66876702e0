//! What a world holds, and the memory that it takes.

use crate::column::Rows;
use crate::component::Info;
use crate::data::Registry;
use crate::data::registry::entry::Role;
use crate::store::ComponentColumn;
use crate::{ComponentInfo, World};

/// The memory held for a world's entities, without what their values own.
#[derive(Debug)]
pub struct Memory<'a> {
    /// Each table that has ever had a row.
    pub tables: Vec<MemoryPart<'a>>,
    /// Each sparse component that has ever been stored.
    pub sparse: Vec<MemoryPart<'a>>,
    /// The bytes of the id allocator and the relations' links.
    pub ids: usize,
}

/// A table, or a sparse component.
#[derive(Debug)]
pub struct MemoryPart<'a> {
    /// Sorted. A type that is not registered has its Rust name.
    pub components: Vec<&'a str>,
    /// How many entities it holds.
    pub rows: usize,
    /// Spare capacity, enabled bits and change tracking included.
    pub bytes: usize,
}

/// A resource that a world holds.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ResourceInfo<'a> {
    /// The registered name, or else Rust's.
    pub name: &'a str,
    /// Whether the registry knows it.
    pub registered: bool,
    /// Whether it holds no data.
    pub marker: bool,
}

fn name_of<'a>(registry: &'a Registry, info: &'static Info) -> &'a str {
    registry.entry_of(info).map_or(&info.name, |entry| &entry.name)
}

/// The largest parts come first.
pub fn memory<'a>(world: &World, registry: &'a Registry) -> Memory<'a> {
    let store = &world.state;
    let tables = store.tables().tables.iter().map(|table| {
        let fields = &store.tables().columns[table.columns.clone()];
        let shown = fields.iter().filter(|field| !field.info.hidden);
        let mut components: Vec<_> = shown.map(|field| name_of(registry, field.info)).collect();
        components.sort_unstable();
        let bytes = table.entities.column().bytes() + fields.iter().map(ComponentColumn::bytes).sum::<usize>();
        MemoryPart { components, rows: table.entities.len(), bytes }
    });
    let sparse = store.sparse().columns.iter().filter(|field| !field.info.hidden).map(|field| MemoryPart {
        components: vec![name_of(registry, field.info)],
        rows: field.values.rows().count(),
        bytes: field
            .info
            .with_companions()
            .filter_map(|info| store.sparse().get(info))
            .map(ComponentColumn::bytes)
            .sum(),
    });
    let by_size = |mut parts: Vec<MemoryPart<'a>>| {
        parts.retain(|part| part.bytes > 0);
        parts.sort_by(|one, other| other.bytes.cmp(&one.bytes).then_with(|| one.components.cmp(&other.components)));
        parts
    };
    Memory { tables: by_size(tables.collect()), sparse: by_size(sparse.collect()), ids: store.id_bytes() }
}

/// The program's resources, sorted by name. Events and the library's internal resources are left out.
pub fn resources<'a>(world: &World, registry: &'a Registry) -> Vec<ResourceInfo<'a>> {
    let listed = |info: &'static Info| {
        let (name, registered) = (name_of(registry, info), registry.entry_of(info).is_some());
        let own = info.hidden || info.channel.is_some() || registered && registry.entry(Role::Resource, name).is_err();
        (!own).then_some(ResourceInfo { name, registered, marker: info.vtable.size() == 0 })
    };
    let mut resources: Vec<_> = world.resources.present().filter_map(|field| listed(field.info)).collect();
    resources.sort();
    resources
}

/// Whether a component holds no data.
pub fn is_marker(component: ComponentInfo) -> bool {
    component.info.vtable.size() == 0
}
