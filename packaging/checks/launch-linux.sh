#!/usr/bin/env bash
# Launches what was built, without installing it: launch-linux.sh DEB ARCHIVE
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/steps.sh"
restart_under_xvfb "$@"

temporary_directory=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$temporary_directory"' EXIT
program="$temporary_directory/مجلد البرنامج"
mkdir "$program"
tar --extract --file "$2" --directory "$program"
dpkg-deb --extract "$1" "$temporary_directory/deb"
diff --recursive --brief "$temporary_directory/deb/opt/ghirbal" "$program/ghirbal"

export GHIRBAL_HOME=$temporary_directory/home
ghirbal() { "$program/ghirbal/ghirbal" "$@"; }
ghirbal_window() { exec "$program/ghirbal/ghirbal" "$@"; }
cd "$temporary_directory" || exit
check_launch
