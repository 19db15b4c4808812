"""Writes declared_forms() of forms.h: python list_forms.py DECLARATIONS OUTPUT."""

import json
import re
import sys
from pathlib import Path

from codegen.load import load_folder
from codegen.lower_forms import out_names, overloads, reuses_self
from codegen.model import Argument, Formula, View

# How a Value, "{}", becomes each declared type.
READERS = {
    **dict.fromkeys(("Tensor", "IndexTensor", "MaskTensor"), "{}.tensor()"),
    **dict.fromkeys(("int", "Dim", "NewDim"), "{}.integer()"),
    **dict.fromkeys(("IntList", "IntListSize", "IntListStride", "DimList"), "IntList({}.integers)"),
    "TensorList": "TensorList({}.tensors)",
    "OptionalTensorList": "OptionalTensorList({}.optional_tensors)",
    "Storage": "{}.tensor().storage()",
    "Scalar": "{}.number",
    "float": "{}.real()",
    "FloatList": "ArrayRef<double>({}.reals)",
    "bool": "{}.flag()",
    "StrictBool": "StrictBool({}.flag())",
    "str": "std::string_view({}.text)",
    "ScalarType": "{}.dtype()",
    "MemoryFormat": "{}.format()",
    "Device": "{}.device()",
    "TensorOptions": "{}.options()",
    "Generator": "{}.generator()",
}


def read(argument, position):
    value = READERS[argument.base].format(f"a[{position}]")
    if not argument.optional:
        return value
    optional = f"a[{position}].unless_absent({value})"
    return f"OptionalIntList({optional})" if value.startswith("IntList") else optional


def invoker(name, values, is_method):
    """`values` are C++ expressions by the name of their argument."""
    owner = f"{values['self']}." if is_method else "tensel::"
    rest = [value for key, value in values.items() if not is_method or key != "self"]
    return f"[](const Value* a, Results& r) {{ r.keep({owner}{name}({', '.join(rest)})); }}"


def parameter(argument, is_written):
    default = (argument.default or "").replace("True", "1").replace("False", "0")
    preset = default.strip('"') if re.match(r'[-\d\["]', default) else ""
    fields = (argument.name, argument.base, argument.optional, is_written, preset)
    return "{" + ", ".join(map(json.dumps, fields)) + "}"


def forms_of(op, arguments):
    """Each form's name, its arguments, those that it writes, and whether it is a method."""
    stem = op.name.removesuffix("_")
    has_self = any(argument.name == "self" and argument.is_tensor for argument in arguments)
    # A method has the body of its function.
    if "function" in op.variants or ("method" in op.variants and has_self):
        yield stem, arguments, [], "function" not in op.variants
    if "inplace" in op.variants and has_self:
        yield f"{stem}_", arguments, ["self"], True
    if "out" in op.variants:
        outs = [Argument(name, "Tensor", None, False) for name in out_names(op)]
        inputs = [argument for argument in arguments if argument.base != "TensorOptions"]
        yield f"{stem}_out", outs + inputs, out_names(op), False


def entries(op, words):
    for overload in overloads(op):
        plain = None
        for name, arguments, written, is_method in forms_of(op, overload):
            values = {argument.name: read(argument, i) for i, argument in enumerate(arguments)}
            into_new = "nullptr"
            if not written:
                plain = name, is_method
            elif plain:
                inputs = {a.name: values.get(a.name, "a[0].tensor().options()") for a in overload}
                into_new = invoker(plain[0], inputs, plain[1])
            is_exact = json.dumps(isinstance(op.body, Formula | View))
            rest = f'{invoker(name, values, is_method)}, {into_new}, {is_exact}, "{words}"'
            parameters = ", ".join(parameter(a, a.name in written) for a in arguments)
            yield name, parameters, rest
            if not written and reuses_self(op) and values["self"].endswith("tensor()"):
                temporary = values | {"self": values["self"].replace("tensor", "temporary")}
                calls = f"{invoker(name, temporary, True)}, {invoker(name, values, is_method)}"
                yield name, parameters, f'{calls}, true, "{words}"'


def main(declarations, output):
    lists, forms = {}, []
    for family in load_folder(Path(declarations)):
        quoted = re.findall(r'"(\w+)"', " ".join(op.doc for op in family.operators))
        for op in (op for op in family.operators if not op.internal):
            words = " ".join(sorted(set(quoted))) if op.signature.of_type("str") else ""
            for name, parameters, rest in entries(op, words):
                symbol = lists.setdefault(parameters, f"kParameters{len(lists)}")
                forms.append(f'{{"{name}", {symbol}, {rest}}},')
    lines = [
        '#include "tests/fuzz/operators/forms.h"',
        "namespace tensel::fuzz {",
        *(f"constexpr Parameter {symbol}[] = {{{text}}};" for text, symbol in lists.items()),
        "constexpr Form kForms[] = {",
        *forms,
        "};",
        "std::span<const Form> declared_forms() { return kForms; }",
        "}\n",
    ]
    Path(output).write_text("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
