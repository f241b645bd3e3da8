# shellcheck shell=bash
# The longer workflows, built from steps.sh. Run each in the user's home directory.

EARLIER_PROJECT=earlier.ghirbal

# get_status_field PROJECT KEY: a value of `ghirbal status --json`
get_status_field() { ghirbal status "$1" --json | jq --raw-output ".$2"; }

is_status_at_least() { (($(get_status_field "$1" "$2") >= $3)); }
is_status_equal() { (($(get_status_field "$1" "$2") == $3)); }

# label_until PROJECT KEY COUNT: labels posts, and succeeds once that status value reaches COUNT.
# In the monitoring codebook, the key after a 2 answers the question about the target.
label_until() {
    press_keys 2 1 1 1 1 2 1 1 1 1 1 1 1 1 1
    is_status_at_least "$@"
}

# SQLite stores user_version as a big-endian integer at offset 60.
get_project_format() { od --endian=big -An -tu4 -j60 -N4 "$1" | tr -d ' '; }

# Run it with the earlier release installed.
create_earlier_project() {
    log_step "label and retrain with $(ghirbal --version)"
    cp "$SAMPLE" earlier.csv
    ghirbal import "$EARLIER_PROJECT" earlier.csv >/dev/null
    open_window "$EARLIER_PROJECT"
    enter_reviewer_name
    wait_until is_project_visible earlier
    wait_until label_until "$EARLIER_PROJECT" retrainings 1
    close_window
    ghirbal export "$EARLIER_PROJECT" --all --people -o before.jsonl >/dev/null
    ghirbal status "$EARLIER_PROJECT" --json >before.json
    log_step "the project has format $(get_project_format "$EARLIER_PROJECT")"
}

# Run it after the upgrade. No name is asked for, since the settings are kept.
check_earlier_project() {
    log_step "the project opens whole in $(ghirbal --version)"
    open_window "$EARLIER_PROJECT"
    wait_until is_project_visible earlier
    ghirbal export "$EARLIER_PROJECT" --all --people -o after.jsonl >/dev/null
    jq --null-input --exit-status --slurpfile before before.jsonl --slurpfile after after.jsonl '
        ($before | length) > 0 and ([$before, $after] | transpose |
        all(.[0] as $row | (.[1] | with_entries(select(.key | in($row)))) == $row))' >/dev/null ||
        fail "the exports before and after the upgrade differ"
    is_status_at_least "$EARLIER_PROJECT" retrainings "$(jq .retrainings before.json)" ||
        fail "the history of retrainings is incomplete"
    press_keys ctrl+z
    wait_until is_status_equal "$EARLIER_PROJECT" labelled $(($(jq .labelled before.json) - 1))
    wait_until is_window_closed Undoing
    save_screenshot upgraded
    close_window
    expect_no_errors "$EARLIER_PROJECT"
    log_step "the project has format $(get_project_format "$EARLIER_PROJECT")"
}

# click_until_window TITLE: clicks the primary button, unless that window is already open.
click_until_window() { find_window "$1" || { click_primary_button && sleep 3 && false; }; }

expect_in_report() {
    grep --quiet --extended-regexp "$1" report.txt || fail "the report lacks: $1"
}

# Run it as a new user. Every action is a key or mouse event; commands only read the outcome.
check_report_workflow() {
    local file_names project platform found_count
    file_names=$(python3 "$CHECKS/write_exports.py" .)

    log_step "import six platforms' files in the window"
    open_window
    wait_until click_until_window "Choose files"
    type_text "$file_names"
    press_keys Return
    wait_until is_window_closed "Choose files"
    wait_until click_until_window "your name"
    enter_reviewer_name
    wait_until is_project_visible Posts
    project=$(echo Ghirbal/*.ghirbal)

    log_step "label with the keyboard, until a retraining has finished in the background"
    wait_until label_until "$project" retrainings 1
    save_screenshot review-en

    log_step "answer the check sample"
    press_keys ctrl+5
    wait_until click_primary_button
    wait_until label_until "$project" check_answers 40

    log_step "write the report"
    press_keys ctrl+4
    wait_until click_until_window '^Report'
    press_keys Return
    wait_until is_window_visible "Save the report"
    press_keys Return
    wait_until test -s "${project%.ghirbal}.pdf" -a -s "${project%.ghirbal}-figures.xlsx"
    wait_until is_window_closed "Writing the report"
    wait_until is_project_visible Posts
    save_screenshot trends-en

    log_step "switch to Arabic"
    press_keys ctrl+1 Next ctrl+l
    wait_until is_window_visible "Posts.*غربال"
    sleep 3 # for painting, which only the screenshot needs
    save_screenshot review-ar
    close_window
    expect_no_errors "$project"

    log_step "read the report"
    pdftotext -layout "${project%.ghirbal}.pdf" - | tr -s ' \n' ' ' >report.txt
    found_count=$(get_status_field "$project" found)
    expect_in_report "Ghirbal report: $(basename "$project" .ghirbal)"
    expect_in_report "This report covers $(($(wc --lines <"$SAMPLE") - 1)) collected posts"
    expect_in_report "An estimated [0-9.]+% \([0-9.]+% to [0-9.]+%\) of them"
    expect_in_report "reviewers have confirmed $found_count\."
    for platform in Facebook Telegram TikTok WhatsApp X YouTube; do
        expect_in_report "Platform “$platform” [1-9]"
    done
}
