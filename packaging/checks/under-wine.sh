#!/usr/bin/env bash
# Installs under Wine in a directory with an Arabic name, upgrades, works there with no network, and
# uninstalls. Run it as root: under-wine.sh INSTALLER [EARLIER_INSTALLER]
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/steps.sh"
installer=$(realpath "$1")
earlier_installer=$(realpath "${2:-$1}")
restart_offline_under_xvfb "$installer" "$earlier_installer"
source "$CHECKS/workflows.sh"
source "$CHECKS/wine/wine.sh"

START_MENU="AppData/Roaming/Microsoft/Windows/Start Menu/Programs"
has_registry_path() { run_wine reg query "HKCU\\$1" "${@:2}" 2>/dev/null | grep -F "C:\\" >/dev/null; }
has_start_menu_entry() { compgen -G "$START_MENU/Ghirbal*.lnk" >/dev/null; }
is_on_path() { has_registry_path Environment /v Path; }
has_file_association() { has_registry_path 'Software\Classes\Ghirbal.Project' /s; }
has_uninstall_entry() { has_registry_path 'Software\Microsoft\Windows\CurrentVersion\Uninstall\Ghirbal'; }
INSTALL_CHECKS=(has_start_menu_entry is_on_path has_file_association has_uninstall_entry)

set_windows_build() {
    local name
    for name in CurrentBuild CurrentBuildNumber; do
        run_wine reg add 'HKLM\Software\Microsoft\Windows NT\CurrentVersion' \
            /v "$name" /d "$1" /f >/dev/null
    done
}

create_wine_prefix
cd "$WINEPREFIX/drive_c/users/$(id -un)" || exit

log_step "Windows 10 before version 1809 is refused"
set_windows_build 17134
status=0
install_ghirbal "$installer" || status=$?
((status == 3)) || fail "the installer exited with status $status on build 17134, expected 3"
set_windows_build 17763

log_step "install"
install_ghirbal "$earlier_installer"
create_earlier_project

log_step "a project opens as if double-clicked, and an upgrade waits until it is closed"
cp "$EARLIER_PROJECT" "$PROGRAM/مشروعي.ghirbal"
# Windows merges the user's file types with the machine's. Wine reads only the machine's.
run_wine reg copy 'HKCU\Software\Classes' 'HKLM\Software\Classes' /s /f >/dev/null
run_wine start /wait "$PROGRAM_ON_WINDOWS\\مشروعي.ghirbal" &
WINDOW_JOB=$!
wait_until is_project_visible مشروعي
install_ghirbal "$installer" && fail "it upgraded a running Ghirbal"
close_window

log_step "upgrade"
checksums=$(sha256sum "$EARLIER_PROJECT" "$PROGRAM/مشروعي.ghirbal")
touch "$PROGRAM/ghirbal-runtime/from-an-earlier-release.py"
run_wine "$installer" /S
[[ ! -e $PROGRAM/ghirbal-runtime/from-an-earlier-release.py ]] || fail "old files were left"
sha256sum --check --quiet <<<"$checksums"
for check in "${INSTALL_CHECKS[@]}"; do $check || fail "after upgrading, not $check"; done
check_earlier_project

rm -r AppData/Local/ghirbal # Wine has one user, who is new again without these settings
check_report_workflow

log_step "uninstall"
checksums=$(sha256sum Ghirbal/*.ghirbal "$PROGRAM/مشروعي.ghirbal")
run_wine "$PROGRAM/uninstall-ghirbal.exe" /S
is_uninstalled() { ! has_uninstall_entry; }
wait_until is_uninstalled
for check in "${INSTALL_CHECKS[@]}"; do ! $check || fail "after uninstalling, still $check"; done
[[ $(ls "$PROGRAM") == مشروعي.ghirbal ]] || fail "left behind: $(ls "$PROGRAM")"
sha256sum --check --quiet <<<"$checksums"
log_step "passed"
