# What the suites of the passes share: ordinary IR for the build machine, and running it natively.

set clang [file join $llvm_bin clang]
set native_layouts {
    64 {x86_64-pc-linux-gnu
        e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128}
    32 {i686-pc-linux-gnu
        e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128}
}
set portable_layout e-m:e-p:32:32-i64:64-n32-S128

proc write_module {path bits text} {
    lassign [dict get $::native_layouts $bits] triple layout
    write_file $path "target datalayout = \"$layout\"\ntarget triple = \"$triple\"\n$text"
}

proc compile_module {path bits args} {
    run_checked $::clang --target=[lindex [dict get $::native_layouts $bits] 0] -msse2 -w -S -emit-llvm \
        {*}$args -o $path
    return $path
}

proc run_module {path bits} {
    run_checked $::clang -m$bits -msse2 -w -no-pie $path -lm -latomic -o native
    run ./native
}

proc transform {path passes args} {
    run_checked pexe-opt --passes=$passes {*}$args -S $path -o transformed.ll
    return transformed.ll
}

# The lines that match, but for the layout, declarations and metadata.
proc find_lines {pattern path} {
    set lines [lsearch -all -inline -not -regexp [split [read_file $path] \n] \
                   {^(target |declare |!|;|attributes |%.* = type )}]
    lsearch -all -inline -regexp $lines $pattern
}

proc find_first_difference {expected actual} {
    foreach expected_line [split $expected \n] actual_line [split $actual \n] {
        if {$expected_line ne $actual_line} {
            return "expected '$expected_line', got '$actual_line'"
        }
    }
}

# Returns the program's outcome, if the passes remove the construct and leave the outcome alone.
proc check_rewrite {path bits passes construct} {
    if {[find_lines $construct $path] eq ""} {
        error "the input has no $construct"
    }
    set before [run_module $path $bits]
    set output [transform $path $passes]
    if {[set left [find_lines $construct $output]] ne ""} {
        error "still there: [lindex $left 0]"
    }
    if {[set after [run_module $output $bits]] ne $before} {
        error [find_first_difference $before $after]
    }
    return $before
}

set odd_integer {\mi(?!(?:1|8|16|32|64)\M)\d+\M(?! x |\])}
