# What every suite shares. A suite works in a scratch directory of its own, with the built commands
# first on PATH and a private cache.

package require tcltest 2.5
namespace import ::tcltest::*
encoding system utf-8

set tests_directory [file dirname [file normalize [info script]]]
set source_directory [file dirname $tests_directory]
if {![info exists env(PEXE_BUILD)]} {
    set env(PEXE_BUILD) [file join $source_directory build]
}
set build_directory $env(PEXE_BUILD)
set makefile [open [file join $build_directory Makefile]]
regexp -line {^LLVM_BINDIR = (.*)$} [read $makefile] -> llvm_bin
close $makefile

set scratch [exec mktemp -d -t pexe-test.XXXXXX]
set unpacked_packages $source_directory/build/packages
set env(PATH) $build_directory/bin:$source_directory/sources/cmake-4.4/bin:$env(PATH):$unpacked_packages/usr/bin
set env(XDG_CACHE_HOME) [file join $scratch cache]
cd $scratch
configure -verbose {body error skip} -tmpdir $scratch {*}$argv

proc ::tcltest::cleanupTestsHook {} {
    cd /
    file delete -force $::scratch
}

proc get_environment {name default} {
    expr {[info exists ::env($name)] ? $::env($name) : $default}
}

proc matches_any {patterns string} {
    expr {1 in [lmap pattern $patterns {string match $pattern $string}]}
}

# Returns the entries of `table` whose keys match the glob patterns in environment variable `name`.
proc select_keys {table name} {
    foreach pattern [get_environment $name *] {
        if {[dict keys $table $pattern] eq ""} {
            error "$name: '$pattern' matches none of [dict keys $table]"
        }
    }
    dict filter $table key {*}[get_environment $name *]
}

# Whether tcltest's options -match and -skip select the test `name`.
proc is_test_selected {name} {
    expr {[matches_any [configure -match] $name] && ![matches_any [configure -skip] $name]}
}

# Runs the command once. Later calls repeat its result or its error.
proc memoize {args} {
    if {![info exists ::memoized($args)]} {
        catch $args result options
        set ::memoized($args) [list $result $options]
    }
    lassign $::memoized($args) result options
    return -options $options $result
}

# For each machine under test: the options of pexe-translate, and what runs the result.
set machines {
    x86_64      {options {--target x86_64}                  emulator {}}
    aarch64     {options {--target aarch64}                 emulator qemu-aarch64}
    armv7       {options {--target armv7 --cpu cortex-a15}  emulator qemu-arm}
    armv7-neon  {options {--target armv7 --cpu cortex-a15,+neon} emulator qemu-arm}
    armv7-soft  {options {--target armv7 --cpu cortex-a9,-vfp3d16} emulator {qemu-arm -cpu cortex-a9,vfp=off,neon=off}}
    mipsel      {options {--target mipsel}                  emulator qemu-mipsel}
    mipsel-soft {options {--target mipsel --cpu 24kc}       emulator {qemu-mipsel -cpu 24Kc}}
    host        {options {}                                 emulator {}}
}
set targets {x86_64 aarch64 armv7 mipsel}

# For each back end: the options of pexe-translate that select it, and patterns for its machines.
set backends {
    llvm    {options {--backend llvm} machines *}
    builtin {options {--backend builtin} machines {x86_64 aarch64 armv7 armv7-soft mipsel* host}}
}

# A configuration is a machine with a back end, named MACHINE-BACKEND. PEXE_CONFIGURATIONS holds
# glob patterns that select among them.
set configurations [select_keys [apply {{} {
    foreach machine [dict keys $::machines] {
        dict for {backend description} $::backends {
            if {[matches_any [dict get $description machines] $machine]} {
                dict set table $machine-$backend [dict create machine $machine backend $backend]
            }
        }
    }
    return $table
}}] PEXE_CONFIGURATIONS]

# Seconds after which a command counts as hung.
set timeout_seconds 300

# Returns the exit status, or the name of the signal that ended the command, and all its output.
# The arguments may hold exec's redirections.
proc run {args} {
    run_with_timeout $::timeout_seconds {*}$args
}

proc run_with_timeout {seconds args} {
    set status 0
    try {
        set output [exec timeout --kill-after=5 $seconds {*}$args 2>@1]
    } trap CHILDSTATUS {output details} - trap CHILDKILLED {output details} {
        set status [lindex [dict get $details -errorcode] 2]
        regsub {\n?child (process exited abnormally|killed: .*)$} $output {} output
    }
    list $status $output
}

# Returns the output of a command that has to succeed.
proc run_checked {args} {
    lassign [run {*}$args] status output
    if {$status != 0} {
        error "$args: status $status\n$output"
    }
    return $output
}

# Defines a tcltest constraint that holds if the command succeeds, and otherwise prints the reason.
proc probe_constraint {name args} {
    lassign [run {*}$args] status output
    if {![testConstraint $name [expr {$status eq 0}]]} {
        puts "constraint $name does not hold: '$args' ended with status $status: $output"
    }
}

# Reports a test that is never run. all.tcl counts these apart from passes and skips.
proc exclude_test {name reason} {
    if {[is_test_selected $name]} {
        puts "++++ $name EXCLUDED: $reason"
    }
}

proc read_file {path} {
    set channel [open $path rb]
    try {read $channel} finally {close $channel}
}

proc write_file {path bytes} {
    file mkdir [file dirname $path]
    set channel [open $path wb]
    try {puts -nonewline $channel $bytes} finally {close $channel}
    return $path
}

proc run_in_directory {directory script} {
    set before [pwd]
    cd $directory
    try {uplevel 1 $script} finally {cd $before}
}

# A directory in the build tree for what does not depend on our tools, such as native builds and
# inputs. The script fills it, as its working directory, the first time only.
proc get_cached_directory {name script} {
    set directory [file join $::build_directory world $name]
    if {![file exists $directory]} {
        set unfinished $directory.[pid]
        file mkdir $unfinished
        try {
            uplevel 1 [list run_in_directory $unfinished $script]
            run mv -T $unfinished $directory
        } finally {
            file delete -force $unfinished
        }
    }
    return $directory
}

proc select_compiler {arguments} {
    expr {[lsearch -regexp $arguments {\.(cc|cpp)$}] >= 0 ? "pexe-c++" : "pexe-cc"}
}

# Compiles, links and finalizes; the arguments are the compiler's. Returns NAME.pexe.
proc build_pexe {name args} {
    run_checked [select_compiler $args] {*}$args -o $name
    run_checked pexe-finalize $name -o $name.pexe
    return $name.pexe
}

# Translates with any further options, and returns the command that runs the result.
proc translate_for {machine pexe args} {
    translate_to [file rootname $pexe].$machine $machine $pexe {*}$args
}

proc translate_for_configuration {configuration pexe args} {
    dict with ::configurations $configuration {}
    translate_to [file rootname $pexe].$configuration $machine $pexe \
        {*}[dict get $::backends $backend options] {*}$args
}

proc translate_to {path machine pexe args} {
    set executable [file normalize $path]
    run_checked pexe-translate $pexe {*}[dict get $::machines $machine options] {*}$args -o $executable
    list {*}[dict get $::machines $machine emulator] $executable
}

# Translates and runs; returns what `run` does.
proc run_on {machine pexe args} {
    run {*}[translate_for $machine $pexe] {*}$args
}

source $tests_directory/guest/guest.tcl
