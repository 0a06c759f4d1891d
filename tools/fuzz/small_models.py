"""Models of a node or two, which lead the fuzzer to ops and fields that no model among the tests' data has."""

import re
from collections.abc import Iterator

from wire import field

ONNX_DTYPES = {"f32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9, "f16": 10}


def onnx_model(graph: bytes, domain: str = "") -> bytes:
    opsets = field(8, field(2, 24)) + (field(8, field(1, domain) + field(2, 1)) if domain else b"")
    return field(1, 10) + field(7, graph) + opsets


def split_tensor(typed: str) -> tuple[str, list[int], str]:
    """The dtype, the sizes and the values of "[DTYPE:]SHAPE[=VALUES]"."""
    head, _, values = typed.partition("=")
    dtype, _, shape = head.rpartition(":")
    return dtype, [int(size) for size in re.findall(r"\d+", shape)], values


def onnx_input(name: str, typed: str) -> bytes:
    dtype, dims, _ = split_tensor(typed)
    shape = field(1, *(field(1, size) for size in dims))
    return field(1, name) + field(2, field(1, field(1, ONNX_DTYPES.get(dtype, 1)) + field(2, shape)))


def onnx_weight(name: str, typed: str) -> bytes:
    dtype, dims, values = split_tensor(typed)
    integers = [int(value) for value in re.findall(r"-?\d+", values)] if dtype in ("int32", "int64") else []
    data = field(7 if dtype == "int64" else 5, *integers)
    return field(1, *dims) + field(2, ONNX_DTYPES.get(dtype, 1)) + data + field(8, name)


def onnx_attribute(name: str, text: str) -> bytes:
    if re.fullmatch(r"-?\d+", text):
        return field(1, name) + field(3, int(text)) + field(20, 2)
    if re.fullmatch(r"-?\d+(,-?\d+)+", text):
        return field(1, name) + field(8, *map(int, text.split(","))) + field(20, 7)
    return field(1, name) + field(4, text) + field(20, 3)


def onnx_of_typed_op(text: str) -> bytes:
    """Of an op as the command takes it. The first operand is fed, and the others are weights."""
    name, *words = text.split()
    domain, _, op = name.rpartition("::")
    domain = {"": "com.microsoft", "onnx": ""}.get(domain, domain)
    node, graph = field(2, "y") + field(4, op) + field(7, domain), b""
    for index, word in enumerate(words):
        if setting := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", word):
            node += field(5, onnx_attribute(setting[1], setting[2]))
        elif word == "none":
            node += field(1, "")
        else:
            node += field(1, f"x{index}")
            graph += field(5, onnx_weight(f"x{index}", word)) if index else field(11, onnx_input("x0", word))
    return onnx_model(field(1, node) + graph + field(12, field(1, "y")), domain)


def onnx_with_sparse_weight() -> bytes:
    weight = field(1, onnx_weight("w", "2")) + field(2, onnx_weight("", "int64:2=0,5")) + field(3, 4, 4)
    node = field(1, "x", "w") + field(2, "y") + field(4, "MatMul")
    return onnx_model(field(1, node) + field(11, onnx_input("x", "2x4")) + field(15, weight) + field(12, field(1, "y")))


TENSORFLOW_OPERANDS = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: 4 } dim { size: 2 } } } } }
node { name: "one" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 1 } } } }
node { name: "pair" op: "Const" attr { key: "value" value {
       tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 3] } } } }
node { name: "list" op: "TensorListFromTensor" input: ["x", "one"] }
node { name: "array" op: "TensorArrayV3" input: "one" attr { key: "dynamic_size" value { b: true } } }
"""


def tensorflow_of_list_op(op: str) -> Iterator[bytes]:
    for inputs in ["list one x", "list x pair", "list pair pair", "x pair pair", "array x pair array:1"]:
        yield f'{TENSORFLOW_OPERANDS} node {{ name: "y" op: "{op}" input: {inputs.split()} }}'.encode()


def saved_model() -> bytes:
    signature = """signature_def { key: "serving_default" value {
        inputs { key: "x" value { name: "x:0" } } outputs { key: "y" value { name: "y:0" } } } }
        collection_def { key: "train_op" value { node_list { value: "y" } } }"""
    graph = f'graph_def {{ {TENSORFLOW_OPERANDS} node {{ name: "y" op: "Relu" input: "x" }} }}'
    return f'meta_graphs {{ meta_info_def {{ tags: "serve" }} {graph} {signature} }}'.encode()
