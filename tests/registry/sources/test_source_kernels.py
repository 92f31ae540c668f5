"""A custom op's kernels, from its ``REGISTER_KERNEL_BUILDER`` lines."""

import re
from pathlib import Path

import pytest

from sphinxext.tfops.cli import main
from sphinxext.tfops.registry.sources.cpp.kernels import TYPE_LISTS

OP = """REGISTER_OP("Knead").Input("x: T").Input("n: I").Output("y: T")
    .Attr("T: {half, bfloat16, float, double, int32}").Attr("I: {int32, int64}");
"""
PLAIN = 'REGISTER_KERNEL_BUILDER(Name("Knead").Device(DEVICE_CPU), KneadOp);\n'


def kernel(device="DEVICE_CPU", **types):
    limits = "".join(f'.TypeConstraint<{dtype}>("{attr}")' for attr, dtype in types.items())
    return f'REGISTER_KERNEL_BUILDER(Name("Knead").Device({device}){limits}, Op<A, B>);\n'


@pytest.fixture
def listed(tmp_path, capsys):
    def run(code, **files):
        for name, text in {"ops": OP + code, **files}.items():
            (tmp_path / f"{name}.cc").write_text(text)
        source = tmp_path if files else tmp_path / "ops.cc"
        assert main(["op", "Knead", "--source", str(source)]) == 0
        out, error = capsys.readouterr()
        assert error == ""
        found = re.search(r"^Kernels.*?(?=\n\n|\Z)", out, re.M | re.S)
        return [" ".join(line.split()) for line in found[0].splitlines()] if found else []

    return run


def test_macros_and_type_lists_are_followed_across_a_folder(listed):
    cpu = f"#define ONE(type) {kernel(T='type')}TF_CALL_FLOAT_TYPES(ONE) TF_CALL_bool(ONE)"
    gpu = f"#if GOOGLE_CUDA\n{kernel('::tensorflow::DEVICE_GPU', T='Eigen::half')}#endif\n"
    assert listed("", cpu=cpu, gpu=gpu, ops_test=kernel("DEVICE_TPU")) == [
        "Kernels in its source: CPU, GPU (in some builds)",
        "CPU T = all floats",
        "GPU (in some builds) T = float16",
        "unusable T = bool: a kernel is registered, but the op's definition refuses the type",
    ]


def test_types_are_paired_only_as_they_are_registered(listed):
    code = kernel(T="float", I="int32") + kernel(T="double", I="int64_t")
    assert listed(code)[1:] == ["CPU I = int32; T = float32", "CPU I = int64; T = float64"]
    code += kernel(T="float", I="int64") + kernel(T="double", I="int")
    assert listed(code)[1:] == ["CPU I = int32, int64; T = float32, float64"]


def test_comments_dead_code_and_other_ops_count_for_nothing(listed):
    gpu = kernel("DEVICE_GPU")
    other = kernel(T="Mystery").replace("Knead", "Bake")
    assert listed(f"{PLAIN}// {gpu}#if 0\n{gpu}#endif\n{other}") == ["Kernels in its source: CPU"]


@pytest.mark.parametrize(
    "code",
    [
        kernel("DEVICE_GPU", T="Mystery"),
        kernel("SOME_DEVICE"),
        kernel("DEVICE_GPU").replace('"Knead"', "kFromAHeader"),
        kernel("DEVICE_GPU").replace("GPU)", 'GPU)\n#if X\n.TypeConstraint<int>("T")\n#endif\n'),
        f"#define ONE(t) {kernel('DEVICE_GPU', T='t')}FOR_MY_TYPES(ONE);",
        'REGISTER2(UnaryOp, GPU, "Knead", functor::knead, float, double);',
        "REGISTER_KERNEL_BUILDER(Name(",
        "REGISTER_KERNEL_BUILDER /* cut short",
    ],
)
def test_what_cannot_be_read_is_never_guessed(listed, code):
    assert listed("", more=code) == []
    assert listed(PLAIN, more=code) == ["Kernels in its source: CPU; the list may be incomplete"]


def test_the_type_lists_are_those_of_tensorflows_header(tf):
    header = Path(tf.sysconfig.get_include(), "tensorflow/core/framework/register_types.h")
    text = header.read_text("utf-8").replace("\\\n", "")
    bodies = dict(re.findall(r"^#define TF_CALL_([A-Z]\w+)\(m\)(.*)", text, re.M))

    def types(name):
        inner = re.findall(r"TF_CALL_(\w+)", bodies.get(name, ""))
        return {dtype for one in inner for dtype in types(one)} or {name}

    for name, listed in TYPE_LISTS.items():
        assert {*listed.split()} == types(name), name
