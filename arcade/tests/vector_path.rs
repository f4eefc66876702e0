//! A test binary of its own, because the switch is the whole process's, and because CI builds it a second
//! time: only an optimised build vectorises.

use arcade::games::swarm::Swarm;
use arcade::{Session, Setup};

fn checksum_on(threads: usize) -> u64 {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        // Many splits, the last of them not a whole number of vectors.
        let (count, ticks) = if cfg!(debug_assertions) { (10_003, 20) } else { (100_003, 400) };
        let mut session = Session::of::<Swarm>(Setup { seed: 5, count }).unwrap();
        session.play(ticks).unwrap();
        session.checksum().unwrap()
    })
}

#[test]
fn swarm_is_equal_on_1_2_and_8_threads_and_off_the_vector_path() {
    let expected = checksum_on(1);
    assert_eq!([2, 8].map(checksum_on), [expected; 2]);
    assert!(!dacapo::__private::use_vector_path(false));
    assert_eq!([1, 8].map(checksum_on), [expected; 2]);
}
