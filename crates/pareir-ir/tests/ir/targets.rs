//! What a `Target` makes of triples, features, flags and producers.

use expect_test::expect;
use pareir_ir::{AttrSet, Triple};

use crate::Fixture;

#[test]
fn triples_are_parsed() {
    let triples = [
        "x86_64-pc-linux-gnu",
        "amd64-unknown-freebsd14",
        "x86_64-linux-gnux32",
        "x86_64-unknown-uefi",
        "i686-w64-mingw32",
        "arm64e-apple-ios16.0.0",
        "arm64ec-pc-windows-msvc",
        "thumbv6m-unknown-none-eabi",
        "thumbv8m.base-unknown-none-eabi",
        "thumbv8.1m.main-unknown-none-eabi",
        "armv7-unknown-linux-gnueabihf",
        "riscv32-unknown-unknown",
        "wasm32-unknown-emscripten",
        "powerpc64le-unknown-linux-gnu",
        "x86_64-unknown-haiku",
        "bpfel",
    ];
    let describe = |text: &&str| {
        let Triple { architecture, system, object_format, has_narrow_pointers, .. } =
            Triple::parse(text);
        let narrow = if has_narrow_pointers { " narrow" } else { "" };
        format!("{text}: {architecture:?} {system:?} {object_format:?}{narrow}\n")
    };
    expect![[r#"
        x86_64-pc-linux-gnu: X86_64 Unix Elf
        amd64-unknown-freebsd14: X86_64 Unix Elf
        x86_64-linux-gnux32: X86_64 Unix Elf narrow
        x86_64-unknown-uefi: X86_64 Windows Coff
        i686-w64-mingw32: X86 Windows Coff
        arm64e-apple-ios16.0.0: AArch64 Apple MachO
        arm64ec-pc-windows-msvc: Unknown Windows Coff
        thumbv6m-unknown-none-eabi: Arm(Thumb1) Static Elf
        thumbv8m.base-unknown-none-eabi: Arm(Thumb1) Static Elf
        thumbv8.1m.main-unknown-none-eabi: Arm(Thumb2) Static Elf
        armv7-unknown-linux-gnueabihf: Arm(A32) Unix Elf
        riscv32-unknown-unknown: RiscV32 Static Elf
        wasm32-unknown-emscripten: Wasm32 Static Wasm
        powerpc64le-unknown-linux-gnu: Conventional { register_bits: 64 } Unix Elf
        x86_64-unknown-haiku: X86_64 Unknown Unknown
        bpfel: Unknown Unknown Unknown
    "#]]
    .assert_eq(&String::from_iter(triples.iter().map(describe)));
}

#[test]
fn the_back_end_is_as_new_as_the_newest_producer() {
    let oldest_back_end = |identifications: &[&str], rest: &str| {
        let lines: Vec<String> =
            identifications.iter().map(|line| format!("!{{!\"{line}\"}}")).collect();
        let nodes = lines.iter().enumerate().map(|(number, line)| format!("!{number} = {line}\n"));
        let list: Vec<String> = (0..lines.len()).map(|number| format!("!{number}")).collect();
        let text =
            format!("{rest}\n!llvm.ident = !{{{}}}\n{}", list.join(","), String::from_iter(nodes));
        let Fixture { cx, module } = Fixture::new(&text);
        cx[module.target].build.oldest_back_end
    };
    assert_eq!(oldest_back_end(&[], ""), None);
    assert_eq!(oldest_back_end(&["Debian clang version 19.1.7 (3)"], ""), Some(19));
    assert_eq!(oldest_back_end(&["clang version 22.1.8", "clang version 16.0.6"], ""), Some(22));
    assert_eq!(oldest_back_end(&["clang version 22.0.0git"], ""), Some(21));
    assert_eq!(oldest_back_end(&["Apple clang version 26.1.0"], ""), None);
    assert_eq!(oldest_back_end(&["rustc version 1.95.0"], ""), None);
    let sized_marker = "declare void @llvm.lifetime.end.p0(i64, ptr)";
    assert_eq!(oldest_back_end(&[], sized_marker), None);
    assert_eq!(oldest_back_end(&[], "declare void @llvm.lifetime.end.p0(ptr)"), Some(22));
}

#[test]
fn preserve_most_needs_a_sound_back_end_and_a_plain_prologue() {
    let supports = |triple: &str, version: u32, attributes: &str| {
        let fixture = Fixture::new(&format!(
            "target triple = \"{triple}\"
             define void @f() {attributes} {{ ret void }}
             !llvm.ident = !{{!0}}
             !0 = !{{!\"clang version {version}.1.0\"}}"
        ));
        let attributes: AttrSet = fixture.body().signature(&fixture.cx).function;
        fixture.module.target.supports_preserve_most(&fixture.cx, attributes)
    };
    assert!(supports("x86_64-linux-gnu", 22, ""));
    assert!(supports("amd64-unknown-freebsd", 23, r#""target-cpu"="x86-64""#));
    assert!(!supports("x86_64-linux-gnu", 21, ""));
    assert!(!supports("x86_64-pc-windows-msvc", 22, ""));
    assert!(!supports("aarch64-linux-gnu", 22, ""));
    for attribute in [
        r#""split-stack""#,
        r#""xray-instruction-threshold"="200""#,
        r#""target-features"="+lvi-cfi""#,
        r#""never-heard-of""#,
    ] {
        assert!(!supports("x86_64-linux-gnu", 22, attribute), "{attribute}");
    }
}

#[test]
fn the_last_mention_of_a_feature_wins() {
    let has_double = |features: &str| {
        let fixture = Fixture::new(&format!(
            "target triple = \"x86_64-linux-gnu\"
             define void @f() \"target-features\"=\"{features}\" {{ ret void }}"
        ));
        let attributes = fixture.body().signature(&fixture.cx).function;
        fixture.module.target.subtarget(&fixture.cx, attributes).has_double
    };
    assert!(has_double(""));
    assert!(has_double("-sse2,+sse2,-sse4.1"));
    assert!(!has_double("+sse2,-sse2"));
    assert!(!has_double("+sse2,+soft-float"));
}
