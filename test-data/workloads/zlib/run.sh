"$@" "$SCRATCH/sample.gz"
