# Builds a program in C and one in C++ with an installation alone, and runs them on every target.
# Usage: env PEXE_BIN=DIRECTORY tclsh installation.tcl
source [file join [file dirname [info script]] common.tcl]

set env(PATH) $env(PEXE_BIN):/usr/bin:/bin

foreach {name source} {
    a.c {
        #include <stdio.h>
        int main(void) { puts("a.c"); }
    }
    a.cc {
        #include <iostream>
        int main() { try { throw 1; } catch (int) { std::cout << "a.cc"; } }
    }
} {
    test installation-$name {the linked file and the pexe run} -body {
        set pexe [build_pexe program -O2 [write_file $name $source]]
        lsort -unique [list [run ./program] [run pexe-run $pexe] {*}[lmap target $targets {
            run {*}[translate_for $target $pexe -O0]
        }]]
    } -result [list [list 0 $name]]
}

set failures $::tcltest::numTests(Failed)
cleanupTests
exit $failures
