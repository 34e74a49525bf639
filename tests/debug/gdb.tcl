# Driving gdb, for the suites on debugging.
set debug_programs [file join $tests_directory debug]

# Compiles with -g; the arguments are the compiler's. Makes NAME.pexe and NAME.debug.
proc build_with_debug_file {name args} {
    run_checked [select_compiler $args] -g -Wl,--translate-on-run {*}$args -o $name
    run_checked pexe-finalize $name -o $name.pexe --debug-file $name.debug
}

# Returns the command that runs a debug translation.
proc debug_translation {machine name args} {
    translate_for $machine $name.pexe --debug-file $name.debug {*}$args
}

# FILE:LINE of the line that ends with this comment.
proc find_line {file comment} {
    set index [lsearch -glob [split [read_file $::debug_programs/$file] \n] "*/\\* $comment \\*/"]
    if {$index < 0} {error "$file has no comment '$comment'"}
    return $file:[expr {$index + 1}]
}

# Runs gdb's commands, one a line, on a program stopped at its first instruction. An emulated one
# waits on a socket in the scratch directory. Returns gdb's output, without the sources' directory.
proc gdb {command script args} {
    set commands [concat {*}[lmap line [split [string trim $script] \n] {
        list -ex [string trim $line]
    }]]
    set options {-q -nx -batch -iex {set debuginfod enabled off}}
    set executable [lindex $command end]
    if {[llength $command] == 1} {
        set output [run gdb {*}$options -ex starti {*}$commands --args $executable {*}$args]
    } else {
        file delete stub
        set emulator [exec {*}[lrange $command 0 end-1] -g ./stub $executable {*}$args >& /dev/null &]
        try {
            for {set waited 0} {![file exists stub] && $waited < 3000} {incr waited} {after 10}
            set output [run gdb-multiarch {*}$options -ex {target remote ./stub} {*}$commands \
                -ex kill $executable]
        } finally {
            run kill -KILL $emulator
        }
    }
    string map [list $::debug_programs/ {}] [lindex $output 1]
}

# What each `print` gave, with every address as ADDRESS.
proc printed {output} {
    lmap {- value} [regexp -all -inline -line {^\$\d+ = (.*)$} $output] {
        regsub -all {0x[0-9a-f]{5,8}\M} $value ADDRESS
    }
}

# The function and place of each frame that has source.
proc frames {output} {
    lmap {- function place} [regexp -all -inline -line \
        {^#\d+ +(?:0x\w+ in )?(\S+) \(.*\) at (\S+)$} $output] {list $function $place}
}
