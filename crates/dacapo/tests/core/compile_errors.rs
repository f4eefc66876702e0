//! The messages of the checks that stop a build, read by making the same checks at run time.
//! `src/misuse.rs` shows that each does stop the build.

use std::panic::catch_unwind;

use dacapo::prelude::*;

use crate::support::*;

#[derive(Relation, Clone)]
struct Chases(Entity);

#[test]
fn a_use_that_a_types_declaration_rules_out_is_refused_with_its_name() {
    let checks: [(fn(), &str); 7] = [
        (|| A::SPEC.assert_tracked(), "`A` is not tracked"),
        (|| Chases::SPEC.assert_mutable(), "`Chases` is a relation"),
        (|| ChildOf::SPEC.assert_mutable(), "`ChildOf` is a relation"),
        (|| Sprite::SPEC.assert_hookable(), "`Sprite` is `transient` or `derived`"),
        (|| B::SPEC.assert_indexed(), "`B` cannot be found by value"),
        (|| Sparse::SPEC.assert_in_tables(), "`Sparse` is stored sparsely"),
        (|| Log::SPEC.assert_not_state(), "`Log` is state"),
    ];
    for (check, start) in checks {
        let message = catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
        assert!(message.starts_with(start), "{message}");
    }
}
