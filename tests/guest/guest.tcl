# Runs programs under real kernels in qemu-system, which shows what qemu-user hides: the page size,
# the address space, misaligned accesses, seccomp and Landlock. bootstrap fetches the kernels.

# For each guest: the entry of `machines` whose executables it runs, and its hardware.
set guests {
    mipsel {
        machine mipsel triple mipsel-linux-gnu memory_mib 64 cpu 24Kf console ttyS0
        emulator {qemu-system-mipsel -M malta -vga none}
    }
    armv7 {
        machine armv7 triple arm-linux-gnueabihf memory_mib 256 cpu cortex-a15 console ttyAMA0
        emulator {qemu-system-arm -M virt,highmem=off}
    }
    aarch64 {
        machine aarch64 triple aarch64-linux-gnu memory_mib 256 cpu cortex-a53 console ttyAMA0
        emulator {qemu-system-aarch64 -M virt}
    }
    aarch64-16k {
        machine aarch64 triple aarch64-linux-gnu memory_mib 256 cpu cortex-a76 console ttyAMA0
        emulator {qemu-system-aarch64 -M virt}
    }
}

proc get_guest_configurations {guest} {
    lmap {configuration description} $::configurations {
        if {[dict get $description machine] ne [dict get $::guests $guest machine]} continue
        set configuration
    }
}

# PEXE_GUESTS holds glob patterns that select among the guests. A guest also needs a configuration.
set guests [dict filter [select_keys $guests PEXE_GUESTS] script {guest -} {
    llength [get_guest_configurations $guest]
}]

# Translates for a guest with any further options, and returns the executable's absolute path.
proc translate_for_guest {guest pexe args} {
    lindex [translate_for [dict get $::guests $guest machine] $pexe {*}$args] end
}

# Built with clang and glibc, so that it does not depend on the tools under test.
proc build_guest_init {triple} {
    set init $::scratch/init.$triple
    if {![file exists $init]} {
        run_checked $::llvm_bin/clang --target=$triple -std=c23 -D_GNU_SOURCE -Os -static -s -fuse-ld=lld \
            -Wl,-z,execstack $::tests_directory/guest/init.c -o $init
    }
    return $init
}

# Writes an initramfs with init, BusyBox, `job_list` as /jobs, and `files` (guest path -> host path).
proc write_initramfs {path guest job_list files} {
    set root $path.root
    file mkdir $root/bin $root/dev $root/proc $root/sys $root/tmp
    write_file $root/jobs $job_list
    write_file $root/etc/hosts "127.0.0.1 localhost\n"
    write_file $root/etc/passwd "root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n"
    run_checked install [build_guest_init [dict get $::guests $guest triple]] $root/init
    run_checked install $::source_directory/sources/guest-$guest/busybox $root/bin
    file link -symbolic $root/bin/sh busybox
    dict for {guest_path host_path} $files {
        file mkdir [file dirname $root$guest_path]
        run_checked cp -RT $host_path $root$guest_path
    }
    run_checked chmod -R a+rX $root
    run_checked chmod 1777 $root/tmp
    run_checked sh -c {cd "$0" && find . | cpio --quiet --create --format=newc --owner=0:0 > "$1"} $root $path
    file delete -force $root
}

# Boots `guest` once and runs `jobs`, a dict from names to commands, in order. Returns a dict from
# the same names to what `run` returns.
#
# Each job runs as uid 1000 in an empty directory, with BusyBox on PATH. An argument that is the
# absolute path of a file in the scratch directory is copied to the same path in the guest, with its
# .pexe-data directory. Options:
#   -root_jobs PATTERNS       names of the jobs to run as root
#   -files DICT               further files or directories: guest path -> host path
#   -kernel_arguments LIST    such as lsm=yama, which disables Landlock
#   -memory_mib N, -cpu NAME, -cpu_count N
proc run_in_guest {guest jobs args} {
    set settings [dict merge {root_jobs {} files {} kernel_arguments {} cpu_count 1} [dict get $::guests $guest]]
    foreach {option value} $args {
        if {![dict exists $settings [string range $option 1 end]]} {
            error "run_in_guest: unknown option $option"
        }
        dict set settings [string range $option 1 end] $value
    }
    dict with settings {}
    set kernel $::source_directory/sources/guest-$guest/kernel
    if {![file exists $kernel]} {
        error "$kernel is missing; run ./bootstrap test-tools"
    }

    set job_list ""
    dict for {name command} $jobs {
        set uid [expr {[matches_any $root_jobs $name] ? 0 : 1000}]
        append job_list [join [list $::timeout_seconds $uid [llength $command] {*}$command] \0] \0
        foreach argument [lsearch -all -inline $command $::scratch/*] {
            foreach path [list $argument $argument.pexe-data] {
                if {[file exists $path]} {
                    dict set files $path $path
                }
            }
        }
    }
    set initramfs $::scratch/initramfs.$guest
    write_initramfs $initramfs $guest [encoding convertto utf-8 "${job_list}0\0"] $files

    # With KASLR the Malta kernel moves by up to 16 MiB, which leaves too little for the initramfs.
    lassign [run_with_timeout [expr {4 * $::timeout_seconds}] {*}$emulator -cpu $cpu -smp $cpu_count \
        -m $memory_mib -nic none -display none -monitor none -serial stdio -no-reboot \
        -kernel $kernel -initrd $initramfs \
        -append "console=$console loglevel=1 panic=-1 nokaslr cryptomgr.notests $kernel_arguments" \
        < /dev/null] status log
    file delete $initramfs

    set results [regexp -all -inline -line {^result (\S+) ([0-9a-f]*)\.\r?$} $log]
    if {[llength $results] != 3 * [dict size $jobs]} {
        error "guest $guest stopped with status $status before the end of job\
            [lindex [dict keys $jobs] [expr {[llength $results] / 3}]]:\n[regsub -all -line {^(result .*|\r)\n} $log {}]"
    }
    set outcomes {}
    foreach name [dict keys $jobs] {- status hex} $results {
        dict set outcomes $name [list $status [regsub {\n$} [encoding convertfrom utf-8 [binary decode hex $hex]] {}]]
    }
    return $outcomes
}
