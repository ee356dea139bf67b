# With no edit nothing is done. After edits few jobs run, and the bytes are a clean build's.
# each debug: false true
source "$PROJECT/test-data/scripts/rust.sh"
package demo
export CARGO_PROFILE_RELEASE_DEBUG=$debug PAREIR_OPTIONS='--stats stats.json'
# One of the two runs does its links in a resident process.
use_own_residents
[[ $debug == true ]] || PAREIR_OPTIONS+=' --resident'
repeats >src/steps.rs
echo 'mod steps; fn main() { println!("{}", steps::work::all(2)) }' >src/main.rs
pareir_build
pareir_build
forbid 'Compiling|Optimized' log "the second build did something"

sed -i 's/value + 1/value + 2/' src/steps.rs
pareir_build
sed -i 's/all(2)/all(3)/' src/main.rs
pareir_build
same output 39 "$(target/pareir/release/demo)"
(($(job_count generate run) * 2 < $(job_count generate total))) || fail "most jobs ran again"
[[ $debug == true ]] || same "resident processes" 1 "$(resident_count)"

mv target/pareir/release/demo rebuilt
rm -r target
PAREIR_OPTIONS='--no-cache -j1' pareir_build
cmp rebuilt target/pareir/release/demo
