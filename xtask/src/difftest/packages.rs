//! What a new user installs works outside the checkout.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::{process, project};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    // It builds everything three times.
    Ok(Vec::from_iter((!options.quick).then(|| Job::new("install".to_owned(), |_| check()))))
}

fn check() -> Result<String> {
    let (sh, root) = (Shell::new()?, project::root());
    // Not under target/, where Cargo would find the workspace.
    let outside = sh.create_temp_dir()?;
    let (home, build_dir) = (outside.path(), project::target_dir().join("packages"));
    sh.set_var("CARGO_TARGET_DIR", &build_dir);
    sh.change_dir(root);
    process::run(cmd!(sh, "cargo package --workspace --allow-dirty"))?;

    sh.change_dir(home);
    let mut patches = String::from("[patch.crates-io]\n");
    for folder in sh.read_dir(root.join("crates"))? {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        process::run(cmd!(sh, "tar -xf {build_dir}/package/{name}-{VERSION}.crate"))?;
        patches += &format!("{name}.path = \"{name}-{VERSION}\"\n");
    }
    sh.write_file(".cargo/config.toml", patches)?;
    process::run(cmd!(sh, "cargo install --debug --root packaged --path pareir-cli-{VERSION}"))?;
    shrinks_a_module(&sh, &home.join("packaged"))?;
    extends_a_session(&sh)?;

    sh.remove_path(".cargo")?;
    process::run(cmd!(
        sh,
        "cargo install --debug --locked --root cloned --git file://{root} pareir-cli"
    ))?;
    shrinks_a_module(&sh, &home.join("cloned"))?;
    Ok("from the packages and from git; another crate adds a pass".to_owned())
}

fn shrinks_a_module(sh: &Shell, prefix: &Path) -> Result<()> {
    let input = project::root().join("test-data/outline/only-what-pays.ll");
    let output = process::run(cmd!(sh, "{prefix}/bin/pareir opt {input} -Oz"))?;
    ensure!(output.contains("@outlined."), "{} outlined nothing", prefix.display());
    Ok(())
}

/// The example asserts what ran again after its edit.
fn extends_a_session(sh: &Shell) -> Result<()> {
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\npareir = \"{VERSION}\"\n"
    );
    sh.write_file("user/Cargo.toml", manifest)?;
    sh.write_file(
        "user/src/main.rs",
        sh.read_file(format!("pareir-{VERSION}/examples/own_pass.rs"))?,
    )?;
    process::run(cmd!(sh, "cargo run --manifest-path user/Cargo.toml")).map(drop)
}
