//! Entries come back whole in another run, or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pareir_analysis::FreshAnalyses;
use pareir_cache::{Folder, Pack, Product, Usage};
use pareir_ir::{BodyBuilder, Context, Definition, InstData, Op, Type, TypeData, Value};
use pareir_passes::Pass;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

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
    for number in 0..unrelated_ids {
        cx.name(number.to_string());
        cx.int(cx.int_type(number + 99), 1);
    }
    let module = pareir_text::read(cx, text).ok()?;
    let pack = Pack::open(folder, cx, &module, "sroa");
    let Ok(Pass::Function(sroa)) = Pass::parse("sroa", &[]) else { panic!("no sroa") };
    let is_hit = |(_, Definition { body, .. }): &(_, &Definition)| {
        let outcome = sroa.run(cx, body, &FreshAnalyses::new(cx, body));
        // An unchanged body is stored too, so that every kind of instruction goes through.
        let body_after = outcome.body.map_or(body.clone(), Arc::new);
        let remarks = (0..).zip(outcome.report.remarks).collect();
        let expected = Product { body: Some(body_after), remarks };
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
    let scratch = tempfile::tempdir().unwrap();
    let mut total = 0;
    for entry in walkdir::WalkDir::new(test_data("")).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "ll") {
            let folder = folder(scratch.path());
            let text = fs::read(entry.path()).unwrap();
            let Some((_, functions)) = run(&folder, &text, 0) else { continue };
            assert_eq!(run(&folder, &text, 7), Some((functions, functions)), "{entry:?}");
            total += functions;
        }
    }
    assert!(total > 400);
}

#[test]
fn damage_is_a_miss_and_is_mended() {
    let scratch = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let folder = folder(scratch.path());
    let text = fs::read(test_data("example.ll")).unwrap();
    let (_, functions) = run(&folder, &text, 0).unwrap();
    let path = fs::read_dir(&scratch).unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&path).unwrap();
    for round in 0..200 {
        let mut bytes = sound.clone();
        let at = random.usize(..sound.len());
        if round % 2 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << random.u8(..8)
        }
        fs::write(&path, bytes).unwrap();
        let (hits, _) = run(&folder, &text, 0).unwrap();
        assert!(hits < functions);
        assert_eq!(run(&folder, &text, 0), Some((functions, functions)));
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
        assert!(folder.usage().unwrap().bytes <= 1000);
    }
    assert_eq!(run(&folder, &module(99), 0), Some((1, 1)));
    assert_eq!(run(&folder, &module(0), 0), Some((0, 1)));
    folder.clear().unwrap();
    assert_eq!(folder.usage().unwrap(), Usage { packs: 0, jobs: 0, bytes: 0 });
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
}

#[test]
fn a_folder_from_an_earlier_release_is_accepted_counted_and_cleared() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = folder(scratch.path());
    let released = fs::read_dir(test_data("cache")).unwrap().next().unwrap().unwrap();
    let old_pack = fs::read(released.path()).unwrap();
    fs::write(scratch.path().join(released.file_name()), &old_pack).unwrap();
    assert_eq!(folder.usage().unwrap(), Usage { packs: 1, jobs: 0, bytes: old_pack.len() as u64 });

    // The release wrote its pack for `-p sroa` on this function.
    let text = b"define i32 @f(i32 %x) {
          %slot = alloca i32
          store i32 %x, ptr %slot
          %y = load i32, ptr %slot
          ret i32 %y
        }";
    assert_eq!(run(&folder, text, 0), Some((0, 1)));
    assert_eq!(run(&folder, text, 0), Some((1, 1)));
    assert_eq!(folder.usage().unwrap().packs, 2);

    // The old entry is a miss even where this build looks for its own.
    for file in fs::read_dir(&scratch).unwrap() {
        fs::write(file.unwrap().path(), &old_pack).unwrap();
    }
    assert_eq!(run(&folder, text, 0), Some((0, 1)));
    // Its framing is still understood, so it is kept as a spare entry after the new one.
    let has_old_entry =
        |file: &fs::DirEntry| fs::read(file.path()).unwrap().ends_with(&old_pack[16..]);
    assert_eq!(fs::read_dir(&scratch).unwrap().flatten().filter(has_old_entry).count(), 2);

    folder.clear().unwrap();
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}

