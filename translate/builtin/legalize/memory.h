/* Loads, stores, block copies and dynamic stack allocation. */
#pragma once

#include "translate/builtin/ir/build.h"

struct memory_access {
    node_id address;
    int32_t offset;
    uint32_t alignment; /* Of the address plus the offset. */
    bool is_volatile;
};

/* The access `distance` bytes further on. */
struct memory_access advance_access(struct memory_access access, uint32_t distance);

/* `size` is that of the type, or for an integer less. */
node_id build_load(struct ir_function *function, enum ir_type type, unsigned size,
                   struct memory_access access);
void build_store(struct ir_function *function, node_id value, unsigned size,
                 struct memory_access access);

/* `size` is an i32. */
void build_block_copy(struct ir_function *function, struct memory_access destination,
                      struct memory_access source, node_id size, bool may_overlap);
void build_block_fill(struct ir_function *function, struct memory_access destination, node_id byte,
                      node_id size);

node_id build_stack_allocation(struct ir_function *function, node_id size, uint32_t alignment);
node_id build_get_stack(struct ir_function *function, enum reserved_frame_object object);
void build_set_stack(struct ir_function *function, node_id address);
node_id build_aligned_address(struct ir_function *function, node_id address, uint32_t alignment);
