"""Compiles one of the tests' Triton kernels for a target, and prints the settings with which to launch it.

A fourth argument, bf16, takes the place of f16.
"""

import importlib
import sys
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/self/triton"))
SIGNATURES = {
    "attention": {"q": "*fp16", "k": "*fp16", "v": "*fp16", "out": "*fp32", "length": "i32"},
    "matmul": {"a": "*fp16", "b": "*fp16", "out": "*fp32", "m": "i32", "n": "i32", "k": "i32"},
}
CONSTANTS: dict[str, dict[str, object]] = {
    "attention": {"SCALE": 0.125, "WIDTH": 64, "QUERIES": 64, "KEYS": 64, "CAUSAL": False},
    "matmul": {"TILE_M": 128, "TILE_N": 128, "TILE_K": 32, "PRECISION": "ieee"},
}

name, target, path = sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve()
half = "bf16" if sys.argv[4:] == ["bf16"] else "fp16"
signature = {argument: kind.replace("fp16", half) for argument, kind in SIGNATURES[name].items()}
signature |= dict.fromkeys(CONSTANTS[name], "constexpr")
aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(SIGNATURES[name]))}
source = ASTSource(getattr(importlib.import_module("kernels"), name), signature, CONSTANTS[name], aligned)
lanes = 64 if target.startswith("gfx9") else 32
kernel = triton.compile(source, target=GPUTarget("hip", target, lanes))
path.write_bytes(kernel.asm["hsaco"])
print(f"--set=code={path}", f"--set=threads={kernel.metadata.num_warps * lanes}",
      f"--set=shared={kernel.metadata.shared}", sep="\n")
