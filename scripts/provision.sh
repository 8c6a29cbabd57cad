#!/usr/bin/env bash
# Installs the servers and tools that `make cluster` and the server tests use, on Debian.
# System packages are installed with sudo. All else goes in .servers/.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v java >/dev/null || missing+=(default-jre-headless)
command -v mvn >/dev/null || missing+=(maven)
PATH="$PATH:/usr/sbin" command -v nginx >/dev/null || missing+=(nginx-light)
command -v promtool >/dev/null || missing+=(prometheus)
command -v chromium >/dev/null || missing+=(chromium)
if ((${#missing[@]})); then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

make .servers/kafka .servers/faust

if [[ ! -x .servers/tools/bin/kube-apiserver ]]; then
    command -v micromamba >/dev/null || { echo "Install micromamba to get the Kubernetes tools." >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$PWD/.servers/tools" --channel conda-forge \
        kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose
fi
