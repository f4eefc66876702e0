//! The derive macros of dacapo. Use them through that crate, where each is documented with its trait.
#![forbid(unsafe_code)]

mod fields;
mod shown;
mod spec;
mod structs;

use proc_macro::TokenStream;
use syn::DeriveInput;

fn derive(
    input: TokenStream,
    expand: impl FnOnce(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input).and_then(|input| expand(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a type a component. The trait of the same name lists the options.
#[proc_macro_derive(Component, attributes(component))]
pub fn component(input: TokenStream) -> TokenStream {
    derive(input, |input| spec::expand(input, spec::Role::Component))
}

/// Makes a type a resource. The trait of the same name lists the options.
#[proc_macro_derive(Resource, attributes(resource))]
pub fn resource(input: TokenStream) -> TokenStream {
    derive(input, |input| spec::expand(input, spec::Role::Resource))
}

/// Makes a struct a component that points at another entity. The trait of the same name lists the options.
#[proc_macro_derive(Relation, attributes(relation))]
pub fn relation(input: TokenStream) -> TokenStream {
    derive(input, |input| spec::expand(input, spec::Role::Relation))
}

/// Makes a type the data on the edges of a relation with many targets. The trait of the same name lists the options.
#[proc_macro_derive(Edge, attributes(edge))]
pub fn edge(input: TokenStream) -> TokenStream {
    derive(input, spec::edge)
}

/// Makes a type an event.
#[proc_macro_derive(Event)]
pub fn event(input: TokenStream) -> TokenStream {
    derive(input, |input| Ok(spec::event(input)))
}

/// Lets a type's fields be found by name at run time. The trait of the same name lists the options.
#[proc_macro_derive(Fields, attributes(fields))]
pub fn fields(input: TokenStream) -> TokenStream {
    derive(input, shown::expand)
}

/// Makes a struct of components and bundles a bundle.
#[proc_macro_derive(Bundle)]
pub fn bundle(input: TokenStream) -> TokenStream {
    derive(input, structs::bundle)
}

/// Makes a struct of query terms a term.
#[proc_macro_derive(QueryData, attributes(query))]
pub fn query_data(input: TokenStream) -> TokenStream {
    derive(input, structs::query_data)
}

/// Makes a struct of system parameters a parameter.
#[proc_macro_derive(SystemParam)]
pub fn system_param(input: TokenStream) -> TokenStream {
    derive(input, structs::system_param)
}