/// A pack of one entry, with its checksum and its length set right.
fn sealed(mut pack: Vec<u8>) -> Vec<u8> {
    let key = &pack[16..32];
    let payload = &pack[44..];
    let checksum = xxh3_64_with_seed(payload, xxh3_64(key)).to_le_bytes();
    let length = (payload.len() as u32).to_le_bytes();
    pack[32..44].copy_from_slice(&[&checksum[..], &length].concat());
    pack
}

#[test]
fn damage_behind_a_right_checksum_is_a_miss_or_a_body_that_can_be_written() {
    let scratch = tempfile::tempdir().unwrap();
    let cx = &Context::default();
    let folder = folder(scratch.path());
    let text = b"define i8 @f(ptr %p, i64 %x) {
        entry:
          %s = alloca [2 x i64]
          store i64 %x, ptr %s
          call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 16, i1 false), !a !{}
          %byte = load i8, ptr %s
          br label %exit
        exit:
          ret i8 %byte
        }";
    run(&folder, text, 0).unwrap();
    let path = fs::read_dir(&scratch).unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&path).unwrap();
    let mut module = pareir_text::read(cx, text).unwrap();
    let (id, input) =
        module.definitions().map(|(id, definition)| (id, definition.body.clone())).next().unwrap();
    let mut hits = 0;
    let mut misses = 0;
    for (at, byte) in (44..sound.len()).flat_map(|at| [0, 1, 2, 7, 100].map(|byte| (at, byte))) {
        let mut bytes = sound.clone();
        bytes[at] = byte;
        fs::write(&path, sealed(bytes)).unwrap();
        let pack = Pack::open(&folder, cx, &module, "sroa");
        match pack.get_or_compute(cx, "sroa", &input, || Err(())) {
            Ok((Product { body: Some(body), .. }, _)) => {
                module.globals[id].definition_mut().unwrap().body = body;
                pareir_text::write(cx, &module, &mut std::io::sink()).unwrap();
                hits += 1;
            }
            _ => misses += 1,
        }
    }
    assert!(hits > 100 && misses > 100, "{hits} hits, {misses} misses");
}

#[test]
fn a_few_bytes_cannot_spell_a_huge_type() {
    let scratch = tempfile::tempdir().unwrap();
    let cx = &Context::default();
    let folder = folder(scratch.path());
    let module = pareir_text::read(cx, b"define void @f() { ret void }").unwrap();
    let (_, Definition { body: input, .. }) = module.definitions().next().unwrap();
    let comes_back = |doublings: u32| {
        let pair =
            |ty, _| cx.intern(&TypeData::Struct { fields: [ty; 2][..].into(), packed: false });
        let ty = (0..doublings).fold(Type::I8, pair);
        let mut body = BodyBuilder::new(input.target, input.facts);
        body.push_block(None);
        body.push_inst(InstData::new(Op::Freeze, ty), &[Value::Const(cx.poison(ty))]);
        body.push_inst(InstData::new(Op::Ret, Type::VOID), &[]);
        let product = Product { body: Some(Arc::new(body.build())), remarks: Vec::new() };
        let pack = Pack::open(&folder, cx, &module, "");
        let work = doublings.to_string();
        pack.get_or_compute(cx, &work, input, || Ok::<_, ()>(product)).unwrap();
        pack.save().unwrap();
        Pack::open(&folder, cx, &module, "").get_or_compute(cx, &work, input, || Err(())).is_ok()
    };
    assert_eq!([10, 40].map(comes_back), [true, false]);
}
