//! The derives for what a world stores: components, resources, relations, edges and events.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, Error, Fields, Ident, Member, Result};

use crate::fields;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Component,
    Resource,
    Relation,
    Edge,
}

impl Role {
    /// The attribute's name, and the words that it takes.
    fn vocabulary(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Component => {
                ("component", &["sparse", "transient", "derived", "no_clone", "tracked", "indexed", "deref", "copy"])
            }
            Self::Resource => ("resource", &["transient", "derived", "no_clone", "tracked", "deref", "copy"]),
            Self::Relation => ("relation", &["despawn", "acyclic", "tracked", "copy"]),
            Self::Edge => ("edge", &["despawn", "symmetric", "tracked"]),
        }
    }
}

/// The words in a type's attributes.
struct Words(Vec<Ident>);

impl Words {
    fn parse(input: &DeriveInput, role: Role) -> Result<Self> {
        let ((attribute, allowed), mut words) = (role.vocabulary(), Self(Vec::new()));
        for attr in input.attrs.iter().filter(|attr| attr.path().is_ident(attribute)) {
            attr.parse_nested_meta(|meta| {
                let word = meta.path.get_ident().filter(|word| allowed.iter().any(|allowed| *word == allowed));
                words
                    .0
                    .push(word.ok_or_else(|| meta.error(format!("expected one of: {}", allowed.join(", "))))?.clone());
                Ok(())
            })?;
        }
        for one in ["transient", "derived", "no_clone"].into_iter().filter(|word| words.has(word)) {
            let clashes = ["transient", "derived", "no_clone", "tracked", "indexed", "copy"];
            if let Some(other) = words.0.iter().find(|word| *word != one && clashes.iter().any(|clash| *word == clash))
            {
                return Err(Error::new_spanned(other, format!("`{other}` cannot go with `{one}`")));
            }
        }
        Ok(words)
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|given| given == word)
    }
}

