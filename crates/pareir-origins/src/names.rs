//! Gives symbols the names that they have in Rust or C++ source.

use cpp_demangle::{DemangleOptions, Symbol};

/// The full name, or `name` itself if it is not mangled.
pub fn demangle(name: &str) -> String {
    source_names(name).into_iter().next().unwrap_or_else(|| name.to_owned())
}

/// The full name of a mangled symbol, and then its bare path:
///
/// | Full name | Bare path |
/// |---|---|
/// | `void ns::Flash::write<int>(int)` | `ns::Flash::write<int>` |
/// | `<app::Flash as core::ops::Drop>::drop` | `app::Flash::drop` |
pub fn source_names(name: &str) -> Vec<String> {
    // Rust goes first, since its older names are valid C++ ones too.
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        let full_name = format!("{rust:#}");
        let path = path_of_method(&full_name);
        return [full_name].into_iter().chain(path).collect();
    }
    // Without this check, a C function called `f` would pass for the type `float`.
    if !name.starts_with("_Z") {
        return Vec::new();
    }
    let Ok(symbol) = Symbol::new(name) else { return Vec::new() };
    let only_path = DemangleOptions::new().no_params().no_return_type();
    [symbol.demangle(), symbol.demangle_with_options(&only_path)].into_iter().flatten().collect()
}

/// The crate that defines a Rust symbol. A method goes with its type, or else with its trait.
pub fn crate_of(name: &str) -> Option<String> {
    let rust = rustc_demangle::try_demangle(name).ok()?;
    let path = format!("{rust:#}");
    // Older names are valid C++ ones too, but end in a hash that the short form drops.
    if !name.starts_with("_R") && path == rust.to_string() {
        return None;
    }
    let before_separator = path.split("::").next()?;
    let first_word =
        before_separator.rsplit(|letter: char| letter != '_' && !letter.is_alphanumeric());
    let found = first_word.into_iter().next().filter(|word| !word.is_empty());
    // Only the standard library has methods on types such as `str`.
    Some(found.unwrap_or("core").to_owned())
}

/// Turns Rust's `<Type>::method` and `<Type as Trait>::method` into `Type::method`.
fn path_of_method(name: &str) -> Option<String> {
    let inside = name.strip_prefix('<')?;
    let mut depth = 0;
    let mut trait_start = None;
    for (position, character) in inside.char_indices() {
        let (before, after) = inside.split_at(position);
        match character {
            '<' => depth += 1,
            // The arrow of a function type closes nothing.
            '>' if before.ends_with('-') => {}
            '>' if depth > 0 => depth -= 1,
            '>' => return Some([&inside[..trait_start.unwrap_or(position)], &after[1..]].concat()),
            ' ' if depth == 0 && after.starts_with(" as ") => trait_start = Some(position),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{crate_of, path_of_method, source_names};

    #[test]
    fn a_rust_symbol_belongs_to_a_crate() {
        for (symbol, expected) in [
            ("_ZN4demo4work3all17h0123456789abcdefE.shared", Some("demo")),
            (
                "_ZN40_$LT$app..Job$u20$as$u20$core..Clone$GT$5clone17h0123456789abcdefE",
                Some("app"),
            ),
            ("_ZN35_$LT$str$u20$as$u20$serde..Dump$GT$4dump17h0123456789abcdefE", Some("serde")),
            ("_RNvCs1234_7mycrate4main", Some("mycrate")),
            ("_ZN2ns5valueE", None),
            ("main", None),
        ] {
            assert_eq!(crate_of(symbol).as_deref(), expected, "{symbol}");
        }
    }

    #[test]
    fn a_cpp_name_comes_with_and_without_its_types() {
        let expected = ["void ns::Flash::write<int>(int)", "ns::Flash::write<int>"];
        assert_eq!(source_names("_ZN2ns5Flash5writeIiEEvT_"), expected);
        assert!(source_names("f").is_empty());
    }

    #[test]
    fn a_rust_method_is_named_by_its_type() {
        let path = |name| path_of_method(name).unwrap();
        assert_eq!(path("<app::Flash>::erase"), "app::Flash::erase");
        assert_eq!(path("<app::Job<fn() -> u8> as From<u8>>::from"), "app::Job<fn() -> u8>::from");
        assert_eq!(path_of_method("app::erase::<u8>"), None);
    }
}
