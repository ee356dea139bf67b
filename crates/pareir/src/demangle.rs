//! Gives symbols the names that they have in Rust or C++ source.

use cpp_demangle::{DemangleOptions, Symbol};

/// The full name, or `name` itself if it is not mangled.
pub(crate) fn demangle(name: &str) -> String {
    source_names(name).into_iter().next().unwrap_or_else(|| name.to_owned())
}

/// The full name of a mangled symbol, and then its bare path:
///
/// | Full name | Bare path |
/// |---|---|
/// | `void ns::Flash::write<int>(int)` | `ns::Flash::write<int>` |
/// | `<app::Flash as core::ops::Drop>::drop` | `app::Flash::drop` |
pub(crate) fn source_names(name: &str) -> Vec<String> {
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
    use super::{path_of_method, source_names};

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
