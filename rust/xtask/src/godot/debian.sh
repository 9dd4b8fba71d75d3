#!/bin/sh
# Usage: debian.sh FOLDER
#
# Leaves Godot from Debian 14 (forky) in FOLDER/root, with its export templates, software
# rendering and every library that they load. Needs no privileges and changes nothing on the host.
set -eu

root=$1/root
work=$1/apt
libraries=$root/usr/lib/$(cc -print-multiarch)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') || true
if [ -z "$mirror" ] || [ ! -e "$keyring" ]; then
    echo "apt has no Debian mirror or no Debian keyring on this machine." >&2
    exit 1
fi

rm -rf "$root" "$work"
mkdir -p "$root" "$work/lists/partial" "$work/archives/partial"
echo "deb [signed-by=$keyring] $mirror forky main" > "$work/sources.list"
# An apt that believes nothing is installed fetches the whole chain, down to the C library.
touch "$work/status"

private_apt() {
    apt-get -qq \
        -o Dir::Cache="$work" \
        -o Dir::State::Lists="$work/lists" \
        -o Dir::State::Status="$work/status" \
        -o Dir::Etc::SourceList="$work/sources.list" \
        -o Dir::Etc::SourceParts=- \
        -o APT::Sandbox::User="$(id -un)" \
        "$@"
}
private_apt update --error-on=any
private_apt install --yes --download-only --no-install-recommends \
    godot godot-template-debug godot-template-release \
    libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 libvulkan1 mesa-vulkan-drivers
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done
rm -rf "$work"

# Godot starts itself again to play a scene, which would bypass a wrapper script. So the programs
# themselves are pointed at the unpacked loader and libraries.
loader=$(patchelf --print-interpreter "$root/usr/bin/godot")
for program in "$root"/usr/bin/godot*; do
    patchelf --set-interpreter "$libraries/${loader##*/}" \
        --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" "$program"
done
# These have a search path of their own, which would send them to the host's libraries.
for library in "$libraries"/libLLVM.so.* "$libraries"/libpulse*.so.*.*; do
    patchelf --remove-rpath "$library"
done

"$root/usr/bin/godot" --version
