//! Whole files, sound and damaged. `cargo xtask difftest` compares them with LLVM's.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect;
use pareir_ir::{Context, Definition, Dialect, Module};

fn modules_under(folder: &Path, found: &mut Vec<PathBuf>) {
    let mut paths =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    for path in paths {
        match path.extension() {
            Some(extension) if extension == "ll" => found.push(path),
            None if path.is_dir() && !path.ends_with("workloads") => modules_under(&path, found),
            _ => {}
        }
    }
}

/// Each valid module of the test data that bitcode can hold, with its file.
fn samples(cx: &Context) -> Vec<(PathBuf, Module, Vec<u8>)> {
    let mut paths = Vec::new();
    modules_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data"), &mut paths);
    let sample = |path: PathBuf| {
        let module = pareir_text::read(cx, &fs::read(&path).unwrap()).ok()?;
        let bytes = encode(cx, &module).ok()?;
        Some((path, module, bytes))
    };
    let samples = Vec::from_iter(paths.into_iter().filter_map(sample));
    assert!(samples.len() > 100);
    samples
}

fn encode(cx: &Context, module: &Module) -> Result<Vec<u8>, pareir_bitcode::WriteError> {
    let mut bytes = Vec::new();
    pareir_bitcode::encode(cx, module)?.write_to(&mut bytes).unwrap();
    Ok(bytes)
}

fn text(cx: &Context, module: &Module) -> Vec<u8> {
    let mut text = Vec::new();
    pareir_text::write(cx, module, &mut text).unwrap();
    text
}

#[test]
fn a_body_is_the_same_whichever_format_it_came_in() {
    let cx = &Context::default();
    for (path, _, bytes) in samples(cx) {
        let module =
            pareir_bitcode::read(cx, &bytes).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let from_text = pareir_text::read(cx, &text(cx, &module))
            .unwrap_or_else(|error| panic!("{path:?}: {error}"));
        // Text knows the blocks of `blockaddress` by name, and bitcode by position.
        if module
            .definitions()
            .all(|(_, definition)| definition.body.address_taken_blocks().next().is_none())
        {
            for ((id, ours), (_, theirs)) in module.definitions().zip(from_text.definitions()) {
                assert!(
                    ours.body == theirs.body,
                    "{path:?}: @{}",
                    module.globals[id].label.text(cx)
                );
            }
        }
    }
}

#[test]
fn every_instruction_comes_back() {
    let cx = &Context::default();
    let code = |definition: &Definition| {
        let insts = definition.body.all_insts().map(|inst| definition.body.inst(inst));
        Vec::from_iter(insts.map(|data| (data.op.keyword(), data.flags, data.location.is_some())))
    };
    for (path, module, bytes) in samples(cx) {
        let read = pareir_bitcode::read(cx, &bytes).unwrap();
        assert!(
            module
                .definitions()
                .map(|(_, definition)| code(definition))
                .eq(read.definitions().map(|(_, definition)| code(definition))),
            "{path:?}"
        );
    }
}

#[test]
fn a_damaged_file_is_refused_or_can_be_written() {
    let cx = &Context::default();
    let mut random = fastrand::Rng::with_seed(5);
    let rounds = std::env::var("PAREIR_DAMAGE_ROUNDS").map_or(30, |rounds| rounds.parse().unwrap());
    let mut refused = 0;
    for (path, _, bytes) in samples(cx) {
        let cut = &bytes[..random.usize(4..bytes.len() - 16)];
        let error = pareir_bitcode::read(cx, cut).expect_err("it is cut off");
        assert!(error.offset <= cut.len(), "{path:?}: {error}");
        for _ in 0..rounds {
            let mut damaged = bytes.clone();
            for _ in 0..random.usize(1..3) {
                damaged[random.usize(4..bytes.len())] ^= 1 << random.u8(..8);
            }
            match pareir_bitcode::read(cx, &damaged) {
                Ok(module) => drop((text(cx, &module), encode(cx, &module))),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 100);
}

#[test]
fn errors_say_where_and_who_wrote_the_file() {
    let cx = &Context::default();
    let mut module = pareir_text::read(cx, b"define void @f() { ret void }").unwrap();
    module.producer = Some(cx.name("LLVM99.1.0"));
    let bytes = encode(cx, &module).unwrap();
    let error = |bytes: &[u8]| pareir_bitcode::read(cx, bytes).unwrap_err().to_string();
    expect!["at byte 32: a block is longer than what is left: the file is cut off or damaged (written by LLVM99.1.0)"].assert_eq(&error(&bytes[..bytes.len() / 2]));
    expect!["at byte 4: a block is longer than what is left: the file is cut off or damaged (its producer is not known)"].assert_eq(&error(&bytes[..6]));

    // The module claims 16 GiB.
    let mut boastful = bytes.clone();
    let module_start = 12 + 4 * usize::from(bytes[8]);
    boastful[module_start + 4..][..4].fill(0xff);
    expect!["at byte 32: a block is longer than what is left: the file is cut off or damaged (written by LLVM99.1.0)"].assert_eq(&error(&boastful));
}

#[test]
fn apple_targets_get_the_wrapper() {
    let cx = &Context::default();
    let module =
        pareir_text::read(cx, b"target triple = \"x86_64-apple-macosx\" @g = global i8 7").unwrap();
    let bytes = encode(cx, &module).unwrap();
    assert_eq!((&bytes[..4], bytes.len() % 16), (&0x0b17_c0de_u32.to_le_bytes()[..], 0));
    assert_eq!(text(cx, &pareir_bitcode::read(cx, &bytes).unwrap()), text(cx, &module));
}

/// On AArch64, LLVM 23 would read the older form of `memory` as another attribute.
#[test]
fn the_form_of_memory_effects_follows_the_dialect() {
    let cx = &Context::default();
    let spellings = [("target_mem0", Dialect::UpTo22), ("target_mem", Dialect::From23)];
    for (kind, dialect) in spellings {
        let source = format!("declare void @f() #0 attributes #0 = {{ memory({kind}: read) }}");
        let module = pareir_text::read(cx, source.as_bytes()).unwrap();
        let read = pareir_bitcode::read(cx, &encode(cx, &module).unwrap()).unwrap();
        assert_eq!(read.dialect, dialect);
        assert_eq!(text(cx, &read), text(cx, &module));
    }
}

#[test]
fn what_has_no_encoding_is_named() {
    let cx = &Context::default();
    let module =
        pareir_text::read(cx, b"declare void @f() #0 attributes #0 = { from_the_future }").unwrap();
    expect!["bitcode cannot hold the unknown attribute `from_the_future`"]
        .assert_eq(&encode(cx, &module).unwrap_err().to_string());
}

#[test]
fn odd_text_is_written_or_refused() {
    let cx = &Context::default();
    let outcome = |text: &str| {
        let module = pareir_text::read(cx, text.as_bytes()).unwrap();
        encode(cx, &module).map_or_else(|error| error.to_string(), |_| "written".into())
    };
    let outcomes = [
        "@g = global <4000000000 x ptr> splat (ptr @g)",
        "define void @f() { ret void, !dbg !0 } !0 = !DILocation(scope: !\"text\")",
        "define void @f() {
           #dbg_label(!{}, !0)
           ret void
         }
         !0 = !{i8 1}",
        "!a = !{!0}
         !0 = !DIDerivedType(tag: 0, baseType: null, dwarfAddressSpace: -1)",
    ];
    expect![[r#"
        bitcode cannot hold a splat that is past the limit of 2^16 lanes
        written
        written
        written"#]]
    .assert_eq(&outcomes.map(outcome).join("\n"));
}
