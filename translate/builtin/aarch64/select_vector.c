/* The Advanced SIMD operations that are more than an entry in select.c's table. */
#include "translate/builtin/aarch64/select.h"

/* The lane of the two concatenated operands that `opcode` moves to `lane`. `parameter` is the
 * source lane for DUP, and the first one for EXT. */
static unsigned get_source_lane(enum a64_opcode opcode, unsigned parameter, unsigned lane_count,
                                unsigned lane)
{
    switch (opcode) {
    case A64_V_DUP_LANE: return parameter;
    case A64_V_EXT: return parameter + lane;
    case A64_V_ZIP1:
    case A64_V_ZIP2:
        return lane / 2 + lane % 2 * lane_count + (opcode == A64_V_ZIP2 ? lane_count / 2 : 0);
    case A64_V_UZP1:
    case A64_V_UZP2: return 2 * lane + (opcode == A64_V_UZP2);
    default: return lane / 2 * 2 + lane % 2 * lane_count + (opcode == A64_V_TRN2);
    }
}

struct shuffle {
    node_id result, sources[2];
    const uint8_t *indices;
};

static bool matches_permutation(const struct shuffle *shuffle, enum a64_opcode opcode,
                                unsigned size, unsigned parameter)
{
    unsigned byte_count =
        shuffle->sources[0] == shuffle->sources[1] ? VECTOR_SIZE : 2 * VECTOR_SIZE;
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        unsigned source =
            get_source_lane(opcode, parameter, VECTOR_SIZE / size, i / size) * size + i % size;
        if (shuffle->indices[i] != ANY_BYTE && shuffle->indices[i] != source % byte_count)
            return false;
    }
    return true;
}

static bool select_permutation(struct selector *selector, const struct shuffle *shuffle)
{
    node_id id = shuffle->result, first = shuffle->sources[0], second = shuffle->sources[1];
    struct ir_node source = read_node(selector, first);
    for (enum ir_type type = IR_I8X16; type <= IR_I64X2; type++) {
        unsigned size = get_lane_size(type), lane = shuffle->indices[0] % VECTOR_SIZE / size;
        if (matches_permutation(shuffle, A64_V_DUP_LANE, size, lane)) {
            /* IR_TO_VECTOR fills every lane already. */
            if (source.opcode == IR_TO_VECTOR && get_lane_size(source.type) == size)
                add_copy(selector, id, first);
            else
                add_a64(selector, A64_V_DUP_LANE, type, id, first, NULL_NODE,
                        encode_lane(size, lane));
            return true;
        }
        for (enum a64_opcode opcode = A64_V_ZIP1; opcode <= A64_V_TRN2; opcode++)
            if (matches_permutation(shuffle, opcode, size, 0)) {
                add_a64(selector, opcode, type, id, first, second, 0);
                return true;
            }
    }
    unsigned start = shuffle->indices[0] % VECTOR_SIZE;
    if (!matches_permutation(shuffle, A64_V_EXT, 1, start))
        return false;
    add_a64(selector, A64_V_EXT, IR_I8X16, id, first, second, start << 11);
    return true;
}

/* A lookup in both operands at once would need consecutive registers. */
static void select_shuffle(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node indices = read_node(selector, node.operands[2]);
    node_id first = node.operands[0], second = node.operands[1];
    if (select_permutation(selector, &(struct shuffle){id, {first, second}, indices.bytes}))
        return;
    node_id partial = first == second ? id : create_temporary(selector, IR_I8X16);
    add_a64(selector, A64_V_TBL, IR_I8X16, partial, first, node.operands[2], 0);
    if (first == second)
        return;
    for (unsigned i = 0; i < VECTOR_SIZE; i++)
        indices.bytes[i] -= VECTOR_SIZE;
    add_a64_tied(selector, A64_V_TBX, IR_I8X16, id, partial, second,
                 make_vector_constant(selector->function, indices.bytes));
}

static void select_lane_access(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_lane_size(node.operation_type);
    bool is_float = is_float_type(get_lane_type(node.operation_type));
    uint32_t lane = encode_lane(size, node.variant);
    if (node.opcode == IR_SET_LANE) {
        add_a64_tied(selector, is_float ? A64_V_INS_LANE : A64_V_INS_INTEGER, node.type, id,
                     node.operands[0], node.operands[1], NULL_NODE);
        get_last_instruction(selector)->immediate = (int32_t)lane;
        return;
    }
    enum a64_opcode opcode = is_float ? A64_V_DUP_LANE
        : node.opcode == IR_TO_VECTOR ? A64_V_DUP_INTEGER
        : size == 8                   ? A64_V_UMOV_X
                                      : A64_V_UMOV_W;
    add_a64(selector, opcode, node.type, id, node.operands[0], NULL_NODE, lane);
}

/* A selection by a mask arrives as ((a ^ b) & mask) ^ b. */
static void select_xor(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node masked = read_node(selector, node.operands[0]);
    if (can_fold(selector, node.operands[0], IR_AND)
        && can_fold(selector, masked.operands[0], IR_XOR)
        && read_node(selector, masked.operands[0]).operands[1] == node.operands[1])
        add_a64_tied(selector, A64_V_BSL, node.type, id, masked.operands[1],
                     read_node(selector, masked.operands[0]).operands[0], node.operands[1]);
    else
        add_a64(selector, A64_V_EOR, node.type, id, node.operands[0], node.operands[1], 0);
}

bool select_a64_vector(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    enum ir_type type = node.operation_type;
    node_id left = node.operands[0], right = node.operands[1];
    switch (node.opcode) {
    case IR_AND: add_a64(selector, A64_V_AND, type, id, left, right, 0); break;
    case IR_OR: add_a64(selector, A64_V_ORR, type, id, left, right, 0); break;
    case IR_XOR: select_xor(selector, id, node); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: {
        uint32_t bits = 8 * get_lane_size(type),
                 count = (uint32_t)read_node(selector, right).constant;
        add_a64(selector, A64_V_SHL + (node.opcode - IR_SHL), type, id, left, NULL_NODE,
                (node.opcode == IR_SHL ? bits + count : 2 * bits - count) << 16);
        break;
    }
    case IR_COMPARE:
        add_a64(selector, node.variant == IF_EQUAL ? A64_V_CMEQ : A64_V_CMGT, type, id, left, right,
                0);
        break;
    case IR_FCOMPARE:
        add_a64(selector,
                node.variant == IF_EQUAL      ? A64_V_FCMEQ
                    : node.variant == IF_LESS ? A64_V_FCMGT
                                              : A64_V_FCMGE,
                type, id, right, left, 0);
        break;
    case IR_FMA: add_a64_tied(selector, A64_V_FMLA, type, id, node.operands[2], left, right); break;
    case IR_TO_VECTOR:
    case IR_GET_LANE:
    case IR_SET_LANE: select_lane_access(selector, id, node); break;
    case IR_SHUFFLE: select_shuffle(selector, id, node); break;
    default: return false;
    }
    return true;
}
