#!/usr/bin/env bash
# Writes the icons for Windows and macOS from the drawing. It needs librsvg2-bin, icoutils and icnsutils.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
sizes=$(mktemp --directory)
trap 'rm -r "$sizes"' EXIT
for size in 16 32 48 128 256 512; do
  rsvg-convert --width "$size" --output "$sizes/$size.png" ../resources/icons/tensorloupe.svg
done
icotool --create --output windows/tensorloupe.ico "$sizes"/{16,32,48}.png --raw "$sizes/256.png"
png2icns macos/tensorloupe.icns "$sizes"/{16,32,128,256,512}.png
