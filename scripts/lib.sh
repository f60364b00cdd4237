# shellcheck shell=bash
# Shared by the scripts in this folder and by .ci/run.

say() {
  echo "${0##*/}: $*" >&2
}

die() {
  say "$@"
  exit 1
}

# Prints the calling script's opening comment.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "scripts/${0##*/}"
  exit
}

# Takes Debian's package names. Elsewhere it can only say what is missing.
install_packages() {
  local as_root=(env)
  ((EUID == 0)) || as_root=(sudo env)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]}" >/dev/null; then
    die "install these with your package manager, then run this again: $*"
  fi
  say "installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# SQLite, aws-lc and jemalloc are built from C.
install_c_tools() {
  { command -v cc && command -v make; } >/dev/null || install_packages build-essential
}

cache=${XDG_CACHE_HOME:-$HOME/.cache}/standcall
mcp_client=mcp==2.4.1
hermes='hermes-agent==0.19.0'

# Prints the path of a Python that has these packages. They are installed once, under $cache.
python_with() {
  local venv=$cache/${1/==/-}
  if [[ ! -e $venv/installed || ! -x $venv/bin/python ]]; then
    command -v python3 >/dev/null || install_packages python3
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    say "installing $* in $venv"
    python3 -m venv --clear "$venv" || exit
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || exit
    touch "$venv/installed"
  fi
  echo "$venv/bin/python"
}

# The official MCP client, which the agents' stories call the tools with.
python_with_mcp() {
  python_with "$mcp_client" ruff==0.17.8 mypy==2.5.0
}

python_with_graphql() {
  python_with graphql-core==3.3.2
}

# Prints the folder that has `emulate`, a Slack that somebody else wrote, and in bin/ a Node.js that is new enough for it.
folder_with_emulate() {
  local folder=$cache/emulate-0.12.2
  if [[ ! -e $folder/installed ]]; then
    say "installing emulate in $folder"
    command -v npm >/dev/null || install_packages npm
    if node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)'; then
      mkdir -p "$folder/bin" && ln -sf "$(command -v node)" "$folder/bin/node" || exit
    elif command -v micromamba >/dev/null; then
      micromamba create --quiet --yes --prefix "$folder" --channel conda-forge nodejs=24 >&2 || exit
    else
      npm install --silent --global --prefix "$folder" node@24 >&2 || exit
    fi
    npm install --silent --prefix "$folder" emulate@0.12.2 >&2 || exit
    touch "$folder/installed"
  fi
  echo "$folder"
}

# Hermes Agent, which the Stands' stories run as a real Stand.
python_with_hermes() {
  python_with "$hermes" "${hermes/==/[matrix,mcp]==}"
}
