# shellcheck shell=sh disable=SC2016,SC2154 # $(NAME) is apt's syntax; bootstrap sets $sources and $unpacked.
# Installs, downloads and unpacks Debian packages for bootstrap. Only install_packages needs root.

run_as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints the URL of the machine's mirror of the Debian archive with label $1.
get_mirror() {
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed q
}

is_available() {
    [ -e "$unpacked/.unpacked/$1" ] ||
        dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Prints apt's "Inst" and "Remv" lines for installing the packages, or fails with apt's reason.
plan_installation() {
    if plan=$(LC_ALL=C apt-get -qq --simulate --no-install-recommends install "$@" 2>&1); then
        printf '%s\n' "$plan"
        return
    fi
    mirror=$(get_mirror Debian)
    if printf '%s\n' "$plan" | grep -Eq '^E: .*(Unable to locate|no installation candidate)' &&
        printf '%s\n' "$plan" | grep -q '^E: .*-22' &&
        [ -n "$mirror" ] && [ -z "$(get_mirror Debian-Security)" ]; then
        fail "Debian 12 has LLVM 22 in its security suite, which apt does not know here.
Add a line such as this to /etc/apt/sources.list, then run ./bootstrap again:
deb ${mirror%/}-security bookworm-security main"
    fi
    fail "apt cannot install $*:
$plan"
}

# Unpacks the packages, without their dependencies, into $unpacked.
unpack_packages() (
    mkdir -p "$unpacked/.unpacked"
    exec 9>"$unpacked/.lock"
    flock 9
    cd "$unpacked" || exit
    for package; do
        [ ! -e ".unpacked/$package" ] || continue
        say "Unpacking $package in $unpacked"
        rm -f ./*.deb
        apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" >&2 ||
            fail "cannot download the package $package"
        dpkg-deb --extract ./*.deb .
        rm ./*.deb
        : >".unpacked/$package"
    done
)

# Installs the missing packages. One that conflicts with an installed package is unpacked instead.
# shellcheck disable=SC2086,SC2046 # Package lists are split into words.
install_packages() {
    missing=
    for package; do
        is_available "$package" || missing="${missing:+$missing }$package"
    done
    [ -n "$missing" ] || return 0

    command -v apt-get >/dev/null ||
        fail "this is not Debian; install the equivalents of these, and see docs/sdk.md: $missing"
    [ "$(id -u)" = 0 ] || command -v sudo >/dev/null ||
        fail "there is no sudo; run this as root, then ./bootstrap again: $PWD/bootstrap install $missing"
    run_as_root apt-get -q -o DPkg::Lock::Timeout=300 update >&2 ||
        say 'Some package lists could not be updated'

    plan=$(plan_installation $missing)
    if printf '%s\n' "$plan" | grep -q '^Remv '; then
        installable=
        for package in $missing; do
            plan=$(plan_installation $package)
            removed=$(printf '%s\n' "$plan" | awk '$1 == "Remv" { printf " %s", $2 }')
            if [ -z "$removed" ]; then
                installable="${installable:+$installable }$package"
            else
                say "Installing $package would remove$removed"
                unpack_packages $(printf '%s\n' "$plan" | awk '$1 == "Inst" { print $2 }')
            fi
        done
        missing=$installable
        [ -n "$missing" ] || return 0
    fi
    say "Installing $missing"
    run_as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 \
        --no-install-recommends --no-remove install $missing >&2 ||
        fail "apt-get could not install $missing; its messages above give the cause"
}

# Runs apt-get for $apt_architecture on the state in $apt_state, as if no package were installed.
run_private_apt() {
    flock "$apt_state" apt-get -q -o Dir::Etc::SourceList="$apt_state/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::Preferences="$apt_state/preferences" \
        -o Dir::State="$apt_state" -o Dir::State::status=/dev/null -o Dir::Cache="$apt_state" \
        -o APT::Architecture="$apt_architecture" -o APT::Architectures="$apt_architecture" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}

# Usage: update_private_apt deb|deb-src [SUITE...]. The default is the machine's own suites.
update_private_apt() {
    list_type=$1
    shift
    if [ $# = 0 ]; then
        suites=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' | sort -u)
    else
        suites=$(for suite; do get_mirror Debian | sed "s/\$/ $suite/"; done)
    fi
    [ -n "$suites" ] || fail 'apt knows of no Debian mirror; run apt-get update as root'
    mkdir -p "$apt_state/lists/partial" "$apt_state/archives/partial"
    printf '%s\n' "$suites" |
        sed "s|.*|$list_type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & main|" \
            >"$apt_state/sources.list"
    run_private_apt update >&2 || fail "cannot get the package lists${1:+ of $*}"
}

# Downloads source package $1 of suite $2, which may be empty, into the working directory.
download_source() {
    apt_state=$sources/.apt/${2:-default} apt_architecture=$(dpkg --print-architecture)
    # The lists of an earlier run are valid until the mirror drops that version.
    if [ -s "$apt_state/sources.list" ] && run_private_apt source --download-only --only-source "$1" >&2; then
        return
    fi
    update_private_apt deb-src ${2:+"$2"}
    run_private_apt source --download-only --only-source "$1" >&2 ||
        fail "cannot download the source package $1${2:+ of $2}"
}

# Usage: create_source_directory NAME COMMAND...
# Runs COMMAND in a staging directory and renames its result, `unpacked`, to sources/NAME, unless the
# same COMMAND has made that. A directory of another origin is kept as sources/NAME.~N~.
create_source_directory() (
    destination=$sources/$1 staging_directory=$sources/.$1.staging origin=$*
    is_current() { grep -qsxF -e "$origin" "$destination/.origin"; }
    ! is_current || return 0
    mkdir -p "$sources"
    exec 9>"$sources/.$1.lock"
    flock 9
    ! is_current || return 0

    say "Getting $1"
    trap 'rm -rf "$staging_directory"' EXIT
    trap 'exit 1' HUP INT TERM
    rm -rf "$staging_directory"
    mkdir "$staging_directory"
    cd "$staging_directory" || exit
    shift
    "$@"
    printf '%s\n' "$origin" >unpacked/.origin
    # Archives carry old times, with which make would keep the objects of an earlier source.
    find unpacked -exec touch --no-dereference --reference=unpacked/.origin {} +
    mv --backup=numbered --no-target-directory unpacked "$destination"
)
