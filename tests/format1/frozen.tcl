# What the suites that run the files in this directory share.
source $tests_directory/system/checks.tcl

set frozen_directory $tests_directory/format1

# Returns a file's arguments on a machine, and the output that it must give.
proc get_frozen_case {name machine} {
    set expected [string trimright [read_file $::frozen_directory/$name.expected] \n]
    if {$name ne "checks"} {
        return [list {} $expected]
    }
    set faults [get_emulator_faults [dict get $::machines $machine emulator]]
    set lines [lmap line [split $expected \n] {
        if {[lindex $line 0] in $faults} continue
        set line
    }]
    list [lmap line $lines {lindex $line 0}] [join $lines \n]
}

# Translates each file with the first pexe-translate on PATH, and runs it in an empty directory.
proc test_frozen_files {suite} {
    foreach path [lsort [glob $::frozen_directory/*.pexe]] {
        file copy $path .
        set name [file rootname [file tail $path]]
        foreach machine [dict keys $::machines] {
            lassign [get_frozen_case $name $machine] arguments expected
            foreach level {-O0 -O2} {
                test $suite-$name-$machine$level {gives the output that it always has} -body {
                    run env -C [exec mktemp -d -p $::scratch] \
                        {*}[translate_for $machine $name.pexe $level] {*}$arguments
                } -result [list 0 $expected]
            }
        }
    }
}
