//! A small game, and a Bevy app that shows it.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude as bevy;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use dacapo::Button;
use dacapo::mirror::{Blender, Mirror};
use dacapo::prelude::*;
use dacapo_bevy::*;
use serde::{Deserialize, Serialize};

pub const DELTA: f32 = 1.0 / 16.0;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Place(pub f32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Colour(pub usize);

/// A player has fired its shot of this number.
#[derive(Event, Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Fired(pub usize, pub u32);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Shots(pub [u32; 2]);

fn fly(mut all: Query<&mut Place>) {
    all.for_each(|place| place.0 += 1.0);
}

fn fire(triggers: Input<Button>, mut shots: ResMut<Shots>, mut fired: EventWriter<Fired>, mut commands: Commands) {
    for player in (0..2).filter(|&player| triggers.get(player).is_some_and(|it| it.was_pressed())) {
        shots.0[player] += 1;
        fired.send(Fired(player, shots.0[player]));
        commands.spawn((Place(0.0), Colour(player)));
    }
}

pub fn rules() -> Schedule {
    Schedule::new().with(fly).with(fire)
}

pub fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Shots::default());
    world
}

#[cfg(any(feature = "inspect", all(feature = "session", feature = "online")))]
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Place>("place").component::<Colour>("colour");
    registry.resource::<Shots>("shots").event::<Fired>("fired");
    registry
}

#[derive(bevy::Component, Clone, PartialEq, Debug)]
pub struct Paint(pub usize);

/// The predicted and the confirmed events that have arrived.
#[derive(bevy::Resource, Default)]
pub struct Heard(pub Vec<Fired>, pub Vec<Fired>);

fn listen(
    mut predicted: bevy::MessageReader<Predicted<Fired>>,
    mut confirmed: bevy::MessageReader<Confirmed<Fired>>,
    mut heard: bevy::ResMut<Heard>,
) {
    heard.0.extend(predicted.read().map(|it| it.0.clone()));
    heard.1.extend(confirmed.read().map(|it| it.0.clone()));
}

pub struct Stage(pub App);

impl Stage {
    pub fn new<D: Driver>(world: World, driver: D) -> Self {
        let places = Mirror::new::<&Place, ()>(|place| Pose(Transform::from_xyz(place.0, 0.0, 0.0)));
        let mut app = App::new();
        app.add_plugins((TimePlugin, DacapoPlugin::<D>::default()))
            .insert_resource(GameWorld::new(world))
            .insert_non_send(driver)
            .mirror_component(Mirror::new::<&Colour, ()>(|colour| Paint(colour.0)))
            .mirror_transform(Blender::new(places))
            .add_predicted::<Fired>()
            .add_confirmed::<Fired>()
            .init_resource::<Heard>()
            .add_systems(Update, listen);
        let mut stage = Self(app);
        stage.frame(0.0);
        stage
    }

    pub fn local() -> Self {
        Self::new(new_world(), LocalGame::<Button>::new(rules(), DELTA).with_history(History::new(99)))
    }

    /// Runs a frame that is this many ticks long.
    pub fn frame(&mut self, ticks: f32) -> &mut Self {
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(ticks * DELTA))).update();
        self
    }

    pub fn press(&mut self, player: usize) -> &mut Self {
        self.0.world_mut().resource_mut::<Controls<Button>>().set(player, Button::new(false, true));
        self
    }

    pub fn game(&mut self) -> &mut GameWorld {
        self.0.world_mut().resource_mut::<GameWorld>().into_inner()
    }

    pub fn world(&mut self) -> &mut World {
        self.game().world_mut()
    }

    pub fn heard(&self) -> &Heard {
        self.0.world().resource()
    }

    pub fn twin(&self, entity: Entity) -> Option<bevy::Entity> {
        self.0.world().resource::<Twins>().get(entity)
    }

    /// Each twin's entity, paint and place, sorted.
    pub fn scene(&mut self) -> Vec<(Entity, Option<usize>, f32)> {
        let mut twins = self.0.world_mut().query::<(&Twin, Option<&Paint>, &Transform)>();
        let describe = |(twin, paint, at): (&Twin, Option<&Paint>, &Transform)| {
            (twin.entity(), paint.map(|paint| paint.0), at.translation.x)
        };
        let mut scene = Vec::from_iter(twins.iter(self.0.world()).map(describe));
        scene.sort_by_key(|twin| twin.0);
        scene
    }
}
