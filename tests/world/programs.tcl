# Real programs from Debian's source packages, unpatched, and work for them to do.
source [file join [file dirname [file normalize [info script]]] common.tcl]

set workloads [file join $source_directory bench workloads]

# For each program, a script that gives the compiler's arguments. Both sides get the same ones, so
# they build the same portable source.
set programs {
    lua {
        set lua [get_source lua5.4]
        list -DLUA_USE_POSIX {*}[lsearch -all -inline -not [lsort [glob $lua/src/*.c]] */luac.c] \
            -I[get_cached_directory lua-headers {
                # Debian's packaging generates this header.
                write_file lua5.4-deb-multiarch.h {#define DEB_HOST_MULTIARCH "none"}
            }] -lm
    }
    sqlite {
        set amalgamation [get_cached_directory sqlite-amalgamation {
            run_checked sh [copy_source sqlite3 source]/configure --disable-tcl
            run_checked make sqlite3.c shell.c
        }]
        list -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_ENABLE_MATH_FUNCTIONS \
            $amalgamation/shell.c $amalgamation/sqlite3.c -lm
    }
    minigzip {
        set zlib [get_source zlib]
        list -DHAVE_UNISTD_H -I$zlib $zlib/test/minigzip.c {*}[lsort [glob $zlib/*.c]]
    }
    zstd {
        set zstd [get_source libzstd]
        list -DZSTD_DISABLE_ASM -DZSTD_NOBENCH -DZSTD_NODICT -DZSTD_NOTRACE -DXXH_NAMESPACE=ZSTD_ \
            {*}[lsort [glob $zstd/lib/{common,compress,decompress}/*.c]] \
            {*}[glob $zstd/programs/{zstdcli,fileio,fileio_asyncio,util,timefn}.c]
    }
    bzip2 {
        lmap name {blocksort bzip2 bzlib compress crctable decompress huffman randtable} {
            string cat [get_source bzip2]/$name.c
        }
    }
    expat {
        set expat [get_source expat]/expat
        list -DXML_POOR_ENTROPY -DBYTEORDER=1234 -DXML_DTD -DXML_NS -I$expat/lib \
            -I[get_cached_directory expat-headers {write_file expat_config.h ""}] \
            $expat/examples/outline.c {*}[lsort [glob $expat/lib/{xmlparse,xmlrole,xmltok}.c]]
    }
    picosat {
        set picosat [get_source picosat]
        list -DNDEBUG -DNGETRUSAGE -DNALLSIGNALS {*}[lsort [glob $picosat/{app,main,picosat,version}.c]] \
            -I[get_cached_directory picosat-headers {
                write_file config.h [join [lmap name {CC CFLAGS VERSION} {
                    string cat "#define PICOSAT_$name \"\""
                }] \n]
            }]
    }
    stb-image {
        list $::workloads/images.c -lm -I[get_cached_directory stb-headers {file copy /usr/include/stb .}]
    }
    cjson {
        list -I[get_source cjson] $::workloads/json.c [get_source cjson]/cJSON.c -lm
    }
    tinyxml2 {
        list -fno-exceptions -I[get_source tinyxml2] $::workloads/document.cpp \
            [get_source tinyxml2]/tinyxml2.cpp
    }
    kernel {
        list $::workloads/kernel.c
    }
}

proc get_compiler_arguments {program} {
    apply [list {} [dict get $::programs $program]]
}

# Builds with clang, and libc++ if need be. `kind` names the set of flags.
proc build_native {program {kind native} {flags -O2}} {
    file join [get_cached_directory $kind-$program {
        set arguments [get_compiler_arguments $program]
        if {[select_compiler $arguments] eq "pexe-c++"} {
            set target_directory [expr {"--target=wasm32-wasi" in $flags ? "wasm32-wasi" : ""}]
            set arguments [list --driver-mode=g++ {*}[get_libcxx_flags $target_directory] {*}$arguments]
        }
        run_checked $::native_cc -w {*}$arguments {*}$flags -o $program
    }] $program
}

proc build_program_pexe {program} {
    build_pexe [file normalize $program] -O2 -w {*}[get_compiler_arguments $program]
}

# About 25 MB of real text and code: the sources of musl and libc++, as one tar file.
proc get_corpus {} {
    file join [get_cached_directory corpus {
        run_checked tar --sort=name --mtime=@0 -cf corpus.tar -C $::source_directory/sources \
            musl/src musl/include llvm/libcxx/include llvm/compiler-rt/lib/builtins
    }] corpus.tar
}
