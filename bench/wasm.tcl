# The peer: the same programs as WebAssembly, with LTO and SIMD, under Wasmer.

run_checked $source_directory/bootstrap install binaryen wasi-libc libclang-rt-22-dev-wasm32

set wasmer $source_directory/sources/wasmer/bin/wasmer
if {![file exists $wasmer]} {
    if {[auto_execok micromamba] eq ""} {
        error "Wasmer 7 is missing: unpack it in $source_directory/sources/wasmer, or put micromamba on PATH"
    }
    run_checked micromamba create --yes --prefix $source_directory/sources/wasmer --channel conda-forge wasmer=7
}
set env(WASMER_DIR) $scratch/wasmer

# What WASI lacks becomes a function that traps; the workloads reach none of them.
set wasm_flags [list --target=wasm32-wasi -O2 -flto -msimd128 --no-wasm-opt -Wl,--strip-all \
    -Wl,-z,stack-size=8388608,--unresolved-symbols=ignore-all -I$source_directory/bench/wasi \
    -Wno-implicit-function-declaration -Wno-int-conversion -ULUA_USE_POSIX -include missing.h \
    {*}[concat {*}[lmap part {SIGNAL PROCESS_CLOCKS MMAN GETPID} {
        list -D_WASI_EMULATED_$part -lwasi-emulated-[string map {_ -} [string tolower $part]]
    }]]]

proc build_wasm {program} {
    file join [get_cached_directory wasm-opt-$program {
        run_checked wasm-opt -O2 --all-features [build_native $program wasm $::wasm_flags] -o $program.wasm
    }] $program.wasm
}

# The command that compiles a module with `llvm` or `cranelift`.
proc wasmer_compile {engine module output} {
    list $::wasmer compile --quiet --$engine $module -o $output
}

# The command that runs the program, compiled beforehand.
proc wasmer_run {engine program} {
    set compiled [get_cached_directory wasmer-$engine-$program {
        run_checked {*}[wasmer_compile $engine [build_wasm $program] $program.wasmu]
    }]/$program.wasmu
    list $::wasmer run --env HOME=/ --$engine $compiled --
}
