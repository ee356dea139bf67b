"""Loads bitcode with llvmlite, and looks at each instruction. Prints what library-user's `visit` does."""

import json
import sys
import time

import llvmlite.binding as llvm

RUNS: int = 7


def visit(path: str) -> tuple[list[int], float]:
    start = time.perf_counter()
    with open(path, "rb") as file:
        module = llvm.parse_bitcode(file.read(), llvm.create_context())
    loading = time.perf_counter() - start
    instructions = calls = 0
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                instructions += 1
                calls += instruction.opcode == "call"
    return [instructions, calls], loading


seconds: list[float] = []
loadings: list[float] = []
for _ in range(RUNS):
    start = time.perf_counter()
    counts, loading = visit(sys.argv[1])
    seconds.append(time.perf_counter() - start)
    loadings.append(loading)
print(json.dumps({"counts": counts, "seconds": min(seconds), "loading": min(loadings)}))
