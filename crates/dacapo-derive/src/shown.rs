//! The derive by which a type shows its fields.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Field, Fields, Ident, Member, Result, parse_quote};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (structure, blank) = match &input.data {
        Data::Struct(data) => of_struct(&data.fields)?,
        Data::Enum(data) => of_enum(input, data)?,
        Data::Union(_) => return Err(Error::new_spanned(&input.ident, "a union cannot show its fields")),
    };
    let mut generics = crate::fields::bounded(input, &quote!(::core::marker::Send + ::core::marker::Sync + 'static));
    for parameter in input.generics.type_params().map(|parameter| &parameter.ident) {
        generics.make_where_clause().predicates.push(parse_quote!(#parameter: ::dacapo::dynamic::Fields));
    }
    let (name, (params, arguments, conditions)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        impl #params ::dacapo::dynamic::Fields for #name #arguments #conditions {
            fn __structure() -> ::dacapo::__private::Structure {
                #structure
            }

            fn __blank() -> ::core::option::Option<Self> {
                #[allow(unused_imports)]
                use ::dacapo::__private::NotDetected as _;
                ::core::option::Option::Some(#blank)
            }
        }
    })
}

/// What a field's attribute says.
enum Showing {
    Whole,
    Skipped,
    /// These fields of another crate's struct.
    Foreign(Vec<Ident>),
}

fn showing(field: &Field) -> Result<Showing> {
    let mut words = Vec::new();
    for attr in field.attrs.iter().filter(|attr| attr.path().is_ident("fields")) {
        attr.parse_nested_meta(|meta| {
            words.push(
                meta.path.get_ident().ok_or_else(|| meta.error("expected `skip`, or the names of fields"))?.clone(),
            );
            Ok(())
        })?;
    }
    Ok(match &*words {
        [] => Showing::Whole,
        [word] if word == "skip" => Showing::Skipped,
        _ => Showing::Foreign(words),
    })
}

/// The projection from `whole` to one of its members, and the function that names the member's type.
///
/// The one `unsafe` block of the derives is sound because `offset_of!` and the closure name the same field. The macro
/// refuses a field that is reached through `Deref`, and the closure's borrow one that is unaligned or in a union. The
/// function's two types are inferred from the closure alone, so nothing is coerced.
fn projection(whole: &TokenStream, member: &Member) -> (TokenStream, TokenStream) {
    let borrow = quote!(|whole: &#whole| &whole.#member);
    let projection = quote!({
        let (offset, borrow) = (::core::mem::offset_of!(#whole, #member), ::dacapo::__private::field_of(#borrow));
        unsafe { ::dacapo::__private::Projection::of_field(offset, borrow) }
    });
    (projection, borrow)
}

fn shown_part(whole: &TokenStream, member: &Member, span: proc_macro2::Span) -> TokenStream {
    let (projection, borrow) = projection(whole, member);
    quote_spanned!(span=> ::dacapo::__private::Part::of(#projection, #borrow))
}

fn name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(at) => at.index.to_string(),
    }
}

fn of_struct(fields: &Fields) -> Result<(TokenStream, TokenStream)> {
    let (private, this) = (quote!(::dacapo::__private), quote!(Self));
    let (mut names, mut parts, mut blanks) = (Vec::new(), Vec::new(), Vec::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let (of, showing) = (&field.ty, showing(field)?);
        blanks.push(match showing {
            Showing::Whole => quote_spanned!(of.span()=> #member: <#of as ::dacapo::dynamic::Fields>::__blank()?),
            _ => quote!(#member: #private::Probe::<#of>::DEFAULT?()),
        });
        parts.push(match showing {
            Showing::Whole => shown_part(&this, &member, of.span()),
            Showing::Skipped if field.ident.is_some() => continue,
            Showing::Skipped => return Err(Error::new_spanned(field, "only a field that has a name can be skipped")),
            Showing::Foreign(inner) => {
                let inner: Vec<_> = inner.into_iter().map(Member::Named).collect();
                let inner_parts = inner.iter().map(|member| shown_part(&quote!(#of), member, member.span()));
                let (inner_names, (projection, _)) = (inner.iter().map(name), projection(&this, &member));
                let structure =
                    quote!(#private::Structure::Struct(&[#(#inner_names),*], ::std::vec![#(#inner_parts),*]));
                quote!(#private::Part::foreign(#projection, #structure))
            }
        });
        names.push(name(&member));
    }
    let structure = match fields {
        Fields::Unit => quote!(#private::Structure::Unit),
        Fields::Named(_) => quote!(#private::Structure::Struct(&[#(#names),*], ::std::vec![#(#parts),*])),
        Fields::Unnamed(_) if parts.len() == 1 => quote!(#private::Structure::Newtype(#(#parts)*)),
        Fields::Unnamed(_) => quote!(#private::Structure::Tuple(::std::vec![#(#parts),*])),
    };
    Ok((structure, quote!(Self { #(#blanks),* })))
}

fn of_enum(input: &DeriveInput, data: &DataEnum) -> Result<(TokenStream, TokenStream)> {
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        return Err(Error::new_spanned(variant, "only an enum whose variants hold nothing can show its fields"));
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let first = variants.first().ok_or_else(|| Error::new_spanned(&input.ident, "the enum needs a variant"))?;
    let (names, numbers) = (variants.iter().map(|name| name.unraw().to_string()), Vec::from_iter(0..variants.len()));
    let structure = quote! {
        ::dacapo::__private::Structure::Enum {
            variants: &[#(#names),*],
            index: |place| match ::dacapo::__private::variant_of::<Self>(place) {
                #(Self::#variants {} => #numbers,)*
            },
            select: |place, index| {
                *::dacapo::__private::variant_mut::<Self>(place) = match index {
                    #(#numbers => Self::#variants {},)*
                    _ => ::core::unreachable!("the index is that of a variant"),
                }
            },
        }
    };
    Ok((structure, quote!(Self::#first {})))
}
