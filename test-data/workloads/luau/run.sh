"$@" workload.luau syntax.luau
