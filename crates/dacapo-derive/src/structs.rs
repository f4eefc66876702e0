//! The derives that give names to the members of a tuple: bundles, query terms and system parameters.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Error, Fields, Lifetime, Result, Type, parse_quote};

use crate::fields::{self, mentions, relife, tuple};

pub fn bundle(input: &DeriveInput) -> Result<TokenStream> {
    let fields = fields::of(input, "a bundle")?;
    let mut generics = fields::bounded(input, &quote!(::core::marker::Send + ::core::marker::Sync + 'static));
    if !generics.params.is_empty() {
        let bounds = fields
            .iter()
            .map(|field| &field.ty)
            .map(|field| -> syn::WherePredicate { parse_quote!(#field: ::dacapo::Bundle) });
        generics.make_where_clause().predicates.extend(bounds);
    }
    let (name, (params, arguments, conditions)) = (&input.ident, generics.split_for_impl());
    let members = tuple(fields.members().map(|member| quote!(self.#member)).collect());
    Ok(quote! {
        impl #params ::dacapo::Bundle for #name #arguments #conditions {
            #[inline(always)]
            fn into_parts(self) -> impl ::dacapo::__private::Parts {
                ::dacapo::Bundle::into_parts(#members)
            }
        }
    })
}

/// A struct that borrows from the world.
struct Borrowing<'a> {
    fields: &'a Fields,
    lifetime: Option<&'a Lifetime>,
    /// The struct's type with the lifetime `'__q`.
    item: TokenStream,
    /// A pattern for the tuple of its fields, and the struct made of what that binds.
    pattern: TokenStream,
    value: TokenStream,
}

impl<'a> Borrowing<'a> {
    fn new(input: &'a DeriveInput, what: &str) -> Result<Self> {
        let (fields, name, mut lifetimes) = (fields::of(input, what)?, &input.ident, input.generics.lifetimes());
        let lifetime = lifetimes.next().map(|param| &param.lifetime);
        if let Some(second) = lifetimes.next() {
            return Err(Error::new_spanned(second, format!("{what} has at most one lifetime")));
        }
        let (members, arguments) = (fields.members(), input.generics.split_for_impl().1);
        let bindings: Vec<_> = (0..fields.len()).map(|at| format_ident!("__field{at}").into_token_stream()).collect();
        Ok(Self {
            fields,
            lifetime,
            item: relife(quote!(#name #arguments), lifetime, "__q"),
            value: quote!(#name { #(#members: #bindings),* }),
            pattern: tuple(bindings),
        })
    }
}

pub fn query_data(input: &DeriveInput) -> Result<TokenStream> {
    let Borrowing { fields, lifetime, item, pattern, value } = Borrowing::new(input, "query data")?;
    let term = |field: &syn::Field| match field.attrs.iter().find(|attr| attr.path().is_ident("query")) {
        Some(attr) => attr.parse_args::<Type>().map(|term| relife(term, lifetime, "static")),
        None => Ok(relife(&field.ty, lifetime, "static")),
    };
    let terms = tuple(fields.iter().map(term).collect::<Result<_>>()?);
    // A field that is a struct with a lifetime may write, for all that can be told here.
    let nested = |field: &syn::Field| {
        matches!(&field.ty, Type::Path(_))
            && !mentions(field.ty.to_token_stream(), &["Option"])
            && relife(&field.ty, lifetime, "_").to_string() != field.ty.to_token_stream().to_string()
    };
    let writes = mentions(terms.clone(), &["mut", "Mut", "Toggle"]) || fields.iter().any(nested);
    let terms = quote!(<#terms as ::dacapo::QueryData>);
    let (read_only, read_only_value) = match writes {
        true => (quote!(#terms::ReadOnlyItem<'__q>), pattern.clone()),
        false => (item.clone(), value.clone()),
    };
    let (name, (params, arguments, conditions)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        impl #params ::dacapo::QueryData for #name #arguments #conditions {
            type Item<'__q> = #item;
            type ReadOnlyItem<'__q> = #read_only;
            type Term = #terms::Term;

            #[inline(always)]
            fn item<'__q>(raw: ::dacapo::__private::Raw<'__q, Self>) -> Self::Item<'__q> {
                let #pattern = #terms::item(raw);
                #value
            }

            #[inline(always)]
            fn read_only_item<'__q>(raw: ::dacapo::__private::RawRef<'__q, Self>) -> Self::ReadOnlyItem<'__q> {
                let #pattern = #terms::read_only_item(raw);
                #read_only_value
            }
        }
    })
}

pub fn system_param(input: &DeriveInput) -> Result<TokenStream> {
    let Borrowing { fields, lifetime, item, pattern, value } = Borrowing::new(input, "a system parameter")?;
    let types = tuple(fields.iter().map(|field| relife(&field.ty, lifetime, "static")).collect());
    let (name, (params, arguments, conditions)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        impl #params ::dacapo::__private::ParamStruct for #name #arguments #conditions {
            type Fields = #types;
            type Item<'__q> = #item;

            #[inline(always)]
            fn build<'__q>(#pattern: <Self::Fields as ::dacapo::SystemParam>::Item<'__q>) -> Self::Item<'__q> {
                #value
            }
        }
    })
}
