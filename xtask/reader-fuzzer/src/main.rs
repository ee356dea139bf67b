//! The libFuzzer target for all readers. `PAREIR_FUZZ_READER` names one, and `PAREIR_FUZZ_DIR` its
//! folder. With `PAREIR_FUZZ_SEED` set, it only turns the modules in `modules/` into `seeds/`.

#![no_main]

mod cache;
mod mutate;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, io, process};

use pareir_ir::{Context, Module};

struct Reader {
    read: fn(&[u8]),
    mutate: mutate::Mutator,
    /// The inputs that a module's text gives.
    seeds: fn(&[u8]) -> Vec<Vec<u8>>,
}

static READER: LazyLock<Reader> = LazyLock::new(|| match variable("PAREIR_FUZZ_READER").as_str() {
    "text" => Reader { read: read_text, mutate: mutate::text, seeds: |text| vec![text.to_vec()] },
    "bitcode" => Reader {
        read: read_bitcode,
        mutate: mutate::bits,
        seeds: |text| Vec::from_iter(to_bitcode(text)),
    },
    "cache" => Reader { read: cache::read, mutate: |_, _| None, seeds: cache::seeds },
    other => panic!("there is no reader `{other}`"),
});

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| (READER.read)(bytes));

libfuzzer_sys::fuzz_mutator!(|room: &mut [u8], size: usize, most: usize, seed: u32| {
    match (READER.mutate)(&room[..size], &mut fastrand::Rng::with_seed(seed.into())) {
        Some(new) if new.len() <= most => {
            room[..new.len()].copy_from_slice(&new);
            new.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(room, size, most),
    }
});

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} must be set"))
}

fn path(name: &str) -> PathBuf {
    PathBuf::from(variable("PAREIR_FUZZ_DIR")).join(name)
}

fn start() {
    // Coverage from other threads would not belong to the input at hand.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    if env::var_os("PAREIR_FUZZ_SEED").is_some() {
        for file in fs::read_dir(path("modules")).unwrap().map(Result::unwrap) {
            for (index, seed) in (READER.seeds)(&fs::read(file.path()).unwrap()).iter().enumerate()
            {
                let name = format!("seeds/{}-{index}", file.file_name().display());
                fs::write(path(&name), seed).unwrap();
            }
        }
        process::exit(0);
    }
}

fn read_text(text: &[u8]) {
    let cx = &Context::default();
    if let Ok(module) = pareir_text::read(cx, text) {
        write_both(cx, &module);
    }
}

fn read_bitcode(bytes: &[u8]) {
    let cx = &Context::default();
    if let Ok(module) = pareir_bitcode::read(cx, bytes) {
        write_both(cx, &module);
    }
}

fn to_bitcode(text: &[u8]) -> Option<Vec<u8>> {
    let cx = &Context::default();
    let mut bytes = Vec::new();
    let encoded = pareir_bitcode::encode(cx, &pareir_text::read(cx, text).ok()?).ok()?;
    encoded.write_to(&mut bytes).unwrap();
    Some(bytes)
}

fn write_both(cx: &Context, module: &Module) {
    pareir_text::write(cx, module, &mut io::sink()).unwrap();
    // Bitcode cannot hold everything, and says so.
    _ = pareir_bitcode::encode(cx, module);
}
