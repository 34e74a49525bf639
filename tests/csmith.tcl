# Random programs from Csmith, against a native 32-bit build.

# Returns a directory with the seed's program.c, and its output in `checksum`. That file is empty if
# the program needs more than a second of CPU time.
proc generate_program {seed} {
    get_cached_directory csmith/$seed {
        # Csmith would take the addresses of packed members. Linux emulates the misaligned accesses
        # on MIPS, but qemu-user does not.
        run_checked csmith --no-packed-struct --seed $seed --output program.c
        run_checked $::llvm_bin/clang -m32 -msse2 -w -I/usr/include/csmith program.c -o native
        lassign [run sh -c {ulimit -t 1 && exec ./native}] status output
        if {$status ni {0 SIGKILL SIGXCPU} || ($status eq 0 && ![string match "checksum = *" $output])} {
            error "the native build of seed $seed ended with status $status and output '$output'"
        }
        write_file checksum [expr {$status eq 0 ? $output : ""}]
        file delete native
    }
}

# The programs share one pexe, so that libc is translated once. Its argument chooses among them.
proc build_batch {seeds} {
    set names [lmap seed $seeds {string cat program_$seed}]
    write_file batch.c "int atoi(const char *), [join $names "(int, char **), "](int, char **);
        int (*volatile programs\[\])(int, char **) = {[join $names ,]};
        int main(int argc, char **argv) { return programs\[atoi(argv\[1\])\](1, argv); }\n"
    build_pexe batch-[lindex $seeds 0] -O2 batch.c {*}[lmap seed $seeds name $names {
        run_checked pexe-cc -O2 -w -I/usr/include/csmith -Dmain=$name -c [generate_program $seed]/program.c \
            -o batch-$seed.o
        string cat batch-$seed.o
    }]
}

# Tests the first `count` programs that terminate, from `first_seed` on.
proc test_csmith_batch {first_seed count} {
    set checksums {}
    for {set seed $first_seed} {[dict size $checksums] < $count} {incr seed} {
        if {[set checksum [read_file [generate_program $seed]/checksum]] ne ""} {
            dict set checksums $seed $checksum
        }
    }
    set seeds [dict keys $checksums]
    dict for {seed checksum} $checksums {
        test csmith-$seed {every configuration prints the checksum of a native 32-bit build} -body [list apply {
            {seeds seed checksum} {
                lmap configuration [dict keys $::configurations] {
                    set command [memoize translate_for_configuration $configuration [memoize build_batch $seeds]]
                    set outcome [run {*}$command [lsearch $seeds $seed]]
                    if {$outcome eq [list 0 $checksum]} continue
                    list $configuration $outcome
                }
            }
        } $seeds $seed $checksum] -result {}
    }
    file delete {*}[glob -nocomplain batch-*]
}
