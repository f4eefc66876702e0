//! What every derive needs to know about a struct.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, Fields, Generics, Lifetime, Result, parse_quote};

/// The fields of a struct; for anything else, an error that says `what` needs one.
pub fn of<'a>(input: &'a DeriveInput, what: &str) -> Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new_spanned(&input.ident, format!("{what} needs a struct"))),
    }
}

/// The type's generics, with `bounds` on the type itself if it has parameters. A concrete type gets none, so
/// that what it lacks is reported where the library explains it.
pub fn bounded(input: &DeriveInput, bounds: &TokenStream) -> Generics {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #bounds));
    }
    generics
}

/// A tuple of `items`, nested where there are more than the library's tuples take.
pub fn tuple(items: Vec<TokenStream>) -> TokenStream {
    const MOST: usize = 16;
    if items.len() <= MOST {
        quote!((#(#items,)*))
    } else {
        tuple(items.chunks(MOST).map(|part| tuple(part.to_vec())).collect())
    }
}

/// `tokens`, with the lifetime `from` replaced by `to`.
pub fn relife(tokens: impl ToTokens, from: Option<&Lifetime>, to: &str) -> TokenStream {
    let mut after_apostrophe = false;
    let replace = |token| {
        let token = match token {
            TokenTree::Group(group) => {
                let mut replaced = Group::new(group.delimiter(), relife(group.stream(), from, to));
                replaced.set_span(group.span());
                replaced.into()
            }
            TokenTree::Ident(name) if after_apostrophe && from.is_some_and(|from| from.ident == name) => {
                proc_macro2::Ident::new(to, name.span()).into()
            }
            other => other,
        };
        after_apostrophe = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        token
    };
    tokens.into_token_stream().into_iter().map(replace).collect()
}

/// Whether any of `words` occurs in `tokens`.
pub fn mentions(tokens: TokenStream, words: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), words),
        TokenTree::Ident(name) => words.iter().any(|word| name == word),
        _ => false,
    })
}
