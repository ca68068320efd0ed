# shellcheck shell=bash
# Fetches Debian's source packages into the folder that `cache` names.
: "${cache:?}"

# With a list and a state of its own, so that the system's sources stay as they are.
apt_sources() {
  apt-get --quiet=2 -o Dir::Etc::SourceList="$cache/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$cache/lists" -o Dir::Cache="$cache/lists" -o APT::Sandbox::User="$(id -un)" "$@"
}

download() (
  if [[ ! -e $cache/sources.list ]]; then
    mkdir -p "$cache/lists/partial"
    # shellcheck disable=SC2016 # apt expands these.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Created-By: Packages' |
      sort -u >"$cache/sources.list"
    apt_sources update
  fi
  mkdir -p "$cache/downloads/$1" && cd "$cache/downloads/$1" && rm -f ./*.dsc
  # A mirror may lack the source of an update that its index lists.
  apt_sources source --download-only --only-source "$1" ||
    { rm -f ./*.dsc && apt_sources source --download-only --only-source "$1/bookworm"; }
)

# Unpacks a source package, with Debian's patches, into source/NAME.
unpack() {
  if [[ ! -d $cache/source/$1 ]]; then
    download "$1"
    mkdir -p "$cache/source" && rm -rf "$cache/source/$1.part"
    dpkg-source --no-copy -x "$cache/downloads/$1"/*.dsc "$cache/source/$1.part"
    mv "$cache/source/$1.part" "$cache/source/$1"
  fi
}
