//! `#[derive(Flat)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DataEnum, DeriveInput, Error, Field, Fields, Ident, Member, Result};

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let (Parts { layout, put, take }, is_scalar) = match &input.data {
        Data::Struct(definition) => (structure(&definition.fields)?, false),
        Data::Enum(definition) if definition.variants.iter().all(|variant| variant.fields.is_empty()) => {
            (enumeration(definition), true)
        }
        Data::Enum(definition) => (variants(definition)?, false),
        Data::Union(_) => return Err(Error::new_spanned(name, "graphs cannot hold a union")),
    };
    let scalar = is_scalar.then(|| quote!(impl #parameters ::trufa_pe::Scalar for #name #arguments #bounds {}));
    Ok(quote! {
        #[automatically_derived]
        #[allow(warnings, unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)]
        unsafe impl #parameters ::trufa_pe::Flat for #name #arguments #bounds {
            const LAYOUT: &'static ::trufa_pe::Layout = &#layout;
            #[inline(always)]
            unsafe fn put(self, to: *mut u64) { unsafe { #put } }
            #[inline(always)]
            unsafe fn take(from: *const u64) -> Self { unsafe { #take } }
        }
        #scalar
    })
}

struct Parts {
    layout: TokenStream,
    put: TokenStream,
    take: TokenStream,
}

/// One struct's or variant's fields, which occupy the words from `start` on.
struct Group {
    descriptions: Vec<TokenStream>,
    pattern: TokenStream,
    put: TokenStream,
    take: TokenStream,
    end: TokenStream,
}

fn group(fields: &Fields, start: TokenStream, is_struct: bool) -> Result<Group> {
    let empty = TokenStream::new;
    let mut group = Group { descriptions: Vec::new(), pattern: empty(), put: empty(), take: empty(), end: start };
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let (written, name, at) = (&field.ty, format_ident!("field{index}"), group.end.clone());
        group.descriptions.push(description(field, &member, is_struct)?);
        group.pattern.extend(quote!(#member: #name,));
        group.put.extend(quote!(::trufa_pe::Flat::put(#name, to.add(#at));));
        group.take.extend(quote!(#member: ::trufa_pe::Flat::take(from.add(#at)),));
        group.end.extend(quote!(+ <#written as ::trufa_pe::Flat>::WORDS));
    }
    Ok(group)
}

fn description(field: &Field, member: &Member, is_struct: bool) -> Result<TokenStream> {
    let mut kind = quote!(None);
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("flat")) {
        kind = match attribute.parse_args::<Ident>()? {
            name if name == "payload" => quote!(Some(::trufa_pe::Kind::Payload)),
            name if name == "discriminant" => quote!(Some(::trufa_pe::Kind::Discriminant)),
            name if name == "identity" => quote!(Some(::trufa_pe::Kind::Identity)),
            name if name == "activation" => quote!(Some(::trufa_pe::Kind::Activation)),
            other => return Err(Error::new(other.span(), "expected payload, discriminant, identity or activation")),
        };
    }
    let (name, written) = (member.to_token_stream().to_string(), &field.ty);
    let offset = if is_struct { quote!(::std::mem::offset_of!(Self, #member)) } else { quote!(0) };
    Ok(quote!(::trufa_pe::layout::Field {
        name: #name, offset: #offset, kind: #kind, layout: <#written as ::trufa_pe::Flat>::LAYOUT
    }))
}

fn structure(fields: &Fields) -> Result<Parts> {
    let Group { descriptions, pattern, put, take, .. } = group(fields, quote!(0), true)?;
    Ok(Parts {
        layout: quote!(::trufa_pe::Layout::Struct(&[#(#descriptions),*])),
        put: quote!(let Self { #pattern } = self; #put),
        take: quote!(Self { #take }),
    })
}

/// An enum without fields is its own discriminant, in registers as in memory.
fn enumeration(definition: &DataEnum) -> Parts {
    let names: Vec<&Ident> = definition.variants.iter().map(|variant| &variant.ident).collect();
    let labels = names.iter().map(ToString::to_string);
    Parts {
        layout: quote!(::trufa_pe::Layout::enumeration::<Self>(&[#((#labels, Self::#names as u64)),*])),
        put: quote!(to.write(self as u64)),
        // It is the low bytes of its word. Of a `match`, rustc would make a jump table.
        take: quote!({
            const { assert!(cfg!(target_endian = "little")) };
            from.cast::<Self>().read()
        }),
    }
}

fn variants(definition: &DataEnum) -> Result<Parts> {
    let (mut cases, mut puts, mut takes, mut start) = (Vec::new(), Vec::new(), Vec::new(), quote!(1));
    for (index, variant) in (0_u64..).zip(&definition.variants) {
        let (name, label) = (&variant.ident, variant.ident.to_string());
        let Group { descriptions, pattern, put, take, end } = group(&variant.fields, start, false)?;
        cases.push(quote!(::trufa_pe::layout::Case { name: #label, fields: &[#(#descriptions),*] }));
        puts.push(quote!(Self::#name { #pattern } => { to.write(#index); #put }));
        takes.push(quote!(#index => Self::#name { #take },));
        start = end;
    }
    Ok(Parts {
        layout: quote!(::trufa_pe::Layout::variants::<Self>(&[#(#cases),*])),
        put: quote!(to.write_bytes(0, Self::WORDS); match self { #(#puts)* }),
        take: quote!(match from.read() { #(#takes)* _ => ::std::hint::unreachable_unchecked() }),
    })
}
