# Options come from the command line, the environment and Cargo.toml, and a change rebuilds.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
program=target/pareir/release/demo
shares() { (($(outlined_count $program) > 0)) || fail "nothing is shared $1"; }
shares_nothing() { same "outlined functions $1" 0 "$(outlined_count $program)"; }

cargo pareir --remarks reports/ --keep-modules reports build --quiet
shares "by default"
grep --quiet 'Pass: *outline' reports/demo.remarks.yaml
pareir verify reports/demo.before.bc
pareir verify reports/demo.after.bc

cargo pareir --skip 'demo::work::*' build --quiet
shares_nothing "with --skip"
PAREIR_PASSES=tidy pareir_build
shares_nothing "with PAREIR_PASSES"
PAREIR_OPTIONS='--bisect-limit 0' pareir_build
shares_nothing "with --bisect-limit"
grep --quiet '^rewrite .* skipped: outline' log

printf '[package.metadata.pareir]\npasses = ""\nskip = ["a", "b"]\nstats = "stats.json"\n' >>Cargo.toml
(cd src && pareir_build)
shares_nothing "with the package's options"
test -s stats.json
cargo pareir --passes 'default<Oz>' build --quiet
shares "when the command line overrides them"
