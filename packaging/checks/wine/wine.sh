# shellcheck shell=bash
# A fresh Windows under Wine, in $temporary_directory, and steps that install Ghirbal there.

temporary_directory=$(mktemp -d)
export WINEPREFIX=$temporary_directory/wine WINEDEBUG=-all
# Wine's own C runtime and WMI are too incomplete for NumPy and Python.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscms=n;wbemprox,mscoree,mshtml,winemenubuilder.exe=d"
trap 'wineserver --kill || true; wineserver --wait; rm -rf "$temporary_directory"' EXIT

PROGRAM="$WINEPREFIX/drive_c/برامج العمل/غربال"
PROGRAM_ON_WINDOWS='C:\برامج العمل\غربال'

# Python under Wine cannot use a file or a closed stream as its console, but can use a pipe.
run_wine() { true | wine "$@" 2> >(cat >&2) | tr -d '\r'; }
ghirbal() { run_wine "$PROGRAM/ghirbal.exe" "$@"; }
ghirbal_window() { run_wine "$PROGRAM/ghirbal-window.exe" "$@"; }

create_wine_prefix() {
    local runtime=$CHECKS/../../build/wine-runtime system=$WINEPREFIX/drive_c/windows/system32
    [[ -f $runtime/ucrtbase.dll ]] ||
        micromamba create --yes --quiet --prefix "$runtime" --platform win-64 \
            --override-channels --channel conda-forge ucrt=10.0.26100.0
    WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=d" wine winecfg -v win10 2>/dev/null
    wineserver --wait
    # Wine links these to the real user's directories.
    find "$WINEPREFIX/drive_c/users" -type l -exec sh -c 'rm "$1" && mkdir "$1"' sh {} \;
    cp --remove-destination "$runtime/ucrtbase.dll" "$system"
    for exports in "$CHECKS"/wine/*.def; do
        x86_64-w64-mingw32-gcc -shared -o "$system/$(basename "$exports" .def).dll" \
            "$CHECKS/wine/stubs.c" "$exports"
    done
    wineserver --persistent
    wine wineboot >/dev/null 2>&1 # or its services would hold the first command's pipe open
}

# NSIS takes all that follows /D= as the directory, unquoted, so it goes as separate words.
# shellcheck disable=SC2086
install_ghirbal() { run_wine "$1" /S /D=$PROGRAM_ON_WINDOWS; }
