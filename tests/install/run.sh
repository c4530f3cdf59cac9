#!/usr/bin/env bash
# run.sh TARBALL DEB: installs tfcap in each way that docs/getting-started.md gives, outside the
# checkout, and uses it once its sources and its build tree are gone. It needs the system's packages
# and toolkit, as `make deb` does.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
tarball=$(realpath "$1")
deb=$(realpath "$2")
work=$(mktemp -d -t 'tfcap install é.XXXXXX')
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$checkout"/docs/examples/{saxpy.c,check.h} .
# LANGUAGE: the manual's build file in it.
block_of() {
  local fence='```'
  sed -n "/^$fence$1\$/,/^$fence\$/{/^$fence/!p}" "$checkout/docs/getting-started.md"
}
mkdir with-cmake
cp saxpy.c with-cmake/main.c && cp check.h with-cmake
block_of cmake >with-cmake/CMakeLists.txt
unset GST_PLUGIN_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
export GST_REGISTRY=$work/registry TFCAP_CACHE_DIR=$work/cache

quietly() { "$@" >log 2>&1 || { cat log && false; }; }
# Reads to the end, where grep -q would break the writer's pipe.
mentions() { grep "$1" >/dev/null; }

# PREFIX
uses_library() {
  local flags libdir
  libdir=$(dirname "$(find "$1" -name libtfcap.so)")
  if ldd "$libdir/libtfcap.so" | grep -F -e 'not found' -e "$checkout"; then false; fi
  readelf -d "$libdir/libtfcap.so" | mentions '(R.*PATH)'
  eval "flags=($(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --define-variable=prefix="${1// /\\ }" --cflags --libs tfcap))"
  gcc saxpy.c "${flags[@]}" -o saxpy
  LD_LIBRARY_PATH=$libdir ./saxpy | mentions '^1048576 of 1048576'
  rm -rf by-cmake
  quietly cmake -S with-cmake -B by-cmake -DCMAKE_PREFIX_PATH="$1"
  quietly cmake --build by-cmake
  by-cmake/mine | mentions '^1048576 of 1048576'
  "$1/bin/tfcap-stages" blur | mentions sigma
}

# PREFIX. Black is inverted to white.
uses_element() {
  rm -f registry out
  GST_PLUGIN_PATH=$(dirname "$(find "$1" -name libgsttfcap.so)") quietly gst-launch-1.0 \
    videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=RGB,width=64,height=64 \
    ! tfcap graph='invert | scale(4, 1)' ! video/x-raw,format=GRAY8 ! filesink location=out
  cmp out <(printf '\377\377\377\377')
}

# PREFIX [OPTION...], from the folder `source`, which then goes.
install_source() {
  quietly meson setup source/build source --prefix="$work/$1" "${@:2}"
  quietly meson install -C source/build
  rm -rf source
}

unpack() { mkdir -p "$1" && tar -xf "$tarball" -C "$1" --strip-components=1; }

unpack source
install_source from-tarball
uses_library "$work/from-tarball"
uses_element "$work/from-tarball"
echo 'ok: the tarball'

git clone --quiet "file://$checkout" source
install_source from-git
uses_library "$work/from-git"
uses_element "$work/from-git"
echo 'ok: a git URL'

dpkg-deb --extract "$deb" from-deb
dpkg-deb --field "$deb" Depends | mentions 'libgstreamer1.0-0 '
uses_library "$work/from-deb/usr"
uses_element "$work/from-deb/usr"
echo 'ok: the Debian package'

# Here pkg-config knows everything but GStreamer.
mkdir packages
IFS=: read -ra folders < <(pkg-config --variable=pc_path pkg-config)
for folder in "${folders[@]}"; do
  [[ ! -d $folder ]] || find "$folder" -name '*.pc' ! -name 'gst*' -exec ln -sft packages {} +
done
unpack source
PKG_CONFIG_LIBDIR=$work/packages install_source alone
[[ -z $(find alone -name 'libgst*') ]]
uses_library "$work/alone"
echo 'ok: without GStreamer'

unpack parent/subprojects/tfcap
cp saxpy.c parent/main.c && cp check.h parent
block_of meson >parent/meson.build
quietly meson setup parent/build parent --force-fallback-for=tfcap
quietly meson compile -C parent/build
parent/build/mine | mentions '^1048576 of 1048576'
echo 'ok: a meson subproject'
