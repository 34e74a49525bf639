/* Orders simultaneous transfers so that none overwrites another's source, in linear time. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

struct location_state {
    uint32_t reader_count;
    uint32_t writer; /* One more than the index of a transfer that is not done yet. */
};

void add_transfer(struct move_scheduler *scheduler, struct transfer transfer)
{
    if (transfer.destination.kind == LOCATION_REGISTER)
        scheduler->reserved |= get_register_bit((physical_register)transfer.destination.index);
    if (transfer.source.kind == LOCATION_REGISTER)
        scheduler->reserved |= get_register_bit((physical_register)transfer.source.index);
    if (!is_same_location(transfer.destination, transfer.source)
        && transfer.destination.kind != LOCATION_CONSTANT)
        arrput(scheduler->transfers, transfer);
}

/* Constants share the last entry of the registers' range, which nothing writes. */
static struct location_state *get_state(const struct move_scheduler *scheduler,
                                        struct value_location location)
{
    if (location.kind == LOCATION_SLOT)
        return &scheduler->locations[MAX_REGISTERS + 1 + location.index];
    return &scheduler
                ->locations[location.kind == LOCATION_REGISTER ? location.index : MAX_REGISTERS];
}

/* A fixed or scratch register may be one that the prologue must save. */
static void append_move(struct move_scheduler *scheduler, struct value_location destination,
                        struct value_location source, enum ir_type type)
{
    struct machine_function *function = scheduler->allocator->function;
    arrput(function->moves, ((struct machine_move){destination, source, type}));
    if (destination.kind == LOCATION_REGISTER)
        function->used_registers |= get_register_bit((physical_register)destination.index);
    if (source.kind == LOCATION_REGISTER)
        function->used_registers |= get_register_bit((physical_register)source.index);
}

static physical_register find_scratch_register(const struct move_scheduler *scheduler,
                                               enum ir_type type)
{
    const struct allocator *allocator = scheduler->allocator;
    struct position_chunk chunk = {UINT64_C(1) << scheduler->position % CHUNK_BITS,
                                   scheduler->position / CHUNK_BITS};
    register_mask free = find_free_registers(
        allocator, allocator->busy, &(struct position_set){&chunk, 1, 1},
        get_class_registers(allocator, type) & ~scheduler->reserved
            & (~allocator->registers->callee_saved | allocator->function->used_registers));
    return free ? get_lowest_register(free) : NO_REGISTER;
}

static enum ir_type get_widest_type(const struct builtin_target *target, bool is_float)
{
    return !is_float ? get_word_type(target) : has_simd(target) ? IR_I8X16 : IR_F64;
}

static struct value_location get_scratch_slot(const struct move_scheduler *scheduler,
                                              uint32_t *object)
{
    struct ir_function *function = scheduler->allocator->ir;
    if (!*object)
        *object = add_spill_object(function, get_widest_type(function->target, true));
    return (struct value_location){LOCATION_SLOT, *object};
}

static void perform_transfer(struct move_scheduler *scheduler, struct transfer transfer)
{
    const struct allocator *allocator = scheduler->allocator;
    if (transfer.destination.kind == LOCATION_REGISTER) {
        append_move(scheduler, transfer.destination, transfer.source, transfer.source_type);
        return;
    }
    if (transfer.source.kind == LOCATION_REGISTER) {
        append_move(scheduler, transfer.destination, transfer.source, transfer.destination_type);
        return;
    }
    /* With no register free, one is saved and restored around the move. */
    physical_register reg = find_scratch_register(scheduler, transfer.source_type);
    bool is_borrowed = reg == NO_REGISTER;
    if (is_borrowed)
        reg = get_lowest_register(get_class_registers(allocator, transfer.source_type)
                                  & ~allocator->registers->callee_saved);
    struct value_location scratch = make_register_location(reg), saved = {};
    enum ir_type saved_type =
        get_widest_type(allocator->ir->target, !is_integer_type(transfer.source_type));
    if (is_borrowed) {
        saved = get_scratch_slot(scheduler, &scheduler->borrow_slot);
        append_move(scheduler, saved, scratch, saved_type);
    }
    append_move(scheduler, scratch, transfer.source, transfer.source_type);
    append_move(scheduler, transfer.destination, scratch, transfer.destination_type);
    if (is_borrowed)
        append_move(scheduler, scratch, saved, saved_type);
}

/* Returns the state of the transfer's source. */
static struct location_state *retire_transfer(const struct move_scheduler *scheduler,
                                              const struct transfer *transfer)
{
    get_state(scheduler, transfer->destination)->writer = 0;
    struct location_state *source = get_state(scheduler, transfer->source);
    source->reader_count--;
    return source;
}

static void perform_cycle(struct move_scheduler *scheduler, struct transfer first)
{
    physical_register reg = find_scratch_register(scheduler, first.source_type);
    struct value_location saved = reg == NO_REGISTER
        ? get_scratch_slot(scheduler, &scheduler->cycle_slot)
        : make_register_location(reg);
    register_mask reserved = scheduler->reserved;
    scheduler->reserved |= reg == NO_REGISTER ? 0 : get_register_bit(reg);
    perform_transfer(
        scheduler, (struct transfer){saved, first.source, first.source_type, first.source_type, 0});
    for (uint32_t next = retire_transfer(scheduler, &first)->writer; next;) {
        perform_transfer(scheduler, scheduler->transfers[next - 1]);
        next = retire_transfer(scheduler, &scheduler->transfers[next - 1])->writer;
    }
    first.source = saved;
    perform_transfer(scheduler, first);
    scheduler->reserved = reserved;
}

static void schedule_several(struct move_scheduler *scheduler)
{
    const struct transfer *transfers = scheduler->transfers;
    uint32_t count = (uint32_t)arrlenu(transfers);
    while (arrlenu(scheduler->locations)
           <= MAX_REGISTERS + arrlenu(scheduler->allocator->ir->frame_objects))
        arrput(scheduler->locations, (struct location_state){});
    for (uint32_t i = 0; i < count; i++) {
        get_state(scheduler, transfers[i].source)->reader_count++;
        get_state(scheduler, transfers[i].destination)->writer = i + 1;
    }
    for (uint32_t i = count; i-- > 0;)
        if (!get_state(scheduler, transfers[i].destination)->reader_count)
            arrput(scheduler->ready, i);
    while (arrlenu(scheduler->ready)) {
        const struct transfer *transfer = &transfers[arrpop(scheduler->ready)];
        perform_transfer(scheduler, *transfer);
        const struct location_state *source = retire_transfer(scheduler, transfer);
        if (!source->reader_count && source->writer)
            arrput(scheduler->ready, source->writer - 1);
    }
    for (uint32_t i = 0; i < count; i++)
        if (get_state(scheduler, transfers[i].destination)->writer)
            perform_cycle(scheduler, transfers[i]);
}

void schedule_transfers(struct move_scheduler *scheduler, uint32_t position)
{
    scheduler->position = position;
    if (arrlenu(scheduler->transfers) == 1)
        perform_transfer(scheduler, *scheduler->transfers);
    else if (arrlenu(scheduler->transfers))
        schedule_several(scheduler);
    CLEAR_ARRAY(scheduler->transfers);
    scheduler->reserved = 0;
}
