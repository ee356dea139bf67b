//! Extracts the regions that the `; extract:` lines of each file in `test-data/extract` and
//! `test-data/cases/extract` name, and compares the result with `NAME.expected`.

use std::fs;
use std::path::Path;

use pareir::ErrorKind;

use crate::{loaded, text};

#[test]
fn regions_match_their_goldens() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data");
    let entries =
        ["extract", "cases/extract"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")) {
        let module = fs::read_to_string(&path).unwrap();
        let regions =
            module.lines().filter_map(|line| line.strip_prefix("; extract: ")?.split_once(':'));
        let regions = Vec::from_iter(
            regions.map(|(function, blocks)| (function, Vec::from_iter(blocks.split(';')))),
        );
        let mut accepted = Vec::new();
        let mut actual = String::new();
        for (function, blocks) in &regions {
            match loaded(&module).extract(&[(function, blocks)]) {
                Ok(_) => accepted.push((*function, &blocks[..])),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
                    actual += &format!("; {error}\n");
                }
            }
        }
        if !accepted.is_empty() {
            let mut session = loaded(&module);
            session.extract(&accepted).unwrap();
            actual += &text(&loaded(&text(&session)));
        }
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&actual);
    }
}

#[test]
fn numbered_blocks_are_those_of_the_input_and_overlaps_are_refused() {
    let module = "define i8 @f(i8 %0) {
        br label %2
        %3 = add i8 %0, 1
        br label %4
        %5 = mul i8 %3, 7
        ret i8 %5 }";
    let mut session = loaded(module);
    let error = session.extract(&[("f", &["2", "4"]), ("f", &["4"])]).unwrap_err();
    assert_eq!(error.message(), "cannot extract `f:4`: a block is named twice");
    assert_eq!(session.extract(&[("f", &["3"])]).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(text(&session), text(&loaded(module)));

    let names = session.extract(&[("f", &["2"]), ("f", &["4"])]).unwrap();
    assert_eq!(names, ["f.extract", "f.extract.1"]);
    assert!(session.function_text("f.extract.1").unwrap().contains("mul"));
}
