# The object does not grow where nothing is outlined, although `localize` could repeat a GEP.
# each machine: x86_64 i386 aarch64 powerpc64
does_not_grow text_and_data --target="$machine-linux-gnu" -Oz sum.c
