//! Rapier inside the world: its state is one resource, and an entity holds a handle into it.

use std::sync::mpsc::channel;

use dacapo::prelude::*;
use rapier2d::prelude::{
    ActiveEvents, ChannelEventCollector, ColliderBuilder, ColliderHandle, CollisionEvent, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle, Vector,
};
use serde::{Deserialize, Serialize};

/// All of rapier's state, contacts and free lists included: they decide the next step as much as positions do.
#[derive(Resource, Default, Serialize, Deserialize)]
#[resource(deref)]
pub struct Engine(PhysicsWorld);

/// Rapier's world is not `Clone`, because of its scratch space. This copies exactly the fields that it serialises.
impl Clone for Engine {
    fn clone(&self) -> Self {
        Self(PhysicsWorld {
            gravity: self.gravity,
            integration_parameters: self.integration_parameters,
            islands: self.islands.clone(),
            broad_phase: self.broad_phase.clone(),
            narrow_phase: self.narrow_phase.clone(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            impulse_joints: self.impulse_joints.clone(),
            multibody_joints: self.multibody_joints.clone(),
            soft_bodies: self.soft_bodies.clone(),
            physics_pipeline: Default::default(),
            collision_pipeline: Default::default(),
            ccd_solver: Default::default(),
        })
    }
}

/// An outline, in metres. An entity that has one and a [`Placement`] is given a [`Body`].
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub enum Shape {
    /// A disc of this radius.
    Ball(f32),
    /// A box of this half width and half height.
    Box(f32, f32),
}

/// Where a body starts, and from then on a copy of where rapier has it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Metres to the right of the middle.
    pub x: f32,
    /// Metres above the ledge.
    pub y: f32,
    /// Radians, anticlockwise.
    pub angle: f32,
}

/// Marks a body that never moves.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Fixed;

/// An entity's rigid body. It is state, so it is rewound and saved together with the [`Engine`] that it points into.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Body(pub RigidBodyHandle);

/// Two bodies began to touch.
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Touched(pub [Entity; 2]);

/// Gives a world an engine, and frees a body however its entity loses it. No hook fires on a rewind or a load,
/// and none is needed: the engine is replaced along with the handles.
pub fn install(world: &mut World) {
    world.insert_resource(Engine::default());
    world.on_remove(|body: &Body, hook| _ = hook.resource_mut::<Engine>().remove_body(body.0));
}

pub fn add_bodies(
    new: Query<(Entity, &Shape, &Placement, Has<Fixed>), Without<Body>>,
    mut engine: ResMut<Engine>,
    mut commands: Commands,
) {
    for (entity, &shape, place, fixed) in new {
        let body = if fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let collider = match shape {
            Shape::Ball(radius) => ColliderBuilder::ball(radius).restitution(0.6),
            Shape::Box(half_width, half_height) => ColliderBuilder::cuboid(half_width, half_height),
        };
        let (handle, _) = engine.insert(
            body.translation(Vector::new(place.x, place.y)).rotation(place.angle),
            collider.active_events(ActiveEvents::COLLISION_EVENTS).user_data(entity.to_bits().into()),
        );
        commands.insert(entity, Body(handle));
    }
}

pub fn step(mut engine: ResMut<Engine>, time: Res<Time>, mut touched: EventWriter<Touched>) {
    let (sender, collisions) = channel();
    engine.integration_parameters.dt = time.delta();
    engine.step_with_events(&(), &ChannelEventCollector::new(sender, channel().0, channel().0));
    let owner = |collider: ColliderHandle| Entity::from_bits(engine.colliders.get(collider)?.user_data as u64);
    for collision in collisions.try_iter() {
        if let CollisionEvent::Started(one, other, _) = collision
            && let (Some(one), Some(other)) = (owner(one), owner(other))
        {
            touched.send(Touched([one, other]));
        }
    }
}

pub fn copy_placements(mut bodies: Query<(&Body, &mut Placement), Without<Fixed>>, engine: Res<Engine>) {
    bodies.for_each(|(body, place)| {
        let body = &engine.bodies[body.0];
        *place = Placement { x: body.translation().x, y: body.translation().y, angle: body.rotation().angle() };
    });
}
