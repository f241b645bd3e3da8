# shellcheck shell=bash
# Steps that drive an installed Ghirbal from outside, the same on every system.
# The caller defines `ghirbal` and `ghirbal_window`, and works in a directory that they can write to.

set -euo pipefail
CHECKS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
SAMPLE=$CHECKS/../../resources/ghirbal_resources/sample.csv
TIMEOUT_SECONDS=300
ACCENT_COLOUR="#146b64"
export LC_ALL=C.UTF-8

log_step() { printf '== %s\n' "$*"; }
fail() { printf 'FAILED: %s\n' "$*" >&2; save_screenshot failure; exit 1; }

# Does nothing unless GHIRBAL_SCREENSHOT_DIRECTORY is set.
save_screenshot() {
    if [[ -n ${GHIRBAL_SCREENSHOT_DIRECTORY:-} ]]; then
        import -window root "$GHIRBAL_SCREENSHOT_DIRECTORY/$(basename "$0" .sh)-$1.png"
    fi
}

# Starts the calling script again under its own Xvfb display, so that its keys reach no other program.
restart_under_xvfb() {
    if [[ -z ${GHIRBAL_UNDER_XVFB:-} ]]; then
        exec env -u WAYLAND_DISPLAY GHIRBAL_UNDER_XVFB=1 QT_QPA_PLATFORM= \
            xvfb-run --auto-servernum --server-args="-screen 0 1366x900x24" "$0" "$@"
    fi
}

# The same, where there is no network at all. It needs root.
restart_offline_under_xvfb() {
    if [[ -z ${GHIRBAL_OFFLINE:-} ]]; then
        exec env GHIRBAL_OFFLINE=1 unshare --net "$0" "$@"
    fi
    restart_under_xvfb "$@"
}

wait_until() {
    local deadline=$((SECONDS + TIMEOUT_SECONDS))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out after $TIMEOUT_SECONDS seconds: $*"
        sleep 2
    done
}

# Makes the window with this in its title the one that `press_keys` types into.
find_window() {
    local found
    found=$(xdotool search --onlyvisible --name "$1") && WINDOW=${found##*$'\n'}
}

is_window_visible() {
    kill -0 "$WINDOW_JOB" 2>/dev/null || fail "the window ended by itself"
    find_window "$1"
}

is_window_closed() { ! xdotool search --onlyvisible --name "$1" >/dev/null; }

# A transient progress dialog may name the project too, but not the program.
is_project_visible() { is_window_visible "$1.*Ghirbal"; }

press_keys() {
    xdotool windowfocus "$WINDOW" key --delay 250 "$@"
}

type_text() {
    xdotool windowfocus "$WINDOW" type --delay 50 "$1"
}

# Clicks the topmost button that has the light theme's accent colour. Fails if there is none.
click_primary_button() {
    local centre
    centre=$(
        import -window root png:- |
            convert - -fill black +opaque "$ACCENT_COLOUR" -fill white -opaque "$ACCENT_COLOUR" \
                -define connected-components:verbose=true \
                -define connected-components:area-threshold=1500 -connected-components 4 null: |
            awk '$5 ~ /255|white/ { split($3, point, ","); print int(point[1]), int(point[2]) }' |
            sort --numeric-sort --key=2 | sed -n 1p
    )
    # A button under the pointer has another colour, so the pointer then moves to a corner.
    # shellcheck disable=SC2086
    [[ -n $centre ]] && xdotool mousemove $centre click 1 sleep 0.5 mousemove 1365 899
}

open_window() {
    ghirbal_window "$@" &
    WINDOW_JOB=$!
    wait_until is_window_visible Ghirbal
}

enter_reviewer_name() {
    wait_until is_window_visible "your name"
    press_keys r a n a Return
}

has_window_exited() { ! kill -0 "$WINDOW_JOB" 2>/dev/null; }

close_window() {
    press_keys ctrl+q
    wait_until has_window_exited
    wait "$WINDOW_JOB" || fail "the window ended with status $?"
}

expect_no_errors() {
    ghirbal doctor --json "$@" | tee doctor.json | grep -F '"errors": []' >/dev/null ||
        fail "doctor reports: $(cat doctor.json)"
}

# What every build does: each kind of native code loads, and the window opens a project.
check_launch() {
    cp "$SAMPLE" tweets.csv
    log_step "the commands run"
    ghirbal score tweets.csv -o scores.parquet >/dev/null
    ghirbal score scores.parquet -o scores.xlsx >/dev/null
    ghirbal import launch.ghirbal scores.xlsx >/dev/null
    log_step "the window opens"
    open_window launch.ghirbal
    enter_reviewer_name
    wait_until is_project_visible launch
    close_window
    expect_no_errors launch.ghirbal
}
