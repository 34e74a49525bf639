# Drives the programs of tests/backend/. Source common.tcl first.
set env(PATH) $build_directory/tests/backend:$env(PATH)

proc assemble {name source} {
    run_checked assemble-module [write_file $name.txt $source] $name.pexe
    return $name.pexe
}

# Repeats the template with @ from 1 to `count`, ^ one less, and ~ one more.
proc repeat {count template {separator \n}} {
    for {set index 1} {$index <= $count} {incr index} {
        lappend copies [string map [list @ $index ^ [expr {$index - 1}] ~ [expr {$index + 1}]] $template]
    }
    join $copies $separator
}

# Returns what `pexe-inspect -d` prints after the description.
proc disassemble {pexe} {
    set listing [run_checked pexe-inspect -d $pexe]
    string range $listing [string first \n\n $listing] end
}

# Returns a configuration as random-modules takes it. Any further arguments are options of
# pexe-translate, which replace those that select the back end.
proc format_configuration {configuration args} {
    dict with ::configurations $configuration {}
    set options [expr {[llength $args] ? $args : [dict get $::backends $backend options]}]
    join [list {*}[dict get $::machines $machine options] {*}$options : {*}[dict get $::machines $machine emulator]]
}

# Ways to stress the built-in back end: with few registers, and with every call crossing to LLVM's code.
set spilling_options {--backend builtin --register-limit 6 --check-allocation}
set mixing_options {{--builtin-functions even} {--builtin-functions odd}}

# Returns the failures. The arguments are the options of random-modules.
proc compare_random_modules {formatted_configurations args} {
    lassign [run random-modules {*}$args -- {*}$formatted_configurations] status output
    set passed_count [regexp -all -line {^ok .*: [1-9]\d* programs$} $output]
    expr {$status == 0 && $passed_count == [llength $formatted_configurations] ? "" : "$status $output"}
}

# Mutates the random programs from `seed` on so that they stay defined, and returns the pexe.
proc make_defined_mutant {seed} {
    run_checked random-modules --seed $seed --count 4 -o original.pexe
    if {[run_checked $::build_directory/tests/tools/mutate-code --defined original.pexe $seed 300 mutant-$seed.pexe] < 10} {
        error "fewer than 10 mutations of seed $seed are defined"
    }
    return mutant-$seed.pexe
}

# Returns the exit status and the digest of the output, which is binary.
proc digest_run {args} {
    list [lindex [run sh -c {exec "$@" > output} sh {*}$args] 0] [run_checked cksum output]
}

# Returns the configurations in which the program behaves otherwise than in the interpreter.
proc compare_with_interpreter {pexe configurations} {
    set expected [digest_run interpret-module $pexe]
    lmap configuration $configurations {
        if {[digest_run {*}[translate_for_configuration $configuration $pexe]] eq $expected} continue
        set configuration
    }
}
