"""Reads a YAML file into the model."""

from dataclasses import replace
from pathlib import Path

from codegen import model
from codegen.signature import check_name, parse_signature
from codegen.yaml_nodes import Node, read_yaml

_BODIES = ("formula", "reduce", "view", "kernel", "composite")
_COMMON_KEYS = ("op", "doc", "variants", "dtypes", "require", "internal")
_TYPING_KEYS = ("promote", "dtype_from")
_KEYS_BY_BODY = {
    "formula": (*_TYPING_KEYS, "wraps_numbers", "contiguous_result"),
    "reduce": (*_TYPING_KEYS, "formula", "scalar_check"),
    "view": ("scalar_check", "infer_size"),
    "kernel": (
        *_TYPING_KEYS,
        *("scalar_check", "infer_size", "contiguous", "shape", "kernel_name", "accumulates"),
    ),
    "composite": (*_TYPING_KEYS, "scalar_check", "infer_size", "contiguous", "out"),
}
_KEYS = {*_COMMON_KEYS, *_BODIES, *(key for keys in _KEYS_BY_BODY.values() for key in keys)}
_VARIANTS = ("function", "method", "inplace", "out")
_PROMOTIONS = ("common", "same", "int_to_float", "int_to_long", "bool_to_long")


def _body_kind(entry: Node, fields: dict[str, Node]) -> str:
    kinds = [kind for kind in _BODIES if kind in fields]
    if kinds == ["formula", "reduce"]:
        kinds = ["reduce"]
    if len(kinds) != 1:
        raise entry.error(f"an operator needs exactly one of {', '.join(_BODIES)}")
    for key, value in fields.items():
        if key not in (*_COMMON_KEYS, kinds[0], *_KEYS_BY_BODY[kinds[0]]):
            raise value.error(f"key '{key}' does not apply to a {kinds[0]} operator")
    return kinds[0]


def _load_reduce(fields: dict[str, Node]) -> model.Reduce:
    required = ("identity", "combine")
    parts = fields["reduce"].fields((*required, "finish", "dtype", "needs_elements"), required)
    return model.Reduce(
        identity=parts["identity"].code(),
        combine=parts["combine"].code(),
        formula=fields["formula"].code() if "formula" in fields else None,
        finish=parts["finish"].code() if "finish" in parts else None,
        dtype=parts["dtype"].choice("dtype", ("bool", "int64")) if "dtype" in parts else None,
        needs_elements="needs_elements" in parts and parts["needs_elements"].flag(),
    )


def _function_name(node: Node) -> str:
    return check_name(node.text(), "function", node.location)


def _load_body(kind: str, fields: dict[str, Node], name: str) -> model.Body:
    node = fields[kind]
    if kind == "formula":
        return model.Formula(node.code())
    if kind == "reduce":
        return _load_reduce(fields)
    if kind == "view":
        return model.View(_function_name(node))
    if kind == "composite":
        out = fields["out"].choice("out rule", ("exact", "hint")) if "out" in fields else None
        return model.Composite(_function_name(node), out)
    devices = tuple(item.choice("device", ("cpu", "cuda")) for item in node.items())
    if "cpu" not in devices and not (devices and "internal" in fields):
        raise node.error("every kernel needs a cpu version, unless it is internal")
    shape = _function_name(fields["shape"]) if "shape" in fields else f"{name.strip('_')}_shape"
    function = _function_name(fields["kernel_name"]) if "kernel_name" in fields else name
    accumulates = "accumulates" in fields and fields["accumulates"].flag()
    return model.Kernel(devices, shape, function, accumulates)


def _load_variants(node: Node | None, signature: model.Signature, internal: bool) -> frozenset[str]:
    implied = {"inplace"} if signature.mutates else set()
    if node is None:
        with_out = signature.returns_tensors and not internal
        return frozenset(implied or ({"function", "out"} if with_out else {"function"}))
    variants = implied | {item.choice("variant", _VARIANTS) for item in node.items()}
    if variants & {"method", "inplace"} and not signature.find("self"):
        raise node.error("the method and inplace variants need an argument named self")
    if not signature.mutates:
        if variants & {"out", "inplace"} and not signature.returns_tensors:
            raise node.error("the out and inplace variants need tensor results")
        if "inplace" in variants and len(signature.results) > 1:
            raise node.error("the inplace variant needs a single result")
    return frozenset(variants)


def _load_operator(entry: Node) -> model.Operator:
    fields = entry.fields(_KEYS, required=("op",))
    signature = parse_signature(fields["op"].text(), fields["op"].location)
    kind = _body_kind(entry, fields)
    names = [argument.name for argument in signature.arguments]

    def argument_names(key: str) -> tuple[str, ...]:
        items = fields[key].items() if key in fields else []
        return tuple(item.choice("argument", names) for item in items)

    def pairs(key: str) -> list[tuple[Node, Node]]:
        return fields[key].pairs() if key in fields else []

    promote = fields["promote"].choice("promotion", _PROMOTIONS) if "promote" in fields else None
    dtypes = "floating" if promote == "int_to_float" else None
    if "dtypes" in fields:
        dtypes = fields["dtypes"].choice("dtype group", model.DTYPE_GROUPS)
    internal = "internal" in fields and fields["internal"].flag()
    return model.Operator(
        signature=signature,
        location=fields["op"].location,
        body=_load_body(kind, fields, signature.name),
        doc=" ".join(fields["doc"].text().split()) if "doc" in fields else "",
        variants=_load_variants(fields.get("variants"), signature, internal),
        dtypes=model.DTYPE_GROUPS[dtypes] if dtypes else None,
        promote=promote,
        dtype_from=argument_names("dtype_from") or None,
        wraps_numbers="wraps_numbers" in fields and fields["wraps_numbers"].flag(),
        contiguous_result="contiguous_result" in fields and fields["contiguous_result"].flag(),
        requirements=tuple(model.Requirement(k.code(), v.text()) for k, v in pairs("require")),
        scalar_check=fields["scalar_check"].code() if "scalar_check" in fields else None,
        infer_size=tuple((k.choice("argument", names), v.code()) for k, v in pairs("infer_size")),
        contiguous=argument_names("contiguous"),
        internal=internal,
    )


def load_family(path: Path) -> model.Family:
    fields = read_yaml(path).fields(
        ("namespace", "doc", "cpu_only", "operators"), ("namespace", "operators")
    )
    namespace = fields["namespace"]
    for part in namespace.text().split("::"):
        check_name(part, "namespace", namespace.location)
    operators = [_load_operator(entry) for entry in fields["operators"].items()]
    listed = fields["cpu_only"].items() if "cpu_only" in fields else []
    cpu_only = {item.choice("operator", [op.name for op in operators]) for item in listed}
    return model.Family(
        name=path.stem,
        namespace=namespace.text(),
        location=namespace.location,
        doc=" ".join(fields["doc"].text().split()) if "doc" in fields else "",
        operators=tuple(replace(op, needs_cpu=op.name in cpu_only) for op in operators),
    )


def load_folder(folder: Path) -> list[model.Family]:
    return [load_family(path) for path in sorted(folder.glob("*.yaml"))]
