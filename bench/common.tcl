# Timing for benchmarks. Machines are noisy, so contenders take turns within one run, each keeps
# its best time, and only ratios are reported, beside a second copy of the baseline as a control.
source [file join [file dirname [file dirname [file normalize [info script]]]] tests world programs.tcl]
source [file join $source_directory bench inputs.tcl]

set rounds [expr {[info exists env(ROUNDS)] ? $env(ROUNDS) : 7}]

# Returns the seconds that a command takes, as a dict of `wall` and `cpu`, and its output's digest.
proc time_command {command} {
    # A SAT solver answers with 10 or 20.
    set timer {TIMEFORMAT='%R %U %S'; time "$@" > "$0" 2>&1; [[ $? == @(0|10|20) ]]}
    lassign [run_checked bash -c $timer $::scratch/output {*}$command] wall user system
    dict create wall $wall cpu [expr {$user + $system}] digest [get_digest $::scratch/output]
}

# `contenders` maps names to commands, which may hold exec's input redirections. Returns each
# name's best time on the given clock. Unless told otherwise, their outputs must agree.
proc measure_best_times {contenders {clock cpu} {outputs same}} {
    set best {}
    for {set round 0} {$round < $::rounds} {incr round} {
        dict for {name command} $contenders {
            set timing [time_command $command]
            lappend digests [dict get $timing digest]
            if {$outputs eq "same" && [lindex $digests 0] ne [lindex $digests end]} {
                error "$name gave other output: $command"
            }
            if {![dict exists $best $name] || [dict get $timing $clock] < [dict get $best $name]} {
                dict set best $name [dict get $timing $clock]
            }
        }
    }
    return $best
}

proc ratio {best name baseline} {
    expr {[dict get $best $name] / [dict get $best $baseline]}
}

# Races `contenders` against the first of them and a control. Returns a row for print_table.
proc measure_ratios {contenders {clock cpu} {outputs same}} {
    lassign $contenders baseline command
    set best [measure_best_times [dict merge $contenders [list control $command]] $clock $outputs]
    dict map {name seconds} [dict remove $best $baseline] {ratio $best $name $baseline}
}

# `rows` maps names to dicts of ratios. Prints Markdown, with the geometric means last.
proc print_table {title rows} {
    set columns [dict keys [lindex $rows 1]]
    if {[dict size $rows] > 1} {
        foreach column $columns {
            set logs [lmap row [dict values $rows] {expr {log([dict get $row $column])}}]
            dict set means $column [expr {exp([tcl::mathop::+ {*}$logs] / [llength $logs])}]
        }
        dict set rows "geometric mean" $means
    }
    puts "\n| $title | [join $columns { | }] |\n|[string repeat ---| [expr {[llength $columns] + 1}]]"
    dict for {name row} $rows {
        puts "| $name | [join [lmap column $columns {format %.2f [dict get $row $column]}] { | }] |"
    }
}

# The last line of a benchmark.
proc finish_benchmark {} {
    tcltest::cleanupTestsHook
}
