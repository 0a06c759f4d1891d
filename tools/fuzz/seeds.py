"""The inputs that each fuzz target starts from, and the words that it may insert."""

import base64
import gzip
import io
import json
import random
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import small_models
from wire import payloads

ROOT = Path(__file__).resolve().parents[2]


def files(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        yield from (path.read_bytes() for path in sorted(ROOT.glob(pattern)))


def lines(pattern: str) -> Iterator[Any]:
    for text in files(pattern):
        yield from map(json.loads, text.splitlines())


def raw_strings(test: str) -> list[bytes]:
    return re.findall(rb'R"\((.*?)\)"', (ROOT / test).read_bytes(), re.DOTALL)


def typed_onnx_ops() -> list[str]:
    examples = re.findall(
        r"^([\w.:]+ .*) ->", (ROOT / "tests/data/onnx_schemas/examples.txt").read_text(), re.MULTILINE
    )
    return examples + typed_ops("tests/onnx/ops_test.cc")


def typed_ops(test: str) -> list[str]:
    return re.findall(r'\("([\w.:]+ [^"]*\d[^"]*)"', (ROOT / test).read_text())


def onnx() -> Iterator[bytes]:
    for packed in files("tests/data/onnx_node_cases/*.gz"):
        for _, case in payloads(gzip.decompress(packed)):
            yield dict(payloads(case))[2]
    yield from map(small_models.onnx_of_typed_op, typed_onnx_ops())
    yield small_models.onnx_with_sparse_weight()


def tensorflow() -> Iterator[bytes]:
    yield from files("tests/data/tf/graphs/*.pb", "tests/data/tf/rnn_while.pb", "tests/data/tf/*.pbtxt")
    yield from raw_strings("tests/formats/tensorflow_reader_test.cc")
    yield small_models.saved_model()
    for op in re.findall(r'OnSequences\("(\w+)"', (ROOT / "ops/tensorflow/sequence_ops.cc").read_text()):
        yield from small_models.tensorflow_of_list_op(op)


def pt2() -> Iterator[bytes]:
    """A changed archive fails its checksum, so the JSON inside is a seed too."""
    for packed in files("tests/data/pytorch/*.pt2"):
        yield packed
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            yield from (archive.read(name) for name in archive.namelist() if name.endswith("models/model.json"))


def config() -> Iterator[bytes]:
    experts = {"num_local_experts": 8, "num_experts_per_tok": 2, "quantization_config": {"quant_method": "mxfp4"}}
    latent = {"kv_lora_rank": 512, "qk_rope_head_dim": 64, "qk_nope_head_dim": 128, "v_head_dim": 128}
    for text in files("examples/models/*.json"):
        for more in ({}, {"model_type": "gpt_oss"} | experts, {"model_type": "deepseek_v3"} | experts | latent):
            yield json.dumps(json.loads(text) | more).encode()


def run_metadata() -> Iterator[bytes]:
    return files("tests/data/tf/*.runmeta.*", "tests/data/tf/*.oplog.pb")


def trace() -> Iterator[bytes]:
    def event(category: str, name: str, start: int, duration: int, args: dict[str, Any]) -> dict[str, Any]:
        return {"cat": category, "name": name, "ph": "X", "tid": 1, "ts": start, "dur": duration, "args": args}

    yield from files("tests/data/pytorch/*.json.gz")
    image, kernel, matrix = [1, 4, 8, 8], [4, 4, 3, 3], [8, 8]
    rows = b"".join(files("ops/aten/*_ops.cc")).decode()
    aten_ops = sorted(set(re.findall(r'^    \{[^"]*"(\w+)"', rows, re.MULTILINE)))
    for shapes in [[image, kernel, [4]], [matrix, matrix, matrix], [image, image, image]]:
        for op in aten_ops:
            values = ["", "", "", "[1, 1]", "[1, 1]", "[1]", "1", "[1]", "1"]
            operands = {"Input type": ["float"] * 3 + ["Scalar"] * 6, "Input Dims": shapes, "Concrete Inputs": values}
            events = [
                event("user_annotation", "ProfilerStep#1", 0, 90, {}),
                event("python_function", "net.py(12): forward", 1, 80, {}),
                event("cpu_op", f"aten::{op}", 2, 70, operands),
                event("cpu_instant_event", "[memory]", 3, 0, {"Bytes": 64}),
                event("cuda_runtime", "cudaLaunchKernel", 4, 1, {"correlation": 5}),
                event("kernel", "kernel", 9, 40, {"correlation": 5, "device": 0, "stream": 7}),
            ]
            yield json.dumps({"traceEvents": events[: 4 if shapes[0] is image else 6]}).encode()
        for op in ["Conv", "FusedConv", "ConvTranspose", "Gemm", "MatMul", "MaxPool", "Attention", "ReorderInput"]:
            typed = [{"float": shape} for shape in shapes]
            operands = {"op_name": op, "input_type_shape": typed, "output_type_shape": typed[:1], "output_size": "64"}
            events = [event("Node", "a_kernel_time", 1, 5, operands), event("Session", "model_run", 0, 9, {})]
            yield from (json.dumps(events).encode(), gzip.compress(json.dumps(events).encode(), mtime=0))


def op_file() -> Iterator[bytes]:
    for case in lines("tests/data/cases/parity.jsonl"):
        yield json.dumps(case["op"]).encode()
    for row in [*lines("tests/data/tf/op_results.jsonl"), *lines("tests/data/cpu/zen3/unseen/onnxruntime-1.jsonl")]:
        yield json.dumps([row]).encode()
    yield b'op: "Relu" inputs { dtype: DT_FLOAT shape { dim { size: 8 } } }'
    yield b"\x0a\x04Relu\x1a\x08\x08\x01\x12\x04\x12\x02\x08\x08"
    yield '{"op": "NoOp"}'.encode("utf-16")
    yield from (text for text in raw_strings("tests/formats/rows_test.cc") if text.startswith(b"{"))
    yield b'{"op": "Conv2D", "inputs": [[1, 8, 8, 4], {"shape": "3x3x4x4"}], "padding": "SAME", "time": "1,5 ms"}'


def csv() -> Iterator[bytes]:
    table = [
        ["op", "inputs", "dtype", "attr", "axis", "threads", "Time (\u00b5s)", "device"],
        ["MatMul", "f16:8x64 f16[64,32]", "", "transpose_a=0", "", "2", "190.5", "h100"],
        ["Conv2D", '"[[1, 8, 8, 4], [3, 3, 4, 4]]"', "bf16", '"{""strides"": [1, 2, 2, 1]}"', "", "", '"1,5"', ""],
        ["onnx::Softmax", '"(8, 64)"', "torch.float16", "", "-1", "", "2 ms", "t4"],
    ]
    for separator in ",;\t|":
        for ending, encoding in [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "cp1252"), ("\n", "utf-16")]:
            yield ending.join(["# title", *map(separator.join, table)]).encode(encoding)


