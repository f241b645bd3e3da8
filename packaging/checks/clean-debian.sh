#!/usr/bin/env bash
# Upgrades to the .deb in a minimal Debian 12 that has no Python and no network, and works there as
# ordinary users. Run it as root: clean-debian.sh DEB [EARLIER_DEB]
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/steps.sh"
source "$CHECKS/workflows.sh"
deb=$(realpath "$1")
earlier_deb=$(realpath "${2:-$1}")

# The root holds only the libraries that the package asks for, so a missing one shows.
depends=$(dpkg-deb --field "$deb" Depends | tr -d '\n')
clean=$CHECKS/../../build/debian-$(md5sum <<<"$depends" | cut -c 1-12)
if [[ ! -d $clean ]]; then
    log_step "make a clean Debian"
    rm -rf --one-file-system "$clean.draft"
    mkdir -p "$clean.draft"
    unshare --mount debootstrap --variant=minbase bookworm "$clean.draft" >/dev/null
    DEBIAN_FRONTEND=noninteractive chroot "$clean.draft" \
        apt-get satisfy -y -qq --no-install-recommends "$depends" >/dev/null
    mv "$clean.draft" "$clean"
fi
restart_offline_under_xvfb "$deb" "$earlier_deb"

root=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf --one-file-system "$root"' EXIT
cp -a "$clean/." "$root"
chmod 1777 "$root/dev/shm"
install --mode=644 "$XAUTHORITY" "$root/tmp/xauthority"

switch_to_new_user() {
    chroot "$root" useradd --create-home "$1"
    as_user=(
        unshare --root="$root" --wd="/home/$1" --mount-proc
        setpriv --reuid="$1" --regid="$1" --clear-groups --reset-env
        env LANG=C.UTF-8 DISPLAY="$DISPLAY" XAUTHORITY=/tmp/xauthority
    )
    cd "$root/home/$1" || exit
}
ghirbal() { "${as_user[@]}" ghirbal "$@"; }
ghirbal_window() { exec "${as_user[@]}" ghirbal "$@"; }

install_package() {
    cp "$1" "$root/tmp/ghirbal.deb"
    chroot "$root" dpkg --install /tmp/ghirbal.deb
}

log_step "install"
! compgen -G "$root/usr/bin/python*" || fail "the root has a Python"
install_package "$earlier_deb"
switch_to_new_user analyst
create_earlier_project

log_step "upgrade"
install_package "$deb"
python_directories=("$root"/opt/ghirbal/ghirbal-runtime/lib/python3.*)
((${#python_directories[@]} == 1)) || fail "old files were left: ${python_directories[*]}"
check_earlier_project

switch_to_new_user newcomer
check_report_workflow

log_step "remove"
checksums=$(sha256sum Ghirbal/*.ghirbal)
chroot "$root" dpkg --purge ghirbal
[[ ! -e $root/opt/ghirbal ]] || fail "files were left in /opt/ghirbal"
sha256sum --check --quiet <<<"$checksums"
log_step "passed"
