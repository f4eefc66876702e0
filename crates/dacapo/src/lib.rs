//! An entity-component-system library whose worlds can be rewound and run again.
