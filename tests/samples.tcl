# Small pexes, and ways to take them apart and make damaged ones. Source common.tcl first.
set tools $build_directory/tests/tools

# It has no libc, so it is quick to make and to translate. It exits with 42.
run_checked $tools/break-rule none valid.pexe
set valid [read_file valid.pexe]
run_checked tar --zstd -xf valid.pexe
set module [read_file module]

proc with_byte_flipped {bytes position {mask 2}} {
    binary scan $bytes @${position}c byte
    string replace $bytes $position $position [binary format c [expr {$byte ^ $mask}]]
}

# A file with a correct header around any frame.
proc with_header {frame} {
    set checksum [lindex [run_checked b2sum -l 256 [write_file frame $frame]] 0]
    string cat [string range $::valid 0 15] [binary decode hex $checksum] \
        [binary format i [string length $frame]] $frame
}

proc compressed {path args} {
    run_checked zstd -q -1 -f {*}$args $path -o compressed
    read_file compressed
}

# The arguments are tar's.
proc make_archive {args} {
    run_checked tar --format=ustar -Pcf members.tar {*}$args
    with_header [compressed members.tar]
}

proc with_module {bytes} {
    write_file changed/module $bytes
    make_archive -C changed module
}

# Sanitizers reserve more address space than any cap allows.
set is_sanitized [regexp -line {^CFLAGS = .*-fsanitize} [read_file $build_directory/Makefile]]
testConstraint sanitized $is_sanitized

# Like `run`, but with 2 seconds of CPU time and so many mebibytes of writable memory.
proc run_capped {mebibytes args} {
    set memory [expr {$::is_sanitized ? "unlimited" : $mebibytes << 20}]
    run prlimit --cpu=2 --data=$memory {*}$args
}

# Returns each command's status with the rule that it names, then whatever the commands made.
proc get_rejections {path {mebibytes 48} {commands {pexe-inspect pexe-translate pexe-run}}} {
    set outcomes [lmap command $commands {
        set options [expr {$command eq "pexe-translate" ? "-j1 -o never" : ""}]
        lassign [run_capped $mebibytes $command $path {*}$options] status message
        list $status [regsub "^pexe-\\w+: error: $path: \[^\n\]* \\\[(.*)\\\]$" $message {\1}]
    }]
    concat [lsort -unique $outcomes] \
        [glob -nocomplain never* .pexe-* $::env(XDG_CACHE_HOME)/pexe/{*,.??*}]
}

# A linked program with no libc, as LLVM IR, which finalizes in an instant.
proc tiny_program {status} {
    write_file tiny$status.ll [string map [list STATUS $status] {
        target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
        target triple = "riscv32-unknown-linux-musl"
        declare i32 @__pexe_syscall(ptr, i32, i32, i32, i32, i32, i32, i32)
        define void @_start(ptr %words) {
            call i32 @__pexe_syscall(ptr null, i32 94, i32 STATUS, i32 0, i32 0, i32 0, i32 0, i32 0)
            unreachable
        }
    }]
}

# The two scripts make files that differ only in that the second breaks the rule.
proc test_rule {name rule within beyond} {
    lappend ::tested_rules $rule
    test $name-accepted "a file just within $rule is accepted" -body [list apply {{making} {
        write_file within.pexe [uplevel #0 $making]
        list [lindex [run pexe-inspect within.pexe] 0] [run pexe-translate within.pexe -O0 -o within]
    }} $within] -result {0 {0 {}}}
    test $name-rejected "a file that breaks $rule is rejected by name" -body [list apply {{making} {
        get_rejections [write_file beyond.pexe [uplevel #0 $making]] 64
    }} $beyond] -result [list [list 1 $rule]]
}

# Of the rules that match, those that are not in all of the reader, the docs and this suite's tests.
proc get_untested_rules {pattern} {
    set rules [lsort -unique $::tested_rules]
    foreach {files spelling} {
        {abi/*.\[ch\] abi/*/*.c}          {error,\s+"([a-z]+\.[a-z]+)"}
        {docs/format.md docs/encoding.md}   {\[([a-z]+\.[a-z]+)\](?!\()}
    } {
        set text [join [lmap path [glob -directory $::source_directory {*}$files] {read_file $path}]]
        lappend rules {*}[lsort -unique [dict values [regexp -all -inline $spelling $text]]]
    }
    lmap rule [lsearch -all -inline -regexp [lsort -unique $rules] $pattern] {
        expr {[llength [lsearch -all -exact $rules $rule]] == 3 ? [continue] : $rule}
    }
}
