//! Gives symbols the names that they have in Rust or C++ source.

pub(super) fn demangle(name: &str) -> String {
    // Rust goes first, since its older names are valid C++ ones too.
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}");
    }
    demangle_cpp(name).unwrap_or_else(|| name.to_owned())
}

fn demangle_cpp(name: &str) -> Option<String> {
    // Without this check, a C function called `f` would pass for the type `float`.
    if !name.starts_with("_Z") {
        return None;
    }
    cpp_demangle::Symbol::new(name).ok()?.demangle().ok()
}
