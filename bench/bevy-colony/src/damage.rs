//! Wounds and deaths, and the hits that they cause in turn.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;

use crate::parts::*;

/// A link in a chain reaction.
pub enum Link {
    Hit(Hit),
    Death(Entity),
}

pub fn find_neighbours(mut bombs: Query<(Entity, &Pos, &mut Volatile)>, grid: Res<UnitGrid>) {
    bombs.par_iter_mut().for_each(|(unit, at, mut bomb)| {
        let bomb = bomb.bypass_change_detection();
        bomb.neighbour = grid.0.nearest(at.0, bomb.radius, |spot| spot.value != unit).map(|spot| spot.value);
    });
}

/// Lands the waiting hits, and what follows from them, first in and first out as the game's observers do. It is one
/// system, which is much faster than bevy's observers.
pub fn resolve(
    mut victims: Query<(&mut Health, Option<&Armor>, &Sheltered, Option<&Thorns>)>,
    bombs: Query<&Volatile>,
    mut hits: ResMut<Hits>,
    mut dead: ResMut<Dead>,
    mut tally: ResMut<Tally>,
    mut chain: Local<VecDeque<Link>>,
) {
    let (dead, tally, chain) = (&mut dead.0, &mut *tally, &mut *chain);
    let mut land = |hit: Hit, chain: &mut VecDeque<Link>| {
        let Ok((mut health, armor, sheltered, thorns)) = victims.get_mut(hit.target) else { return };
        let health = &mut health.bypass_change_detection().0;
        if *health > 0.0 {
            tally.hits += 1;
            *health -= hit.amount * (1.0 - armor.map_or(0.0, |armor| armor.0)) * if sheltered.0 { 0.5 } else { 1.0 };
            if *health <= 0.0 {
                tally.deaths += 1;
                chain.push_back(Link::Death(hit.target));
            }
        }
        if let (Some(target), Some(thorns)) = (hit.by, thorns) {
            chain.push_back(Link::Hit(Hit { target, by: None, amount: thorns.0 }));
        }
    };
    hits.0.drain(..).for_each(|hit| land(hit, chain));
    while let Some(link) = chain.pop_front() {
        match link {
            Link::Hit(hit) => land(hit, chain),
            Link::Death(unit) => {
                dead.push(unit);
                if let Ok(&Volatile { neighbour: Some(target), damage, .. }) = bombs.get(unit) {
                    chain.push_back(Link::Hit(Hit { target, by: None, amount: damage }));
                }
            }
        }
    }
}

/// Despawns the dead and their buffs, and enrages those who hunted them.
pub fn bury(
    mut dead: ResMut<Dead>,
    hunters: Query<(Entity, &Target)>,
    buffs: Query<(Entity, &Buff)>,
    members: Query<&InSquad>,
    mut squads: Query<&mut Squad>,
    tick: Res<Tick>,
    mut commands: Commands,
) {
    if dead.0.is_empty() {
        return;
    }
    let is_dead = lookup(&dead.0);
    let mut rages = Vec::new();
    hunters.iter().for_each(|(hunter, target)| {
        if target.0.is_some_and(&is_dead) && !is_dead(hunter) {
            rages.push(Buff { on: hunter, effect: Effect::Rage(0.5), until: tick.0 + 60 });
        }
    });
    commands.spawn_batch(rages);
    buffs.iter().filter(|(_, buff)| is_dead(buff.on)).for_each(|(buff, _)| commands.entity(buff).despawn());
    for unit in dead.0.drain(..) {
        let mut squad = squads.get_mut(members.get(unit).unwrap().0).unwrap();
        squad.leader.take_if(|leader| *leader == unit);
        commands.entity(unit).despawn();
    }
}

/// Tells whether an entity that was alive as the tick began is one of these, by a bit for each index.
fn lookup(entities: &[Entity]) -> impl Fn(Entity) -> bool + use<> {
    let place = |entity: Entity| (entity.index_u32() as usize / 64, 1_u64 << (entity.index_u32() % 64));
    let mut words = vec![0; entities.iter().map(|&entity| place(entity).0 + 1).max().unwrap_or(0)];
    entities.iter().map(|&entity| place(entity)).for_each(|(word, bit)| words[word] |= bit);
    move |entity| {
        let (word, bit) = place(entity);
        words.get(word).is_some_and(|word| word & bit != 0)
    }
}
