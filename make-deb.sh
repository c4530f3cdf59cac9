#!/usr/bin/env bash
# make-deb.sh BUILD_FOLDER: a Debian package of the element, the library and its headers, built against
# the system's libraries and CUDA toolkit. It prints the package's path.
set -euo pipefail
source=$(realpath "$(dirname "$0")")
build=$(realpath -m "$1")
root=$build/debian/tfcap
umask 022

{
  [[ -f $build/build.ninja ]] || meson setup "$build" "$source" --prefix=/usr --buildtype=release --strip \
    --libdir="lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)" -Dplugin=enabled
  rm -rf "$build/debian"
  meson install -C "$build" --destdir "$root"
} >&2
cd "$build"
install -Dm644 "$source/LICENSE" "$root/usr/share/doc/tfcap/copyright"
# The manual links to some of the source.
env -C "$source" cp -r --parents README.md LICENSE docs lib/{include,stages,device/device.h} \
  lib/device/cpu lib/{codegen/kernel/stage,foreign/standard}.cuh "$root/usr/share/doc/tfcap"

configured() { sed -n "s/^#define $1 \"\(.*\)\"/\1/p" lib/config.h; }
version=$(configured TFCAP_VERSION)
architecture=$(dpkg --print-architecture)
cuda=$(configured TFCAP_CUDA)
mkdir "$root/DEBIAN"
touch debian/control
echo "libtfcap ${version%%.*} tfcap (>= $version)" >"$root/DEBIAN/shlibs"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
# A toolkit need not have come in packages, so those of NVIDIA's are only recommended.
depends=$(find "$root" -type f \( -name '*.so*' -o -path '*/bin/*' \) \
  -exec dpkg-shlibdeps -O --ignore-missing-info --warnings=0 -xtfcap {} +)
cat >"$root/DEBIAN/control" <<CONTROL
Package: tfcap
Version: $version
Architecture: $architecture
Section: video
Priority: optional
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#*=}
Recommends: cuda-cudart-$cuda, cuda-nvrtc-$cuda, gstreamer1.0-tools
Suggests: g++, pkg-config
Description: CUDA kernels in GStreamer pipelines, as relaunched CUDA graphs
 The tfcap element, libtfcap with its headers, and tfcap-stages.
 Without a GPU, the same kernels run on the CPU, which needs g++.
CONTROL
package=$build/tfcap_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >&2
echo "$package"
