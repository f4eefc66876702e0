//! Putting it all into an app.

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use dacapo::mirror::{Blender, Mirror};

use crate::feeds::Feeds;
use crate::{Confirmed, Controls, Driver, Pose, Predicted, Twins, drivers, events, twins};

/// Runs the [`Driver`] `D` in each frame in which it and a [`GameWorld`](crate::GameWorld) are there.
///
/// An app that offers several kinds of game adds one for each, and inserts the driver that the player chooses. It needs
/// Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
pub struct DacapoPlugin<D>(PhantomData<fn(D)>);

/// The steps of a frame, in this order. They are in Bevy's `RunFixedMainLoop`, after it has read its input devices and
/// before `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DacapoSystems {
    /// For your systems that set the [`Controls`], give commands or rewind.
    Input,
    /// The driver runs the ticks that are due.
    Advance,
    /// The game's events are written as messages.
    Events,
    /// Twins are spawned, changed, moved and despawned.
    Mirror,
}

impl<D: Driver> Plugin for DacapoPlugin<D> {
    fn build(&self, app: &mut App) {
        with_core(app)
            .init_resource::<Controls<D::Input>>()
            .add_systems(RunFixedMainLoop, drivers::advance::<D>.in_set(DacapoSystems::Advance));
    }
}

impl<D> Default for DacapoPlugin<D> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<D> fmt::Debug for DacapoPlugin<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DacapoPlugin").finish_non_exhaustive()
    }
}

/// Adds what all drivers and mirrors share, once.
fn with_core(app: &mut App) -> &mut App {
    if app.world().contains_resource::<Twins>() {
        return app;
    }
    let steps = (DacapoSystems::Input, DacapoSystems::Advance, DacapoSystems::Events, DacapoSystems::Mirror).chain();
    let steps =
        steps.after(RunFixedMainLoopSystems::BeforeFixedMainLoop).before(RunFixedMainLoopSystems::FixedMainLoop);
    app.insert_resource(Twins::new())
        .init_resource::<Feeds>()
        .configure_sets(RunFixedMainLoop, steps)
        .add_systems(RunFixedMainLoop, twins::follow.in_set(DacapoSystems::Mirror))
}

/// Says what a Bevy [`App`] is shown of the game.
pub trait DacapoAppExt: sealed::IsApp {
    /// Gives each entity of the mirror a [`Twin`](crate::Twin), and keeps its value there as a component.
    ///
    /// The value is inserted anew when it changes, so `On<Add, C>`, `On<Insert, C>` and `Changed<C>` work. If a rollback
    /// or a load gives an id to something with another value, that gets a new twin.
    fn mirror_component<C: Component + Clone + PartialEq>(&mut self, mirror: Mirror<C>) -> &mut Self;

    /// Gives each entity of the blender a [`Twin`](crate::Twin), and keeps its blended pose there as the `Transform`.
    fn mirror_transform(&mut self, blender: Blender<Pose>) -> &mut Self;

    /// Writes the game's `E`s as [`Predicted<E>`] messages.
    fn add_predicted<E: dacapo::Event + PartialEq>(&mut self) -> &mut Self;

    /// Writes the game's `E`s as [`Confirmed<E>`] messages.
    fn add_confirmed<E: dacapo::Event>(&mut self) -> &mut Self;
}

mod sealed {
    pub trait IsApp {}

    impl IsApp for bevy_app::App {}
}

impl DacapoAppExt for App {
    fn mirror_component<C: Component + Clone + PartialEq>(&mut self, mirror: Mirror<C>) -> &mut Self {
        with_core(self).world_mut().resource_mut::<Feeds>().components.push(Box::new(mirror));
        self
    }

    fn mirror_transform(&mut self, blender: Blender<Pose>) -> &mut Self {
        with_core(self).world_mut().resource_mut::<Feeds>().poses.push(blender);
        self
    }

    fn add_predicted<E: dacapo::Event + PartialEq>(&mut self) -> &mut Self {
        if self.world().contains_resource::<Messages<Predicted<E>>>() {
            return self;
        }
        let deliver = events::deliver_predicted::<E>.in_set(DacapoSystems::Events);
        with_core(self).add_message::<Predicted<E>>().add_systems(RunFixedMainLoop, deliver)
    }

    fn add_confirmed<E: dacapo::Event>(&mut self) -> &mut Self {
        if self.world().contains_resource::<Messages<Confirmed<E>>>() {
            return self;
        }
        let deliver = events::deliver_confirmed::<E>.in_set(DacapoSystems::Events);
        with_core(self).add_message::<Confirmed<E>>().add_systems(RunFixedMainLoop, deliver)
    }
}
