# Every program in cases/ prints "ok" in every configuration. A directory is one program.
# Comments in a source change how it is tested:
#   /* Flags: OPTION... */   further options for the compiler
#   Needs a real kernel      it runs natively and in the guests, and not under qemu-user
#   Needs root               it runs only in the guests, as root

set cases [lsort [glob $tests_directory/cases/*]]

proc get_case_sources {case} {
    expr {[file isdirectory $case] ? [lsort [glob $case/*.c*]] : [list $case]}
}

proc read_case {case} {
    join [lmap source [get_case_sources $case] {read_file $source}] \n
}

proc get_case_flags {case} {
    concat {*}[dict values [regexp -all -inline -line {^/\* Flags: (.*) \*/$} [read_case $case]]]
}

proc needs_root {case} {
    regexp {Needs root} [read_case $case]
}

proc compile_case {sources args} {
    set standard [expr {[select_compiler $sources] eq "pexe-c++" ? "-std=c++20" : ""}]
    run_checked [select_compiler $sources] {*}$standard {*}$sources -pthread {*}$args
}

# `level` goes to the compiler and the finalizer. Returns the pexe.
proc build_case_program {name sources level args} {
    compile_case $sources $level {*}$args -lm -o $name
    run_checked pexe-finalize $level $name -o $name.pexe
    return $name.pexe
}

proc build_alone {case level} {
    build_case_program [file tail $case]$level-alone [get_case_sources $case] $level {*}[get_case_flags $case]
}

# The configurations that run `case` outside the guests. Unoptimized code goes only to the back end
# that -O0 selects.
proc get_case_configurations {case level} {
    set needs_real_kernel [regexp {Needs a real kernel} [read_case $case]]
    lmap {configuration description} $::configurations {
        dict with description {}
        set is_emulated [expr {[dict get $::machines $machine emulator] ne ""}]
        if {[needs_root $case] || ($needs_real_kernel && $is_emulated)} continue
        if {$level eq "-O0" && $backend ne "builtin"} continue
        set configuration
    }
}

# `builder` is a command that takes a case and a level, and returns a pexe. CASE selects the case in it.
proc get_case_command {builder case level configuration} {
    set command [memoize translate_for_configuration $configuration [memoize $builder $case $level]]
    list env CASE=[file tail $case] {*}$command
}

proc get_failed_outcomes {builder case level} {
    lmap configuration [get_case_configurations $case $level] {
        set outcome [run {*}[get_case_command $builder $case $level $configuration]]
        if {$outcome eq {0 ok}} continue
        list $configuration $outcome
    }
}

proc test_cases {builder} {
    foreach level {-O0 -O2} {
        foreach case $::cases {
            if {[get_case_configurations $case $level] ne ""} {
                test cases-[file tail $case]$level {prints ok in every configuration} \
                    -body [list get_failed_outcomes $builder $case $level] -result {}
            }
        }
    }
}
