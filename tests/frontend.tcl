# What the suites of the compiler driver share.
source [file join [file dirname [info script]] common.tcl]

# Makes a new working directory that holds the files: a dict from names to their text.
proc create_working_directory {files} {
    set directory [exec mktemp -d -p $::scratch]
    cd $directory
    dict for {name text} $files {
        write_file $name [encoding convertto utf-8 $text]
    }
    return $directory
}

# A test in a directory of its own. The result is a glob pattern.
proc test_scenario {name description files body result} {
    uplevel 1 [list test $name $description -setup [list create_working_directory $files] -body $body \
        -match glob -result $result]
}

proc make_printing_program {expression {declarations {}}} {
    return "#include <stdio.h>\n$declarations\nint main(void) { printf(\"%d\", $expression); }\n"
}

set empty_program "int main(void) { return 0; }\n"