def graph_timings() -> Iterator[bytes]:
    yield b'{"graph": "a.onnx", "dims": {"batch": 8}, "autocast": "f16", "layout": "nhwc", "time_ns": 5.9e6}'
    yield b'{"graph": "a.onnx", "inputs": {"x": [4, 8]}, "dtype": "bf16", "weight_dtype": "int4", "time_ms": 1, "n": 2}'
    yield b"graph,dims,inputs,model,Latency (ms)\na.onnx,batch=8,,a,25\nb.onnx,,x=4x8,b,1.5\n"


def recorded_step() -> Iterator[bytes]:
    return (text for text in raw_strings("tests/formats/recorded_step_test.cc") if b"nodes" in text)


def device() -> Iterator[bytes]:
    yield from files("tests/data/cpu/zen3/fitted/onnxruntime.json", "tests/data/stored/*.json")
    yield b'{"based_on": "h100", "id": "mine"}'
    command = [str(ROOT / "bazelw"), "run", "--config=asan", "//cli:opcost", "--", "devices", "--format=json"]
    for spec in json.loads(subprocess.check_output(command, cwd=ROOT))["devices"]:
        spec.pop("sources", None)
        yield from (json.dumps(spec).encode(), json.dumps(spec["properties"]).encode())


def system() -> Iterator[bytes]:
    yield b'{"devices_per_node": 4, "network_gb_per_sec": 12.5, "network_latency_ns": 15000}'
    yield b'{"format_version": 1, "id": "mine", "based_on": "pcie-pairs", "host_link_gb_per_sec": 25}'
    yield b'{"linked_devices": 72, "peer_link_gb_per_sec": 64, "peer_links": 7, "reduces_in_switch": true}'


def typed_tensor(tensor: dict[str, Any]) -> str:
    return "x".join(str(dim.get("size", 0)) for dim in tensor.get("shape", {}).get("dim", [])) or "scalar"


def typed_attribute(attribute: dict[str, Any]) -> str:
    if "s" in attribute:
        return base64.b64decode(attribute["s"]).decode()
    return str(attribute.get("i", ",".join(map(str, attribute.get("list", {}).get("i", [])))))


def counters() -> Iterator[bytes]:
    for case in lines("tests/data/cases/parity.jsonl"):
        op = case["op"]
        words = [f"tf::{op['op']}", *map(typed_tensor, op.get("inputs", []))]
        words += [f">{typed_tensor(output)}" for output in op.get("outputs", [])]
        words += [f"{name}={typed_attribute(value)}" for name, value in op.get("attr", {}).items()]
        yield " ".join(words).encode()
    yield from (text.encode() for text in typed_onnx_ops())
    yield from (f"aten::{text}".encode() for text in typed_ops("tests/aten/ops_test.cc"))
    pick = random.Random(1)
    operands = [
        "4x4",
        "2x4x4",
        "4x4x4x4",
        "4",
        "scalar",
        "int64:=1",
        "int64:2=1,2",
        "int64:4=4,4,4,4",
        "int64:2x2=0,1,1,0",
    ]
    for section in (ROOT / "docs/ops.md").read_text().split("\n## ")[1:]:
        dialect, *names = re.findall(r"`([\w.:]+)`", section)
        for name in names * 4:
            common = pick.choice(operands)
            inputs = [pick.choice([common, pick.choice(operands)]) for _ in range(pick.choice([2, 3, 6, 10]))]
            yield " ".join([dialect + name, *inputs]).encode()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    make.__name__: make
    for make in [
        onnx,
        tensorflow,
        pt2,
        run_metadata,
        trace,
        op_file,
        csv,
        graph_timings,
        recorded_step,
        device,
        system,
        counters,
        config,
    ]
}


def dictionary(target: str) -> str:
    """The names that the sources look for, in libFuzzer's format."""
    own = {"trace": ["formats/traces/*"], "pt2": ["formats/pytorch/*", "ops/aten/*"], "device": ["devices/*"]}
    own |= {"csv": ["formats/rows/*"], "graph_timings": ["formats/rows/*"], "recorded_step": ["ops/aten/*"]}
    own |= {"config": ["formats/huggingface/*"]}
    folders = own.get(target, ["ops/**/*", "graph/**/*"])
    sources = b"".join(files(*(f"{folder}.cc" for folder in folders))).decode()
    names = sorted(set(re.findall(r'"([\w:.]{1,40})"', sources)))
    if target == "counters":
        names = [f" {name}={value}" for name in names if name[0].islower() for value in ["1", "2,2"]]
    return "".join(f'"{name}"\n' for name in names)
