# What each program of tests/world/programs.tcl is given to do: arguments and standard input.

# Each workload is divided by this, for the sake of emulators.
set divisor 1

# Keeps the text that a script makes, from a fixed seed.
proc get_generated_input {name script} {
    file join [get_cached_directory input-$::divisor-$name {
        expr {srand(1)}
        write_file $name [apply [list {} $script]]
    }] $name
}

proc random_below {limit} {
    expr {int(rand() * $limit)}
}

proc xml_input {} {
    get_generated_input catalogue.xml {
        for {set i 0} {$i < 100000 / $::divisor} {incr i} {
            append items "<item id='i$i' shelf='s[random_below 900]'><title lang='en'>Volume\
                [random_below 5000] of the collected &amp; revised works</title>\n\
                <price currency='c[random_below 30]'>[random_below 10000]</price>\
                <!-- checked --><note><!\[CDATA\[a < b\]\]></note></item>\n"
        }
        return "<?xml version='1.0'?>\n<catalogue>$items</catalogue>\n"
    }
}

proc json_input {} {
    get_generated_input people.json {
        for {set i 0} {$i < 30000 / $::divisor} {incr i} {
            lappend people [format {{"id": %d, "name": "person %d", "active": true, "tags":
                ["a", "b%d", "c\n"], "address": {"street": "%d High Street", "floor": null}}} \
                $i [random_below 99999] [random_below 50] [random_below 300]]
        }
        return "\[[join $people ,\n]\]"
    }
}

# Random 3-SAT, near the ratio of clauses to variables that is hardest.
proc sat_input {} {
    get_generated_input random.cnf {
        set variables [expr {235 - round(25 * log($::divisor))}]
        set clauses [expr {round($variables * 4.34)}]
        set text "p cnf $variables $clauses\n"
        for {set i 1} {$i <= 3 * $clauses} {incr i} {
            append text [lindex {- ""} [random_below 2]] [expr {[random_below $variables] + 1}] \
                [lindex {" 0\n" " " " "} [expr {$i % 3}]]
        }
        return $text
    }
}

proc sql_input {} {
    get_generated_input mixed.sql {
        string map [list 200000 [expr {200000 / $::divisor}]] [read_file $::workloads/mixed.sql]
    }
}

proc corpus_input {megabytes} {
    get_generated_input $megabytes.tar [format {
        string range [read_file [get_corpus]] 1 [expr {%d * 1000000 / $::divisor}]
    } $megabytes]
}

set work {
    lua {list - [expr {max(3 / $::divisor, 1)}] no-jumps < $::workloads/mixed.lua}
    sqlite {list :memory: < [sql_input]}
    minigzip {list -6 < [corpus_input 20]}
    zstd {list -9 -c < [corpus_input 20]}
    bzip2 {list -c < [corpus_input 8]}
    expat {list < [xml_input]}
    picosat {list < [sat_input]}
    stb-image {list $::divisor}
    cjson {list < [json_input]}
    tinyxml2 {list < [xml_input]}
    kernel {list $::divisor}
}

# All, or those that PROGRAMS names.
proc get_selected_programs {} {
    expr {[info exists ::env(PROGRAMS)] ? $::env(PROGRAMS) : [dict keys $::work]}
}

proc get_workload {program} {
    apply [list {} [dict get $::work $program]]
}
