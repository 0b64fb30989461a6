//! The `#[builtin]` attribute. `bunraku-functions` re-exports it, and holds what it expands to.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, FnArg, ItemFn, LitStr, PatType, Result, parse_macro_input};

/// Makes a function one overload of a Puppet function: beside `fn split_text` it defines `const SPLIT_TEXT`.
///
/// A first parameter of type `&mut T` is the context. Each other one takes arguments by its `Parameter`
/// implementation, narrowed by `#[ty("Puppet type")]` if given. The result is a `Value`, anything that converts to
/// one, `()` for undef, or a `Result` of these.
///
/// `name = "split"` sets the Puppet name, which is otherwise the Rust one. `legacy` converts the arguments as
/// Puppet's 3.x function API does.
#[proc_macro_attribute]
pub fn builtin(attribute: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    let mut name = function.sig.ident.to_string();
    let mut legacy = false;
    let options = syn::meta::parser(|option| {
        if option.path.is_ident("name") {
            name = option.value()?.parse::<LitStr>()?.value();
        } else if option.path.is_ident("legacy") {
            legacy = true;
        } else {
            return Err(option.error("expected `name` or `legacy`"));
        }
        Ok(())
    });
    parse_macro_input!(attribute with options);
    expand(function, &name, legacy).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(mut function: ItemFn, name: &str, legacy: bool) -> Result<TokenStream> {
    let api = quote!(::bunraku_functions);
    // The host's own lifetime must be free of the reference's, or only a `'static` host could call.
    let mut context = quote!(&mut (dyn #api::Host + '_));
    let (mut declarations, mut bindings, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    for (index, input) in function.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(parameter) = input else { return Err(Error::new_spanned(input, "a builtin has no `self`")) };
        if index == 0 && text_of(&parameter.ty).starts_with("&mut") {
            if text_of(&parameter.ty) != "&mutdynHost" {
                context = parameter.ty.to_token_stream();
            }
            arguments.push(format_ident!("context"));
            continue;
        }
        let narrowed = match take_puppet_type(parameter)? {
            Some(text) => quote!({
                static TYPE: #api::LazyType = #api::LazyType::new(#text);
                Some(&TYPE)
            }),
            None => quote!(None),
        };
        let (ty, label, argument) = (&parameter.ty, text_of(&parameter.pat), format_ident!("argument{index}"));
        declarations.push(quote!(let signature = <#ty as #api::Parameter>::declare(signature, #label, #narrowed);));
        bindings.push(quote!(let #argument = <#ty as #api::Parameter>::take(&mut call, #narrowed)?;));
        arguments.push(argument);
    }

    let (visibility, identifier) = (&function.vis, &function.sig.ident);
    let constant = format_ident!("{}", identifier.to_string().to_uppercase());
    let invocation = quote!(#identifier(#(#arguments),*));
    let output = text_of(&function.sig.output);
    let result = if output.starts_with("->Result<") { invocation } else { quote!(Ok(#invocation)) };
    let to_value =
        if matches!(&*output, "" | "->Result<()>") { quote!(|()| Default::default()) } else { quote!(Into::into) };
    Ok(quote! {
        #function

        #[allow(unused_variables, unused_mut)]
        #visibility const #constant: #api::Overload<fn(#context, #api::Call<'_>) -> #api::Outcome> = #api::Overload {
            name: #name,
            legacy: #legacy,
            declare: |signature| { #(#declarations)* signature },
            run: |context, mut call| {
                #(#bindings)*
                call.is_spent().then(|| #result.map(#to_value))
            },
        };
    })
}

/// Removes `#[ty("…")]`, which the compiler would not know.
fn take_puppet_type(parameter: &mut PatType) -> Result<Option<LitStr>> {
    let position = parameter.attrs.iter().position(|attribute| attribute.path().is_ident("ty"));
    position.map(|position| parameter.attrs.remove(position).parse_args()).transpose()
}

fn text_of(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}
