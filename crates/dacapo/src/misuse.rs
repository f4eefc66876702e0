//! Programs that must not compile.
//!
//! Only a nightly compiler checks the error codes. So each program has a twin that differs in one place and
//! must compile, which shows on any compiler that this place is what is refused.

/// `name: "code", "before" ["wrong" | "right"] "after";`
macro_rules! refused {
    ($($name:ident: $code:literal, $before:literal [$wrong:literal | $right:literal] $after:literal;)*) => {$(
        #[doc = concat!("```compile_fail,", $code, "\n", program!($before, $wrong, $after), "\n```")]
        #[doc = concat!("```no_run\n", program!($before, $right, $after), "\n```")]
        mod $name {}
    )*};
}

macro_rules! program {
    ($($part:literal),*) => {
        concat!(
            "use dacapo::prelude::*;\n",
            "#[derive(Component, Resource, Event, Clone, PartialEq, Eq, Hash)] struct Plain(u32);\n",
            "#[derive(Component, Clone)] #[component(sparse)] struct Sparse;\n",
            "#[derive(Component, Clone, PartialEq, Debug)] #[component(tracked)] struct Tracked;\n",
            "#[derive(Component, Clone, PartialEq, Eq, Hash)] #[component(indexed)] struct Indexed;\n",
            "#[derive(Component, Resource)] #[component(transient)] #[resource(transient)] struct Transient;\n",
            "let mut world = World::new();\n",
            "let entity = world.spawn(Plain(0));\n",
            $($part, " "),*
        )
    };
}

// Two views of one value.
refused! {
    two_items_of_one_query: "E0499",
        "let mut query = world.query::<&mut Plain>(); let one = query.get_mut(entity);"
        ["query.get_mut(entity);" | ""] "drop(one);";
    reading_while_iterating_mutably: "E0502",
        "let mut query = world.query::<&mut Plain>(); for _ in query.iter_mut() {" ["query.get(entity);" | ""] "}";
    reading_inside_for_each: "E0502",
        "let mut query = world.query::<&mut Plain>(); query.for_each(|_| {" ["query.get(entity);" | ""] "});";
    a_chunk_beside_an_item: "E0499",
        "let mut query = world.query::<&mut Plain>(); let mut all = Vec::new(); query.chunks(|chunk| all.push(chunk));"
        ["query.get_mut(entity);" | ""] "drop(all);";
    items_kept_from_two_parallel_loops: "E0499",
        "let (mut query, mut all) = (world.query::<&mut Plain>(), Vec::new());
        query.par_for_each_with(&mut all, |item, all| all.push(item));" ["query.get_mut(entity);" | ""] "drop(all);";
    spawning_while_a_query_is_open: "E0502",
        "let query = world.query_ref::<&Plain, ()>();" ["world.spawn(());" | ""] "query.count();";
    restoring_under_a_borrow: "E0502",
        "let before = world.snapshot().unwrap(); let value = world.get::<Plain>(entity);"
        ["world.restore(&before).unwrap();" | ""] "value.is_some();";
    writing_through_a_shared_world: "E0277", "world.query_ref::<" ["Option<&mut Plain>" | "Option<&Plain>"] ", ()>();";
    a_world_kept_past_its_turn: "E0499",
        "fn system(mut set: ParamSet<(&World, ResMut<Plain>)>) { let seen = set.p0();" ["set.p1();" | ""] "seen.len(); }";
    a_hook_holding_a_resource_twice: "E0502",
        "world.on_add(|_: &Plain, hook| { let old = hook.resource::<Plain>();"
        ["hook.resource_mut::<Plain>();" | ""] "let _ = old.clone(); });";
}

