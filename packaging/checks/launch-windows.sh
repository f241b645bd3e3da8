#!/usr/bin/env bash
# Installs what was built under Wine, and launches it: launch-windows.sh INSTALLER
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/steps.sh"
restart_under_xvfb "$@"
source "$CHECKS/wine/wine.sh"

create_wine_prefix
install_ghirbal "$1"
cd "$WINEPREFIX/drive_c" || exit
check_launch
