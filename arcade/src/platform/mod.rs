//! What differs between a process and a browser's page: arguments, output, the clock, files and sockets.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
pub use browser::*;

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
mod native_relay;
#[cfg(not(target_arch = "wasm32"))]
pub use {native::*, native_relay::*};