// Borrows that outlive what they came from.
refused! {
    a_query_kept_by_its_system: "E0521",
        "let mut kept = Vec::new(); world.run(|query: Query<&Plain>| kept.push(" ["query" | "query.count()"] "));";
    a_resource_kept_by_its_system: "E0521",
        "let mut kept = Vec::new(); world.run(|value: ResMut<Plain>| kept.push(" ["value" | "value.0"] "));";
    an_event_kept_by_its_system: "E0521",
        "let mut kept = Vec::new(); world.run(|mut events: EventReader<Plain>| kept.extend(events.read()"
        ["" | ".cloned()"] "));";
    an_item_kept_from_a_pair: "E0521",
        "let mut kept = Vec::new(); world.query::<&mut Plain>().for_each_pair(|one, _| kept.push(" ["one" | "one.0"] "));";
    a_value_kept_by_a_hook: "E0521",
        "let kept = std::sync::Mutex::new(Vec::new()); world.on_remove(move |value: &Plain, _| kept.lock().unwrap().push("
        ["value" | "value.0"] "));";
    a_command_that_borrows: "E0373",
        "fn system(mut commands: Commands) { let local = 1; commands.queue(" ["" | "move"] "|_| assert!(local > 0)); }";
    a_value_that_outlives_its_snapshot: "E0505",
        "let before = world.snapshot().unwrap(); let value = before.get::<Plain>(&world, entity);"
        ["drop(before);" | ""] "value.is_some();";
}

// Values that may not cross threads.
refused! {
    a_component_that_is_not_sync: "E0277",
        "#[derive(Component, Clone)] struct Shared(" ["std::cell::Cell<u32>" | "u32"] ");";
    a_command_that_is_not_send: "E0277",
        "fn system(mut commands: Commands) { let shared =" ["std::rc::Rc" | "std::sync::Arc"]
        "::new(1); commands.queue(move |_| drop(shared)); }";
    a_parallel_loop_that_is_not_sync: "E0277",
        "let count = std::cell::Cell::new(0); world.query::<&Plain>()." ["par_for_each" | "for_each"] "(|_| count.set(1));";
}

// What a type's declaration rules out. These are constant assertions, so they fail when the program is built.
refused! {
    writing_a_name: "E0080", "world.get_mut::<" ["Name" | "Plain"] ">(entity);";
    writing_a_relation_in_a_query: "E0080", "world.query::<&mut" ["ChildOf" | "Plain"] ">();";
    writing_an_indexed_value_lazily: "E0080", "world.query::<Mut<" ["Indexed" | "Plain"] ">>();";
    writing_indexed_values_together: "E0080", "world.get_disjoint_mut::<" ["Indexed" | "Plain"] ", 1>([entity]);";
    finding_without_an_index: "E0080", "world.find(&" ["Plain(0)" | "Indexed"] ").count();";
    a_change_filter_without_tracking: "E0080", "world.run(|_: Query<(), Changed<" ["Plain" | "Tracked"] ">>| {});";
    removals_without_tracking: "E0080",
        "world.events::<Removed<" ["Plain" | "Tracked"] ">>().for_each(|(_, removed)| _ = removed.entity());";
    chunks_of_a_sparse_component: "E0080", "world.query::<&" ["Sparse" | "Plain"] ">().chunks(|_| {});";
    disabling_cosmetic: "E0080", "world.disable::<" ["Cosmetic" | "Plain"] ">(entity);";
    toggling_cosmetic: "E0080", "world.run(|_: Query<Toggle<" ["Cosmetic" | "Plain"] ">>| {});";
    removing_cosmetic: "E0080", "world.remove::<" ["Cosmetic" | "Plain"] ">(entity);";
    writing_time: "E0080", "world.run(|_: ResMut<" ["Time" | "Plain"] ">| {});";
    removing_time: "E0080", "world.remove_resource::<" ["Time" | "Plain"] ">();";
    a_hook_on_what_is_not_state: "E0080", "world.on_add(|_: &" ["Transient" | "Plain"] ", _| {});";
    rebuilding_state: "E0080", "Schedule::new().with(rebuild(|_: &Plain|" ["Sparse" | "Transient"] "));";
    a_view_inserting_state: "E0080",
        "View::new().with(|mut commands: ViewCommands| commands.insert_resource(" ["Plain(0)" | "Transient"] "));";
    a_view_removing_state: "E0080",
        "View::new().with(|mut commands: ViewCommands| commands.remove_resource::<" ["Plain" | "Transient"] ">());";
}
