#!/usr/bin/env bash
# `make sanitize` builds with gcc, whose packages bring AddressSanitizer's runtime with them.
set -euo pipefail
apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-upgrade --no-install-recommends gcc libc6-dev
