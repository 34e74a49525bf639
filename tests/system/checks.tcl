# What the suites that run the checks in this directory share.

set check_sources [lsort [glob $tests_directory/system/*.c]]
set check_options {-O2 -Wall -Werror -D_GNU_SOURCE -ffp-contract=off -pthread -lm}

# The checks that each emulator fails whatever runs them: world/emulators.test shows that native
# programs fail them too.
set emulator_faults {
    qemu-aarch64 {multicast_group robust_mutexes}
    qemu-arm {address_space_is_reused mapping_over_a_segment memory_size multicast_group robust_mutexes}
    qemu-mipsel {address_space_is_reused mapping_over_a_segment memory_size multicast_group robust_mutexes}
}

proc get_emulator_faults {emulator} {
    set name [lindex $emulator 0]
    expr {[dict exists $::emulator_faults $name] ? [dict get $::emulator_faults $name] : {}}
}

# Runs a check in an empty directory, and returns what `run` does.
proc run_check {command check} {
    set directory [exec mktemp -d -p $::scratch]
    run env -C $directory {*}$command $check
}