pub fn expand(input: &DeriveInput, role: Role) -> Result<TokenStream> {
    let (words, name) = (Words::parse(input, role)?, &input.ident);
    let mut bounds = quote!(::core::marker::Send + ::core::marker::Sync + 'static);
    let probe = quote!(::dacapo::__private::Probe::<Self>);
    let class = ["transient", "derived", "no_clone", "copy"].into_iter().find(|word| words.has(word));
    let constructor = Ident::new(class.unwrap_or("state"), name.span());
    let mut spec = quote_spanned!(name.span()=> ::dacapo::__private::Spec::<Self>::#constructor());
    match class {
        None => bounds.extend(quote!(+ ::core::clone::Clone)),
        Some("copy") => bounds.extend(quote!(+ ::core::marker::Copy)),
        Some(_) => {}
    }
    if matches!(class, None | Some("copy")) {
        spec.extend(quote!(.detect(#probe::COPY, #probe::HEAP)));
    }
    spec.extend(quote!(.named(::core::stringify!(#name)).defaulting(#probe::DEFAULT)));
    for word in &words.0 {
        match word.to_string().as_str() {
            "sparse" => {}
            "tracked" => bounds.extend(quote!(+ ::core::cmp::PartialEq + ::core::fmt::Debug)),
            "indexed" => bounds.extend(quote!(+ ::core::cmp::Eq + ::core::hash::Hash)),
            _ => continue,
        }
        spec.extend(if role == Role::Resource { quote!(.tracked_resource()) } else { quote!(.#word()) });
    }

    let generics = fields::bounded(input, &bounds);
    let (params, arguments, conditions) = generics.split_for_impl();
    let mut extras = if words.has("deref") { deref(input)? } else { TokenStream::new() };
    if role == Role::Relation {
        let (target, despawn, acyclic) = (target(input)?, words.has("despawn"), words.has("acyclic"));
        spec.extend(quote!(.relation(#despawn, #acyclic)));
        extras.extend(quote! {
            impl #params ::dacapo::Relation for #name #arguments #conditions {
                fn target(&self) -> ::dacapo::Entity {
                    self.#target
                }

                fn set_target(&mut self, target: ::dacapo::Entity) {
                    self.#target = target;
                }
            }
        });
    }
    if role != Role::Resource && input.generics.params.is_empty() {
        spec.extend(cache(&quote!(#name)));
    }
    let implemented = if role == Role::Resource { quote!(Resource) } else { quote!(Component) };
    Ok(quote! {
        impl #params ::dacapo::#implemented for #name #arguments #conditions {
            const SPEC: ::dacapo::__private::Spec<Self> = {
                use ::dacapo::__private::NotDetected as _;
                #spec
            };
        }
        #extras
    })
}

pub fn edge(input: &DeriveInput) -> Result<TokenStream> {
    let (words, name) = (Words::parse(input, Role::Edge)?, &input.ident);
    let (despawn, symmetric) = (words.has("despawn"), words.has("symmetric"));
    let mut bounds = quote!(::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static);
    let mut spec = quote! {
        ::dacapo::__private::Spec::<::dacapo::Edges<Self>>::edges(#despawn, #symmetric)
            .named(::core::concat!("Edges<", ::core::stringify!(#name), ">"))
    };
    if words.has("tracked") {
        bounds.extend(quote!(+ ::core::cmp::PartialEq + ::core::fmt::Debug));
        spec.extend(quote!(.tracked()));
    }
    if input.generics.params.is_empty() {
        spec.extend(cache(&quote!(::dacapo::Edges<#name>)));
    }
    let unit = match fields::of(input, "") {
        Ok(Fields::Unit) => quote!(::core::option::Option::Some(|| Self)),
        _ => quote!(::core::option::Option::None),
    };
    let generics = fields::bounded(input, &bounds);
    let (params, arguments, conditions) = generics.split_for_impl();
    Ok(quote! {
        impl #params ::dacapo::Edge for #name #arguments #conditions {
            const __EDGES: ::dacapo::__private::Spec<::dacapo::Edges<Self>> = #spec;
            const __UNIT: ::core::option::Option<fn() -> Self> = #unit;
        }
    })
}

/// The call that gives a component that is not generic a static of its own.
fn cache(component: &TokenStream) -> TokenStream {
    quote!(.cache({
        static __CACHE: ::dacapo::__private::TypeCache<#component> = ::dacapo::__private::TypeCache::new();
        &__CACHE
    }))
}

pub fn event(input: &DeriveInput) -> TokenStream {
    let generics =
        fields::bounded(input, &quote!(::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static));
    let (name, (params, arguments, conditions)) = (&input.ident, generics.split_for_impl());
    quote! {
        impl #params ::dacapo::Event for #name #arguments #conditions {
            const __HEAP: ::core::option::Option<::dacapo::__private::Spec<Self>> = {
                use ::dacapo::__private::NotDetected as _;
                ::dacapo::__private::Probe::<Self>::HEAP
            };
        }
    }
}

/// The field that holds a relation's target: the only one, or the one that is marked.
fn target(input: &DeriveInput) -> Result<Member> {
    let (fields, mut marked) = (fields::of(input, "a relation")?, Vec::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        for attr in field.attrs.iter().filter(|attr| attr.path().is_ident("relation")) {
            attr.parse_nested_meta(|meta| {
                if meta.path.is_ident("target") { Ok(()) } else { Err(meta.error("expected `target`")) }
            })?;
            marked.push(member.clone());
        }
    }
    let candidates = if marked.is_empty() { fields.members().collect() } else { marked };
    let message = "a relation has one target: mark one `Entity` field with `#[relation(target)]`";
    <[Member; 1]>::try_from(candidates).map(|[member]| member).map_err(|_| Error::new_spanned(&input.ident, message))
}

fn deref(input: &DeriveInput) -> Result<TokenStream> {
    let fields = fields::of(input, "`deref`")?;
    let mut data = fields.iter().zip(fields.members()).filter(|(field, _)| !is_phantom(&field.ty));
    let (Some((field, member)), None) = (data.next(), data.next()) else {
        return Err(Error::new_spanned(
            &input.ident,
            "`deref` needs a struct with exactly one field, besides `PhantomData`",
        ));
    };
    let (name, inner, (params, arguments, conditions)) = (&input.ident, &field.ty, input.generics.split_for_impl());
    Ok(quote! {
        impl #params ::core::ops::Deref for #name #arguments #conditions {
            type Target = #inner;

            #[inline]
            fn deref(&self) -> &#inner {
                &self.#member
            }
        }

        impl #params ::core::ops::DerefMut for #name #arguments #conditions {
            #[inline]
            fn deref_mut(&mut self) -> &mut #inner {
                &mut self.#member
            }
        }
    })
}

fn is_phantom(field: &syn::Type) -> bool {
    matches!(field, syn::Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "PhantomData"))
}
