//! Tells builds of one version apart, so that none takes the results of another.

use std::error::Error;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Default;

/// All that decides what a pass makes of a body. In a published package the version says it all.
const SOURCES: [&str; 4] =
    ["src", "../pareir-ir/src", "../pareir-analysis/src", "../pareir-passes/src"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Xxh3Default::new();
    for folder in SOURCES.into_iter().filter(|folder| Path::new(folder).exists()) {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(&fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", hasher.digest());
    Ok(())
}
