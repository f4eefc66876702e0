//! `Changed` and `Added` on a client that runs no schedule.

use std::cell::RefCell;

use super::*;

const NOTHING: [[u32; 0]; 2] = [[], []];

#[test]
fn a_clients_view_is_told_once_of_what_each_delta_changed() {
    let (mut link, told) = (Link::new(), RefCell::new([vec![], vec![]]));
    let mut view =
        View::new().with(|changed: Query<&Health, Changed<Health>>, added: Query<&Health, Added<Health>>| {
            told.replace([changed.iter().map(|it| it.0).collect(), added.iter().map(|it| it.0).collect()]);
        });
    let mut look = |world: &mut World| {
        let before = registry().checksum(world).unwrap();
        view.run(world).unwrap();
        assert_eq!(registry().checksum(world).unwrap(), before, "a view changes no state");
        told.take()
    };

    let [orc, _] = [5, 6].map(|health| link.server.spawn(Health(health)));
    link.sync();
    assert_eq!(look(&mut link.client), [[5, 6], [5, 6]]);
    assert_eq!(look(&mut link.client), NOTHING);

    link.server.require_mut::<Health>(orc).unwrap().0 = 4;
    let unacknowledged = link.delta();
    link.replica.apply(&registry(), &mut link.client, &unacknowledged).unwrap();
    assert_eq!(look(&mut link.client), [vec![4], vec![]]);

    // This delta repeats the orc's value.
    link.server.spawn(Health(7));
    link.sync();
    assert_eq!(look(&mut link.client), [[7], [7]]);
}
