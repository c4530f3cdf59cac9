"""snippets.py BUILD_FOLDER [STAND_INS]: runs the manual's code blocks and checks its links.

It reports as TAP. STAND_INS is the program that writes the models, in a build that can run them.
docs/contributing.md says what the words after a fence mean.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.S | re.M)
LEFT_OUT = "text", "meson", "cmake", "python", "sh setup", "sh gpu"
FIRST_PAGES = "README.md", "getting-started.md"
FLAGS = "$(pkg-config --cflags --libs tfcap gstreamer-1.0)"
CLIPS = """
gst-launch-1.0 videotestsrc num-buffers=3 ! avenc_mpeg4 ! mp4mux ! filesink location=in.mp4
"""


class Skip(Exception):
    pass


def sh(commands: str) -> None:
    done = subprocess.run(
        ["bash", "-ec", commands], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def expect_error(command: str, words: str) -> None:
    """gst-launch prints an error that comes before its main loop has started, and never ends."""
    with subprocess.Popen(shlex.split(command), stderr=subprocess.PIPE, text=True,
                          stdout=subprocess.DEVNULL) as process:
        printed = ""
        for line in process.stderr or []:
            printed += line
            if words in printed.partition("ERROR")[2]:
                process.kill()
                return
    raise AssertionError(printed)


def need_nvcc() -> None:
    if not shutil.which("nvcc"):
        raise Skip("there is no nvcc")


def run_graph(text: str) -> None:
    if "libspectrum.so" in text and not Path("libspectrum.so").exists():
        raise Skip("its library needs nvcc and cuFFT")
    samples = {"format=float32": "F32LE", "format=int32": "S32LE"}
    audio = [f"audiotestsrc num-buffers=2 ! audio/x-raw,format={samples[word]},channels=1"
             for word in samples if word in text]
    video = "videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width={},height={}"
    source = audio[0] if audio else video.format(*((1920, 1080) if "1920" in text else (160, 90)))
    # The element has no arrays to give, and the CPU device neither captures nor shares memory.
    refusals = {"extra@": "tint", "capture(": "needs a GPU", "emboss.cu": "needs a GPU"}
    refusal = "".join(why for word, why in refusals.items() if word in text)
    Path("snippet.graph").write_text(text, encoding="utf-8")
    command = f"gst-launch-1.0 {source} ! tfcap backend=cpu graph-file=snippet.graph ! fakesink"
    expect_error(command, refusal) if refusal else sh(command)


def run_code(language: str, text: str) -> None:
    Path("snippet.txt").write_text(text, encoding="utf-8")
    scene = f"""-I. -DSNIPPET='"snippet.txt"' {shlex.quote(str(HERE))}/scene"""
    if stage := re.search(r"^//!stage (\w+)", text, re.M):
        example = re.search(r"^//!example (.+)", text, re.M)
        run_graph(f"use 'snippet.txt'; {(example or stage)[1]}")
    elif language == "c":
        sh(f"cc -Werror {scene}.c {FLAGS} -o scene && ./scene")
    else:
        need_nvcc()
        sh(f"nvcc -std=c++17 --extended-lambda -c {scene}.cu $(pkg-config --cflags tfcap)")


def run_block(fence: str, text: str) -> None:
    if "ioutracker" in text and subprocess.call(["gst-inspect-1.0", "--exists", "ioutracker"]):
        raise Skip("its elements need GStreamer 1.28")
    if ".onnx" in text and not Path("yolo.onnx").exists():
        raise Skip("this build has no ONNX Runtime")
    match fence.split():
        case ["sh"]:
            sh(text)
        case ["sh", "nvcc"]:
            need_nvcc()
            sh(text)
        case ["tfcap"]:
            run_graph(text)
        case ["tfcap", "lines"]:
            for line in text.splitlines():
                run_graph(line)
        case ["c" | "cpp" as language]:
            run_code(language, text)
        case ["c", name]:
            Path(name).write_text(text, encoding="utf-8")
            sh(f"cc -fsyntax-only -Wall -Werror {name} $(pkg-config --cflags tfcap)")
        case ["cpp", name]:
            Path(name).write_text(text, encoding="utf-8")
        case _:
            raise AssertionError(f"unknown fence '{fence}'")


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def check_prose(page: Path, prose: str) -> None:
    assert not re.search(r"\n\n {4}", prose), "a code block has no fence"
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), f"{target}#{anchor}"


def results(page: Path) -> Iterator[tuple[str, str, str]]:
    """Each a verdict, a name and a remark."""
    text = page.read_text(encoding="utf-8")
    for block in [None, *BLOCK.finditer(text)]:
        if block and block[1] in LEFT_OUT:
            continue
        name = f"{page.name}:{text.count(chr(10), 0, block.start()) + 1 if block else 'links'}"
        try:
            if block and page.name not in FIRST_PAGES and os.getenv("TFCAP_LONG") != "1":
                raise Skip("it is for make test-long")
            run_block(block[1], block[2]) if block else check_prose(page, BLOCK.sub("", text))
            yield "ok", name, ""
        except Skip as why:
            yield "ok", name, f" # SKIP {why}"
        except AssertionError as why:
            yield "not ok", name, "".join(f"\n# {line}" for line in str(why).splitlines())


def set_scene(build: Path) -> None:
    """As in `make shell`, in a folder that has the examples."""
    examples = ROOT / "docs" / "examples"
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    os.chdir("parts")
    for folder in ".", "docs/examples":
        shutil.copytree(examples, folder, ignore=lambda *_: ["parts"], dirs_exist_ok=True)
    for library in build.glob("docs/examples/*.so"):
        shutil.copy(library, ".")
    paths = {"PATH": "lib", "LD_LIBRARY_PATH": "lib", "PKG_CONFIG_PATH": "meson-uninstalled"}
    for name, folder in paths.items():
        os.environ[name] = os.pathsep.join(filter(None, [str(build / folder), os.getenv(name)]))
    os.environ["GST_PLUGIN_PATH"] = str(Path(os.environ["TFCAP_PLUGIN"]).parent)
    os.environ["GST_REGISTRY"] = str(Path("registry").resolve())
    for name in "DISPLAY", "WAYLAND_DISPLAY", "G_DEBUG":
        os.environ.pop(name, None)
    sh(CLIPS)


def main(build: Path, stand_ins: list[Path]) -> None:
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        set_scene(build)
        for program in stand_ins:
            subprocess.run(program, check=True)
        for page in ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")):
            for verdict, name, remark in results(page):
                count += 1
                print(f"{verdict} {count} {name}{remark}", flush=True)
    print(f"1..{count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [Path(each).resolve() for each in sys.argv[2:]])
