# What the C++ suites and benchmarks share.
source [file join [file dirname [file normalize [info script]]] common.tcl]

set compilers [dict create pexe pexe-c++ native [list $llvm_bin/clang++ {*}[get_libcxx_flags]]]

# Compiles each source once for each side and set of flags.
proc compile_objects {side flags sources} {
    lmap source $sources {
        set key [list $side $flags $source]
        if {![info exists ::objects($key)]} {
            set object [file join $::scratch [array size ::objects]-[file tail $source].o]
            run_checked {*}[dict get $::compilers $side] -w {*}$flags -c $source -o $object
            set ::objects($key) $object
        }
        set ::objects($key)
    }
}

# Returns the linked file.
proc link_cxx {side name objects} {
    set linked [file join $::scratch $side $name]
    file mkdir [file dirname $linked]
    run_checked {*}[dict get $::compilers $side] {*}$objects -pthread -o $linked
    return $linked
}

# Ninja's sources, less those for Windows, those with a main function, and tests.
proc ninja_library {} {
    set others {win32|test|bench|\.in\.cc|/(browse|ninja)\.cc}
    set directory [get_source ninja-build]/src
    lmap name [lsort [glob -tails -directory $directory *.cc]] {
        if {[regexp $others /$name]} continue
        file join $directory $name
    }
}
