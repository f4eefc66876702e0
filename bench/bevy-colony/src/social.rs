//! Alliances and squads.

use bevy_ecs::prelude::*;

use crate::parts::*;

pub fn befriend(pacts: Query<&Pact>, mut friends: ResMut<Friends>) {
    friends.0 = std::array::from_fn(|team| 1 << team);
    for &Pact(a, b) in &pacts {
        friends.0[usize::from(a)] |= 1 << b;
        friends.0[usize::from(b)] |= 1 << a;
    }
}

pub fn promote(mut squads: Query<(Entity, &mut Squad, Option<&Members>)>, mut commands: Commands) {
    for (entity, mut squad, members) in &mut squads {
        if squad.leader.is_none() {
            squad.leader = members.and_then(|members| members.iter().next());
            if squad.leader.is_none() {
                commands.entity(entity).despawn();
            }
        }
    }
}

/// Starts from the few units that are in buildings, and not from every squad.
pub fn shelter(
    guests: Query<(Entity, &Inside, &Team, &InSquad)>,
    squads: Query<(&Squad, &Members)>,
    friends: Res<Friends>,
    mut units: Query<&mut Sheltered>,
) {
    for mut flags in units.contiguous_iter_mut().unwrap() {
        flags.bypass_change_detection().fill(Sheltered(false));
    }
    for (guest, host, team, squad) in &guests {
        if host.0 != team.0
            && friends.0[usize::from(team.0)] >> host.0 & 1 == 1
            && let Ok((squad, members)) = squads.get(squad.0)
            && squad.leader == Some(guest)
        {
            members.iter().for_each(|member| units.get_mut(member).unwrap().0 = true);
        }
    }
}

pub fn rally(mut units: Query<(&InSquad, &Pos, &Legs, &mut Vel)>, squads: Query<&Squad>) {
    units.iter_mut().for_each(|(squad, at, legs, mut vel)| {
        if let Some(to) = squads.get(squad.0).ok().and_then(|squad| squad.rally) {
            vel.0 = legs.toward(at.0, to);
        }
    });
}
