# Functions whose translation could take more than linear time. Each procedure returns the body of
# `compute(i32 %seed) -> i32`, with about `size` instructions. Source oracles.tcl first.

# Values %v1 to %v`count`, which the translator cannot rematerialize.
proc define_values {count} {
    return "%v0 = add.i32 %seed, 1\n[repeat $count {%v@ = mul.i32 %v^, 1000003}]\n"
}

proc return_hash {count {name v}} {
    string cat "%hash0 = add.i32 %seed, 2\n" \
        [repeat $count "%rotated@ = funnel_left.i32 %hash^, %hash^, 5; %hash@ = add.i32 %rotated@, %$name@"] \
        "\nreturn %hash$count\n"
}

proc generate_one_block {size} {
    set count [expr {$size / 3}]
    return [define_values $count][return_hash $count]
}

proc generate_many_blocks {size} {
    set count [expr {$size / 9}]
    string cat [define_values $count] "jump -> join0\njoin0:\n" [repeat $count {
        %bit@ = and.i32 %v@, 64; %is_set@ = compare.i32 ne %bit@, 0
        branch %is_set@ -> then@, join@
    then@:
        store.i32 volatile sink, %v^; jump -> join@
    join@:}] \n [return_hash $count]
}

proc generate_switch_loop {size} {
    set count [expr {$size / 8}]
    string cat "jump -> loop
    loop:
        %index = phi.i32 0, %next; %left = phi.i32 %seed, %new_left; %right = phi.i32 1, %new_right
        %scaled = mul.i32 %index, 37; %selector = urem.i32 %scaled, $count
        switch.i32 %selector, [repeat $count @ ,] -> latch, [repeat $count case@ ,]\n" [repeat $count {
    case@:
        %product@ = mul.i32 %left, 3; %sum@ = add.i32 %product@, @; %mixed@ = xor.i32 %sum@, %right
        jump -> latch}] "
    latch:
        %new_left = phi.i32 %right, [repeat $count %mixed@ ,]
        %new_right = phi.i32 %left, [repeat $count %left ,]
        %next = add.i32 %index, 1; %continues = compare.i32 ult %next, 200
        branch %continues -> loop, done
    done:
        return %new_left\n"
}

# All loops share one budget of iterations, in `sink`.
proc generate_loop_nest {size} {
    set depth [expr {$size / 10}]
    set latches [split [repeat $depth {latch@:; %count@ = load.i32 volatile sink; %next@ = add.i32 %count@, 1;\
        store.i32 volatile sink, %next@; %out^ = add.i32 %out@, %in@; %bits@ = and.i32 %next@, 0xffffffc1;\
        %repeats@ = compare.i32 eq %bits@, 1; branch %repeats@ -> header@, latch^}] \n]
    string cat "%in0 = add.i32 %seed, 1; jump -> header1\n" \
        [repeat [expr {$depth - 1}] {header@:; %in@ = phi.i32 %in^, %out^; jump -> enter@; enter@:; jump -> header~}] \
        "\nheader$depth:; %in$depth = phi.i32 %in[expr {$depth - 1}], %out[expr {$depth - 1}]
        %out$depth = mul.i32 %in$depth, 3; jump -> latch$depth\n" [join [lreverse $latches] \n] \
        "\nlatch0:; return %out0\n"
}

# The phis form one cycle.
proc generate_phi_cycle {size} {
    set count [expr {$size / 4}]
    string cat [define_values $count] "jump -> loop
    loop:
        %index = phi.i32 0, %next; %p0 = phi.i32 %v0, %p$count
        [repeat $count {%p@ = phi.i32 %v@, %p^}]
        %next = add.i32 %index, 1; %continues = compare.i32 ult %next, 5
        branch %continues -> loop, done
    done:\n" [return_hash $count p]
}

# Each slot's lifetime overlaps the next one's, and spans blocks.
proc generate_slots {size} {
    set count [expr {$size / 10}]
    string cat "%slot0 = slot align=4 size=8\n" [repeat $count {%slot@ = slot align=4 size=8}] "
        slot_begin %slot0; store.i32 volatile %slot0, %seed\n" [repeat $count {
        slot_begin %slot@; %old@ = load.i32 volatile %slot^; store.i32 volatile %slot@, %old@
        %bit@ = and.i32 %old@, 4; %is_set@ = compare.i32 ne %bit@, 0
        branch %is_set@ -> then@, join@
    then@:
        call increment %slot^; call increment %slot@; jump -> join@
    join@:
        slot_end %slot^}] "\n%result = load.i32 %slot$count; return %result\n"
}

