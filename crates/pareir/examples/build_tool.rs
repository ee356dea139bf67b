//! A build tool that embeds pareir. Each line of standard input names a C file to build again.
//!
//! `echo main.c | cargo run --example build_tool clang build`

use std::collections::HashMap;
use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use pareir::{Cache, Pipeline, Session};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Builder {
    clang: String,
    folder: PathBuf,
    /// A session stays warm while the tool runs. The cache serves the tool's next run.
    sessions: HashMap<PathBuf, Session>,
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [clang, folder] = &arguments[..] else {
        return Err("usage: build_tool CLANG FOLDER".into());
    };
    fs::create_dir_all(folder)?;
    let mut builder =
        Builder { clang: clang.clone(), folder: folder.into(), sessions: HashMap::new() };
    std::io::stdin().lines().try_for_each(|line| builder.build(Path::new(&line?)))
}

impl Builder {
    fn build(&mut self, source: &Path) -> Outcome {
        let stem = self.folder.join(source.file_name().ok_or("expected a file")?);
        let [bitcode, object] = ["bc", "o"].map(|extension| stem.with_extension(extension));
        self.compile(&["-emit-llvm"], source, &bitcode)?;

        let session = self.sessions.entry(source.to_owned()).or_default();
        session.set_cache(Some(Cache::new(self.folder.join("cache"))));
        session.load(&source.to_string_lossy(), &fs::read(&bitcode)?)?;
        session.optimize(&Pipeline::smallest())?;
        session.write_bitcode(&mut File::create(&bitcode)?)?;
        let stats = session.take_stats();

        self.compile(&["-Xclang", "-disable-llvm-passes"], &bitcode, &object)?;
        println!("{}: {} functions recomputed", object.display(), stats.functions_recomputed());
        Ok(())
    }

    fn compile(&self, flags: &[&str], input: &Path, output: &Path) -> Outcome {
        let mut clang = Command::new(&self.clang);
        let status =
            clang.args(["-Oz", "-c"]).args(flags).arg(input).arg("-o").arg(output).status()?;
        if status.success() {
            Ok(())
        } else {
            Err(format!("clang failed on {}", input.display()).into())
        }
    }
}
