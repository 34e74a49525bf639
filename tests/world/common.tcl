# What the suites of real programs and the benchmarks share.
source [file join [file dirname [file dirname [file normalize [info script]]]] common.tcl]

set timeout_seconds 3600
set native_cc [file join $llvm_bin clang]

# The unpacked Debian source package. It is shared, so build in a copy.
proc get_source {package} {
    lindex [split [run_checked $::source_directory/bootstrap source $package] \n] end
}

proc copy_source {package {name {}}} {
    set copy [file normalize [expr {$name eq "" ? [file dirname $package/.] : $name}]]
    file mkdir [file dirname $copy]
    run_checked cp -aT [get_source $package] $copy
    return $copy
}

# Options for a C++ build with libc++ 22, for the host or for `target_directory` wasm32-wasi.
# Debian's packages conflict with those of every other version, so they are only unpacked.
proc get_libcxx_flags {{target_directory {}}} {
    set suffix [expr {$target_directory eq "" ? "" : "-wasm32"}]
    memoize run_checked $::source_directory/bootstrap unpack libc++-22-dev$suffix libc++abi-22-dev$suffix
    set llvm $::unpacked_packages/usr/lib/llvm-22
    list -stdlib=libc++ -static-libstdc++ -stdlib++-isystem [file join $llvm include $target_directory c++ v1] \
        -L[file join $llvm lib $target_directory] -Wno-unused-command-line-argument
}

# The command, in a network of its own that has only loopback, and without root's privileges:
# other projects' tests open sockets, look up names, and expect to be denied access to files.
proc isolate_command {args} {
    list unshare --map-root-user --net sh -c \
        {ip link set lo up && exec unshare --map-user=1000 --map-group=1000 "$@"} sh {*}$args
}

proc get_digest {path} {
    lindex [run_checked sha256sum < $path] 0
}

# PEXE_SLICE=INDEX/COUNT selects every COUNTth element, from INDEX modulo COUNT.
proc select_slice {elements} {
    set slice [get_environment PEXE_SLICE 0/1]
    if {![regexp {^(0|[1-9]\d*)/([1-9]\d*)$} $slice -> index count]} {
        error "PEXE_SLICE must be INDEX/COUNT, not '$slice'"
    }
    set position -1
    lmap element $elements {
        if {[incr position] % $count != $index % $count} continue
        set element
    }
}

# `exclusions` maps glob patterns to reasons. Returns the reason for `name`, or an empty string.
proc find_exclusion {exclusions name} {
    dict for {pattern reason} $exclusions {
        if {[string match $pattern $name]} {
            return $reason
        }
    }
}
