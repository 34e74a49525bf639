# Runs the suites of one directory, each in its own process and as many at once as there are cores.
# Usage: all.tcl DIRECTORY [PATTERN...]
# With CI=true, a skipped test is a failure unless PEXE_EXPECTED_SKIPS lists its constraint.

set patterns [lassign $argv directory]
if {![llength $patterns]} {
    set patterns *
}
set pending [lsort -unique [concat {*}[lmap pattern $patterns {glob -directory $directory $pattern.test}]]]
set running_count 0
array set totals {passed 0 failed 0 skipped 0 excluded 0}
array set settings [dict merge {CI false PEXE_EXPECTED_SKIPS {}} [array get env]]

proc start_suite {suite} {
    set channel [open |[list [info nameofexecutable] $suite < /dev/null 2>@1]]
    chan configure $channel -blocking 0
    set ::output($channel) ""
    chan event $channel readable [list collect_output $channel $suite [clock seconds]]
    incr ::running_count
}

proc collect_output {channel suite start_seconds} {
    append ::output($channel) [read $channel]
    if {[eof $channel]} {
        chan configure $channel -blocking 1
        set has_crashed [catch {close $channel}]
        report_suite $suite $::output($channel) $has_crashed [expr {[clock seconds] - $start_seconds}]
        incr ::running_count -1
    }
}

proc report_suite {suite output has_crashed seconds} {
    set summary {(?n)^\S+:\tTotal\t\d+\tPassed\t(\d+)\tSkipped\t(\d+)\tFailed\t(\d+)$}
    if {![regexp $summary $output -> passed skipped failed] || $has_crashed} {
        lassign {0 0 1} passed skipped failed
        append output "\n$suite stopped before its end"
    }
    foreach {- name constraint} [regexp -all -inline -line {^\++ (\S+) SKIPPED: (.*)$} $output] {
        if {$::settings(CI) eq "true" && $constraint ni $::settings(PEXE_EXPECTED_SKIPS)} {
            append output "\n$name was skipped, and PEXE_EXPECTED_SKIPS does not list $constraint"
            incr skipped -1
            incr failed
        }
    }
    set excluded [regsub -all -line {^\++ \S+ EXCLUDED: .*\n} $output {} output]
    foreach kind [array names ::totals] {
        incr ::totals($kind) [set $kind]
    }
    if {[set messages [string trim [regsub $summary $output {}]]] ne ""} {
        puts $messages
    }
    puts [format "%-28s %4d passed %4d failed %3d skipped %3d excluded %5d s" [file tail $suite] \
        $passed $failed $skipped $excluded $seconds]
}

set core_count [exec nproc]
while {[llength $pending] || $running_count} {
    while {[llength $pending] && $running_count < $core_count} {
        set pending [lassign $pending suite]
        start_suite $suite
    }
    vwait running_count
}

puts [join [lmap kind {passed failed skipped excluded} {string cat "$totals($kind) $kind"}] ", "]
exit [expr {$totals(failed) > 0 || $totals(passed) == 0}]
