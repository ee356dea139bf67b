"$@" workload.lua
