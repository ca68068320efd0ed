# shellcheck shell=bash

# Installs those of the Debian packages that are not there yet, through sudo unless run as root.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "note: this system has no apt-get, so it must already have the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || {
      echo "error: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
      return 2
    }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update --quiet=2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --no-install-recommends "${missing[@]}"
}

# Has CPack wrap that build folder, and moves the results to build/packages beside it.
package_into_build() {
  cpack --config "$1/CPackConfig.cmake"
  mkdir -p "$1/../packages"
  find "$1/packages" -maxdepth 1 -type f -exec mv --verbose --target-directory "$1/../packages" {} +
}
