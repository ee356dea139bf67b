workload=$PWD
cd "$SCRATCH"
"$@" "$workload/workload.sql"
