//! Runs a project's own tests, and finds which ones passed.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::build::Build;
use super::build_system;

#[derive(Debug)]
pub(crate) enum TestSuite {
    /// Shell commands. In them, `$BUILD` builds more targets and `$RUN` starts a program on the
    /// project's machine.
    Commands(&'static [&'static str]),
    Cargo,
    /// The script of a corpus program, which must print the same with and without pareir.
    Workload,
}

/// The names of the tests that passed. Each command counts as a test too, so that a suite which
/// names no tests, or crashes after its last one, is judged as well.
pub(super) fn passed_tests(build: &Build<'_>) -> Result<BTreeSet<String>> {
    let mut passed = BTreeSet::new();
    for (index, command) in commands(build).iter().enumerate() {
        let step_name = format!("tests-{}", index + 1);
        let step = build.run(&step_name, command)?;
        let printed = step.printed()?;
        add_named_tests(&mut passed, &printed);
        if !step.succeeded {
            eprintln!("warning: some tests failed; see {}", step.log.display());
            continue;
        }
        passed.insert(match build.project.tests {
            TestSuite::Workload => {
                let output = fs::read(build.source_dir().join("printed"))?;
                format!("the workload, with output that hashes to {:x}", xxh3_64(&output))
            }
            _ => format!("all of {step_name}.log"),
        });
    }
    ensure!(
        !passed.is_empty(),
        "no test passes; the logs are beside {}",
        build.source_dir().display()
    );
    Ok(passed)
}

fn commands(build: &Build<'_>) -> Vec<String> {
    match build.project.tests {
        TestSuite::Commands(commands) => commands.iter().map(ToString::to_string).collect(),
        TestSuite::Cargo => {
            vec![build_system::cargo("test", build.settings.pareir.is_some()) + " --no-fail-fast"]
        }
        TestSuite::Workload => {
            // The program's folder differs between the builds, and must not show in the output.
            let program = build.artifacts()[0].display().to_string();
            vec![format!(
                "cp '{program}' program\n\
                 env -i PATH=\"$PATH\" bash -e -o pipefail run.sh ./program >printed"
            )]
        }
    }
}

/// A name that is there already gets a number, as two test programs may use the same name.
fn add_named_tests(passed: &mut BTreeSet<String>, printed: &str) {
    for name in printed.lines().filter_map(passed_test_in) {
        let mut unique_name = name.to_owned();
        let mut occurrence = 1;
        while !passed.insert(unique_name) {
            occurrence += 1;
            unique_name = format!("{name} ({occurrence})");
        }
    }
}

fn passed_test_in(line: &str) -> Option<&str> {
    let automake = || line.strip_prefix("PASS: ");
    let rust = || line.strip_prefix("test ")?.strip_suffix(" ... ok");
    let googletest = || line.strip_prefix("[       OK ] ")?.split(" (").next();
    let tinyxml2 = || line.strip_prefix("[pass] ")?.split(" [").next();
    let ctest = || {
        let (_, result) = line.split_once(" Test ")?.1.split_once(": ")?;
        result.split(' ').next().filter(|_| result.contains("   Passed "))
    };
    automake().or_else(rust).or_else(googletest).or_else(tinyxml2).or_else(ctest)
}

#[cfg(test)]
mod tests {
    use super::{BTreeSet, add_named_tests};

    #[test]
    fn only_tests_that_passed_are_named() {
        let printed = "\
PASS: a
FAIL: b
# PASS:  1
test c ... ok
test c ... ok
test d ... FAILED
test result: ok. 2 passed
[       OK ] E.e (3 ms)
[  FAILED  ] F.f (0 ms)
[pass] g [1][1]
[fail] h [1][2]
1/2 Test  #1: i ..........   Passed    0.01 sec
2/2 Test  #2: j ..........***Failed    0.01 sec";
        let mut passed = BTreeSet::new();
        add_named_tests(&mut passed, printed);
        assert_eq!(Vec::from_iter(passed), ["E.e", "a", "c", "c (2)", "g", "i"]);
    }
}
