//! The derive macros of dacapo.
