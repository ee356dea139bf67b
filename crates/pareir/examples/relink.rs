//! Links a program in this process, and again for each line on standard input, as a build tool
//! would after each compilation.
//!
//! ```text
//! $ cargo run --example relink -- cache clang -flto -Oz main.o util.o -o app
//! 6 of 6 jobs ran
//! ```

use std::error::Error;
use std::{env, io};

use pareir::{Cache, Linker};

fn link(linker: &mut Linker, command: &[String]) -> Result<(), pareir::Error> {
    let linked = linker.link(command)?;
    linked.messages.iter().for_each(|message| eprintln!("{message}"));
    println!("{} of {} jobs ran", linked.jobs_run, linked.jobs_total);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [cache, command @ ..] = &arguments[..] else { return Err("usage: CACHE CLANG...".into()) };
    let mut linker = Linker::new(Cache::new(cache))?;
    link(&mut linker, command)?;
    for line in io::stdin().lines() {
        line?;
        link(&mut linker, command)?;
    }
    Ok(())
}

#[test]
fn a_compiler_that_is_missing_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut linker = Linker::new(Cache::new(folder.path())).unwrap();
    let error = link(&mut linker, &["no-such-clang".into(), "main.o".into()]).unwrap_err();
    assert_eq!(error.kind(), pareir::ErrorKind::Link);
    assert!(error.message().contains("no-such-clang"), "{error}");
}
