"""The installed package: what it loads, its types and its manual."""

import re
from importlib.metadata import version
from pathlib import Path

import mypy.api
import tfcap

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_it_loads_neither_torch_nor_gstreamer(run_script):
    printed = run_script("""
        import sys, numpy, tfcap
        print(numpy.asarray(tfcap.Filter("invert")(numpy.zeros((6, 8, 3), numpy.uint8))).min())
        loaded = open("/proc/self/maps").read()
        print("torch" in sys.modules, "libgst" in loaded, "libtfcap" in loaded)
    """)
    assert printed == "255\nFalse False False\n"


def test_the_version_is_the_library_s():
    assert tfcap.__version__ == version("tfcap")


def test_a_type_checker_sees_the_types(tmp_path):
    code = """
import numpy, tfcap
result = tfcap.Filter("invert")(numpy.zeros((6, 8, 3), numpy.uint8))
width: float = result.attachments["faces"].boxes[0].width
name: str = result.shape
"""
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-torch.*]\nfollow_imports = skip\n")
    options = ["--config-file", str(tmp_path / "mypy.ini"), "--cache-dir", str(tmp_path)]
    printed, _, _ = mypy.api.run([*options, "--strict", "-c", code])
    assert re.findall(r"^(.*): error", printed, re.M) == ["<string>:5"], printed


def test_the_manual_s_examples_run():
    blocks = re.findall(r"^```python\n(.*?)^```$", MANUAL.read_text(encoding="utf-8"), re.S | re.M)
    assert blocks
    names = {}
    for block in blocks:
        exec(block, names)
