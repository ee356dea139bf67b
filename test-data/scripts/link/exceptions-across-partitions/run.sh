# Exceptions are thrown, cleaned up after, caught by type and thrown again across partitions.
# each level: -Oz -O2
for depth in {0..4}; do
  cp levels.cpp "level$depth.cpp"
  clang++ "$level" -flto -DLEVEL="$depth" -c "level$depth.cpp"
done
clang++ "$level" -flto -fuse-ld=lld -rdynamic level?.o -o plain
link_in_parts clang++ "$level" -flto -rdynamic level?.o -o ours
was_partitioned
./plain >expected
./ours >actual
diff expected actual >&2
