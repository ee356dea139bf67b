//! Optimizes each version of a module in turn, and lists the functions that it took.
//!
//! `cargo run --release --example reoptimize common-gep out.ll before.ll after.ll`

use std::error::Error;
use std::fs::{self, File};

use pareir::{Pipeline, Session};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pipeline, output, versions @ ..] = &arguments[..] else {
        return Err("usage: reoptimize PIPELINE OUTPUT VERSION...".into());
    };
    let pipeline: Pipeline = pipeline.parse()?;

    let mut session = Session::new();
    for path in versions {
        session.load(path, &fs::read(path)?)?;
        session.optimize(&pipeline)?;
        let recomputed: Vec<String> =
            session.take_stats().queries_by_function().into_keys().collect();
        println!("{path}: {}", recomputed.join(" "));
    }
    Ok(session.write_text(&mut File::create(output)?)?)
}
