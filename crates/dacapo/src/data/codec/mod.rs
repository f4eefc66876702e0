//! Values as JSON, as MessagePack and as the input of a hash. Nothing here knows of registries or worlds.
//!
//! A type joins in by implementing [`SerdeType`], and is then used through `&dyn` [`Codec`].

pub(crate) mod binary;
pub(crate) mod builtin;
mod compare;
pub(crate) mod document;
mod edges;
pub(crate) mod entity;
mod erased;
pub(crate) mod hash;
pub(crate) mod json;
mod rust_type;
mod serde_type;
pub(crate) mod shape;
mod unfit;

pub(crate) use erased::Codec;
pub(crate) use rust_type::RustType;
pub(crate) use serde_type::SerdeType;
