# shellcheck shell=bash
# What the scripts share: installing the packages of tools/packages.txt, and configuring the build.
# Source it from the project's root.

build_dir=${TENSEL_BUILD_DIR:-build}

# packages apt|pip GROUP...
packages() {
  awk -v from="$1" -v groups=" ${*:2} " \
    '$2 == from && index(groups, " " $1 " ") { for (i = 3; i <= NF; i++) print $i }' \
    tools/packages.txt | sort -u
}

# need_apt GROUP...
need_apt() {
  local package missing=() sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "No apt here, so assuming the equivalents of: $(packages apt "$@" | xargs)"
    return
  fi
  while read -r package; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done < <(packages apt "$@")
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt: ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_pip PYTHON GROUP...: installs only into .venv, and checks any other Python.
need_pip() {
  local python=$1 wanted missing
  if [ "$python" = "$PWD/.venv/bin/python" ] && [ ! -x .venv/bin/pip ]; then
    echo "Creating .venv"
    python3 -m venv .venv
  fi
  mapfile -t wanted < <(packages pip "${@:2}")
  mapfile -t missing < <("$python" tools/missing_packages.py "${wanted[@]}")
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$python" != "$PWD/.venv/bin/python" ]; then
    echo "$python lacks: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing into .venv with pip: ${missing[*]}"
  "$python" -m pip install --quiet "${missing[@]}"
}

# configure [CMAKE OPTION...]
configure() {
  cmake -S . -B "$build_dir" -G Ninja --log-level=WARNING "$@" >/dev/null
}

# build [TARGET...]: Ninja's own default of two more jobs than cores is slower for this code.
build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}