# Every slot is live at once.
proc generate_nested_slots {size} {
    set count [expr {$size / 7}]
    string cat [repeat $count {%slot@ = slot align=4 size=8}] \n \
        [repeat $count {slot_begin %slot@; store.i32 volatile %slot@, @}] \n \
        [repeat $count {%v@ = load.i32 volatile %slot@; slot_end %slot@}] \n [return_hash $count]
}

# Each loop has a call and a constant of its own, and uses a value that is live across all of them.
proc generate_many_loops {size} {
    set count [expr {$size / 11}]
    string cat [define_values $count] [repeat $count {
        jump -> loop@
    loop@:
        %index@ = phi.i32 0, %next@; %mixed@ = call combine %v@, %index@
        store.f64 volatile wide_sink, @.5; store.i32 volatile sink, %mixed@
        %next@ = add.i32 %index@, 1; %continues@ = compare.i32 ult %next@, 2
        branch %continues@ -> loop@, done@
    done@:}] \n [return_hash $count]
}

# Every block is an entry of the same loop, and branches to both of its neighbors.
proc generate_irreducible_loop {size} {
    set count [expr {$size / 8}]
    string cat [define_values $count] "%entry = and.i32 %seed, 15
        switch.i32 %entry, [repeat $count @ ,] -> block0, [repeat $count block@ ,]
    block0:
        jump -> block1" [repeat $count {
    block@:
        %old@ = load.i32 volatile sink; %new@ = add.i32 %old@, %v@; store.i32 volatile sink, %new@
        %goes_back@ = compare.i32 ult %new@, 0x20000000; branch %goes_back@ -> block^, block~}] \
        "\nblock[expr {$count + 1}]:\n" [return_hash $count]
}

proc generate_calls {size} {
    set count [expr {$size / 3}]
    string cat "%v0 = add.i32 %seed, 1\n" [repeat $count {%v@ = call combine %v^, %seed}] \n [return_hash $count]
}

# Every call may unwind to the same block, which has a phi.
proc generate_shared_landing {size} {
    set count [expr {$size / 3}]
    string cat "%v0 = add.i32 %seed, 1\n" \
        [repeat $count {%v@ = call combine %v^, %seed; on_unwind -> next@, landing; next@:}] \
        "\nreturn %v$count\nlanding:; %last = phi.i32 [repeat $count %v^ ,]; return %last\n"
}

# On x86-64 each branch spans 124 bytes, including the next branch, and so grows when that one does.
proc generate_branch_chain {size} {
    set count [expr {$size / 15}]
    set store {store.i32 volatile sink, %seed}
    string cat "%bit = and.i32 %seed, 2; jump -> block1\n" [repeat $count "block@:; %value@ = load.i32 volatile sink
        %skips@ = compare.i32 eq %value@, %bit; branch %skips@ -> end~, body@
    body@:; [repeat 9 $store]; jump -> end@
    end@:; $store; jump -> block~"] \
        "\nblock[expr {$count + 1}]:; [repeat 40 $store]; jump -> end[expr {$count + 1}]\nend[expr {$count + 1}]:; return %seed\n"
}

set large_function_shapes {
    one_block many_blocks switch_loop loop_nest phi_cycle slots nested_slots many_loops
    irreducible_loop calls shared_landing branch_chain
}

proc generate_large_module {shape size} {
    return "
    function entry(ptr %start) -> void
        %result = call compute 12345; store.i32 sink, %result
        %size = syscall write 0, 1, sink, 4; %status = syscall exit_group 0
        unreachable
    function increment(ptr %pointer) -> void
        %old = load.i32 %pointer; %new = add.i32 %old, 8; store.i32 %pointer, %new
        return
    function combine(i32 %left, i32 %right) -> i32
        %product = mul.i32 %left, 31; %sum = add.i32 %product, %right; return %sum
    function compute(i32 %seed) -> i32
        [generate_$shape $size]
    variable sink align=4 size=4
    variable wide_sink size=8\n"
}
