//! `pareir passes`, `pareir completions` and suggestions.

use expect_test::expect;

use crate::{REDUNDANT, Sandbox};

#[test]
fn a_mistyped_pass_gets_a_suggestion() {
    Sandbox::new(REDUNDANT).check_failure("opt in.ll -p sroa,loop-idoim", 2, expect![[r#"
        error: invalid value 'sroa,loop-idoim' for '--passes <PIPELINE>': unknown pass `loop-idoim`; did you mean `loop-idiom`?

        For more information, try '--help'.
    "#]]);
}

#[test]
fn passes_are_listed_with_their_options() {
    let list = Sandbox::new("").run("passes");
    assert!(pareir::Pipeline::known_passes().all(|pass| list.contains(pass.description())));
    assert!(list.contains("separate-constants") && list.contains("-Oz runs merge-constants,"));
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Sandbox::new("").run(&format!("completions {shell}")).contains("bisect-limit"));
    }
}
