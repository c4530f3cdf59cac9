# A thin front for meson. `make demo` and `make test` do all the set-up on a fresh machine.
#
# With micromamba, mamba or conda on PATH, everything comes from environment.yml into .env/.
# Otherwise, or with CONDA= on the command line, from apt and the system's CUDA toolkit.

BUILD ?= build
MESON_OPTIONS ?=
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PACKAGES := g++ git dpkg-dev cmake meson pkg-config libglib2.0-dev libpng-dev libpango1.0-dev \
  libjpeg-dev libturbojpeg0-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools \
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-libav
# For CUDA memory and analytics metadata. They are large, and of no use before GStreamer 1.24.
NEWER_PACKAGES := libgstreamer-plugins-bad1.0-dev gstreamer1.0-plugins-bad

.PHONY: all demo test test-long test-python models test-models test-install bench dist deb docs interface \
  shell tools onnxruntime-gpu clean
all:

ifneq ($(CONDA),)
RUN := env PATH="$(CURDIR)/.env/bin:$$PATH" CUDA_HOME="$(CURDIR)/.env" \
  LDFLAGS="'-Wl,-rpath,$(CURDIR)/.env/lib'"
tools: .env/.ready
.env/.ready: environment.yml
	rm -rf .env
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/.env" --file environment.yml
	touch $@
.env-python/.ready: .ci/python.yml
	rm -rf $(@D)
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	touch $@
.env-models/.ready: docs/examples/models/environment.yml
	rm -rf $(@D)
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	touch $@
# The oldest toolkit that is supported, for CI.
.env-cuda12/.ready:
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels -c conda-forge \
	  cuda-version=12.8 cuda-cudart-dev cuda-nvrtc-dev cuda-crt-dev_linux-64
	touch $@
else
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
apt_install = test "$$(dpkg-query -Wf '$${db:Status-Status}\n' $1 2>&1 | sort -u)" = installed || \
  { $(SUDO) apt-get update && $(SUDO) apt-get install -y $1; }
tools:
	@$(call apt_install,$(PACKAGES))
	@! pkg-config --atleast-version=1.24 gstreamer-1.0 || $(call apt_install,$(NEWER_PACKAGES))
endif

# ONNX Runtime with its CUDA provider. Once it is there, the other targets use it. Only the wheel's
# libraries are needed, so any version of Python will do.
onnxruntime-gpu:
	pip install --quiet --no-deps --only-binary=:all: --python-version 3.12 --upgrade \
	  --target .env-onnxruntime onnxruntime-gpu
ONNXRUNTIME := $(wildcard $(CURDIR)/.env-onnxruntime/onnxruntime/capi/libonnxruntime.so.*)
ifneq ($(ONNXRUNTIME),)
export TFCAP_ONNXRUNTIME ?= $(ONNXRUNTIME)
endif

$(BUILD)/build.ninja: | tools
	$(RUN) meson setup $(BUILD) -Dplugin=enabled -Dtests=true $(MESON_OPTIONS)

all: $(BUILD)/build.ninja
	$(RUN) meson compile -C $(BUILD)

test: all
	$(RUN) meson test -C $(BUILD) --print-errorlogs $(TESTS)

# With the tests that compile many kernels, and with all of the manual's examples.
test-long: export TFCAP_LONG := 1
test-long: test

# The Python module and the PyTorch example, which need an environment of their own.
test-python: all .env-python/.ready
	$(RUN) .env-python/bin/python -m pip install --quiet --no-build-isolation --no-deps \
	  --force-reinstall -Cbuild-dir=$(BUILD)-python -Csetup-args=-Dwerror=true .
	$(RUN) .env-python/bin/python -B -m pytest -q -p no:cacheprovider tests/python
	GST_PLUGIN_PATH="$(BUILD)/plugin" .env-python/bin/python -B tests/examples/detector.py

# Fetches two pretrained models, and puts them beside the example graphs that use them.
models: $(BUILD)/models/.ready
	cp docs/examples/models/*.graph $(BUILD)/models
$(BUILD)/models/.ready: docs/examples/models/export.py .env-models/.ready
	.env-models/bin/python -B $< $(@D) --float16
	touch $@

# Those models and examples against their own libraries. It downloads, so CI leaves it out.
test-models: all models
	$(RUN) env GST_PLUGIN_PATH="$(abspath $(BUILD))/plugin" \
	  .env-models/bin/python -B tests/examples/models.py $(BUILD)/models

# Needs a GPU. Fails if a target is missed by more than the noise, once everything is measured.
bench: all
	@failed=0; \
	  for part in video sweep; do \
	    $(RUN) meson devenv -C $(BUILD) -w . python3 -B tests/bench/$$part.py $(BUILD) || failed=1; done; \
	  for part in graphs merging ranges solver; do $(BUILD)/tests/bench/bench-$$part || failed=1; done; \
	  exit $$failed

# Writes a sheet of examples to demo.png, or with GRAPH the picture before and after that graph.
# INPUT=file and GRAPH='text' are optional. They are passed on unexpanded, as they were typed.
demo: export DEMO_INPUT := $(value INPUT)
demo: export DEMO_GRAPH := $(value GRAPH)
demo: $(BUILD)/build.ninja
	$(RUN) meson compile -C $(BUILD) gsttfcap tfcap-demo
	@$(RUN) meson devenv -C $(BUILD) -w . tfcap-demo --output demo.png \
	  $${DEMO_INPUT:+--input "$$DEMO_INPUT"} $${DEMO_GRAPH:+--graph "$$DEMO_GRAPH"}

# Of what is committed, in $(BUILD)/meson-dist.
dist: $(BUILD)/build.ninja
	$(RUN) meson dist -C $(BUILD) --no-tests

# A package has to use the system's libraries, so a conda tool has no part in it.
deb:
	$(MAKE) tools CONDA=
	./make-deb.sh $(BUILD)-deb

# Installs each kind of package in a temporary folder, and uses it.
test-install: dist deb
	tests/install/run.sh $(BUILD)/meson-dist/tfcap-*.tar.xz $(BUILD)-deb/tfcap_*.deb

# The stage reference and its pictures.
docs: all
	$(RUN) meson devenv -C $(BUILD) -w . docs/stages/generate.sh

# Records what the public interface has gained.
interface: all
	$(RUN) meson compile -C $(BUILD) record-interface

# A shell in which gst-launch-1.0 finds the element, and pkg-config the library.
shell: all
	$(RUN) meson devenv -C $(BUILD) -w .

clean:
	rm -rf $(BUILD) $(BUILD)-deb $(BUILD)-python demo.png
