//! Entries come back whole in another run, or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pareir_analysis::FreshAnalyses;
use pareir_cache::{Folder, Pack, Product};
use pareir_ir::*;
use pareir_passes::FunctionPass;

fn folder(path: &Path) -> Folder {
    Folder { path: path.to_owned(), size_limit: 1 << 30 }
}

fn test_data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data").join(path)
}

/// Runs `sroa` through the cache, with ids of its own, and checks each result. Gives the number
/// of hits and of functions.
fn run(folder: &Folder, text: &[u8], unrelated_ids: u32) -> Option<(usize, usize)> {
    let cx = &Context::default();
    (0..unrelated_ids)
        .for_each(|it| _ = (cx.name(it.to_string()), cx.int(cx.int_type(it + 99), 1)));
    let module = pareir_text::read(cx, text).ok()?;
    let pack = Pack::open(folder, cx, &module, "sroa");
    let is_hit = |(_, Definition { body, .. }): &(_, &Definition)| {
        let outcome = FunctionPass::Sroa.run(cx, body, &FreshAnalyses::new(cx, body));
        // An unchanged body is stored too, so that every kind of instruction goes through.
        let body_after = outcome.body.map_or(body.clone(), Arc::new);
        let expected = Product { body: Some(body_after), remarks: outcome.report.remarks };
        let (found, is_hit) =
            pack.get_or_compute(cx, "sroa", body, || Ok::<_, ()>(expected.clone())).unwrap();
        assert!(found == expected);
        is_hit
    };
    let hits = module.definitions().filter(is_hit).count();
    _ = pack.save();
    Some((hits, module.definitions().count()))
}

#[test]
fn every_body_comes_back_in_a_run_with_other_ids() {
    let (scratch, mut total) = (tempfile::tempdir().unwrap(), 0);
    for entry in walkdir::WalkDir::new(test_data("")).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|it| it == "ll") {
            let (folder, text) = (folder(scratch.path()), fs::read(entry.path()).unwrap());
            let Some((_, functions)) = run(&folder, &text, 0) else { continue };
            assert_eq!(run(&folder, &text, 7), Some((functions, functions)), "{entry:?}");
            total += functions;
        }
    }
    assert!(total > 400);
}

#[test]
fn damage_is_a_miss_and_is_mended() {
    let (scratch, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let (folder, text) = (folder(scratch.path()), fs::read(test_data("example.ll")).unwrap());
    let (_, functions) = run(&folder, &text, 0).unwrap();
    let path = fs::read_dir(&scratch).unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&path).unwrap();
    for round in 0..200 {
        let (mut bytes, at) = (sound.clone(), random.usize(..sound.len()));
        if round % 2 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << random.u8(..8)
        }
        fs::write(&path, bytes).unwrap();
        assert!(run(&folder, &text, 0).unwrap().0 < functions);
        assert_eq!(run(&folder, &text, 0).unwrap().0, functions);
    }
}

#[test]
fn the_folder_stays_within_its_limit_and_keeps_the_newest() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder { size_limit: 1000, ..folder(scratch.path()) };
    let module =
        |number: u32| format!("define i32 @f{number}() {{ ret i32 {number} }}").into_bytes();
    fs::write(scratch.path().join("notes.txt"), [0; 2000]).unwrap();
    for number in 0..100 {
        run(&folder, &module(number), 0);
        assert!(folder.usage().unwrap().1 <= 1000);
    }
    assert_eq!(
        (run(&folder, &module(99), 0), run(&folder, &module(0), 0)),
        (Some((1, 1)), Some((0, 1)))
    );
    folder.clear().unwrap();
    assert_eq!((folder.usage().unwrap(), fs::read_dir(&scratch).unwrap().count()), ((0, 0), 1));
}
