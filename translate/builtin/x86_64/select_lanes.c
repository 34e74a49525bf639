/* Shuffles, and moves between lanes and scalars. */
#include "translate/builtin/x86_64/select.h"

/* One instruction. `sources` says which operand of the shuffle each of its own is. */
struct shuffle_match {
    enum x86_opcode opcode;
    uint8_t sources[2];
    uint8_t immediate;
};

static bool matches_byte(const uint8_t indices[VECTOR_SIZE], unsigned byte, unsigned source,
                         unsigned source_byte)
{
    return indices[byte] == ANY_BYTE || indices[byte] == source * VECTOR_SIZE + source_byte;
}

/* shufps takes the low two words from one source, and the high two from another. */
static bool match_words(const uint8_t indices[VECTOR_SIZE], struct shuffle_match *match)
{
    match->opcode = match->sources[0] == match->sources[1] ? X86_PSHUFD : X86_SHUFPS;
    match->immediate = 0;
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        unsigned first = indices[i - i % 4], word = first == ANY_BYTE ? 0 : first / 4 % 4;
        if (!matches_byte(indices, i, match->sources[i / 8], 4 * word + i % 4))
            return false;
        match->immediate |= (uint8_t)(word << i / 4 * 2);
    }
    return true;
}

static bool match_unpack(const uint8_t indices[VECTOR_SIZE], struct shuffle_match *match)
{
    for (match->opcode = X86_PUNPCKLBW; match->opcode <= X86_PUNPCKHQDQ; match->opcode++) {
        unsigned form = match->opcode - X86_PUNPCKLBW, size = 1U << form % 4, i = 0;
        while (i < VECTOR_SIZE
               && matches_byte(indices, i, match->sources[i / size % 2],
                               form / 4 * 8 + i / size / 2 * size + i % size))
            i++;
        if (i == VECTOR_SIZE)
            return true;
    }
    return false;
}

/* palignr shifts its first source, joined above its second, to the right. */
static bool match_alignment(const uint8_t indices[VECTOR_SIZE], struct shuffle_match *match)
{
    match->opcode = X86_PALIGNR;
    match->immediate = indices[0] % VECTOR_SIZE;
    for (unsigned i = 0, byte = match->immediate; i < VECTOR_SIZE; i++, byte++)
        if (!matches_byte(indices, i, match->sources[byte < VECTOR_SIZE], byte % VECTOR_SIZE))
            return false;
    return true;
}

static bool match_shuffle(const struct builtin_target *target, const uint8_t indices[VECTOR_SIZE],
                          struct shuffle_match *match)
{
    static const uint8_t sources[][2] = {{0, 0}, {0, 1}, {1, 0}};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        *match = (struct shuffle_match){.sources = {sources[i][0], sources[i][1]}};
        if (match_words(indices, match) || match_unpack(indices, match)
            || (has_cpu_feature(target->machine, CPU_X86_SSSE3) && match_alignment(indices, match)))
            return true;
    }
    return false;
}

bool is_x86_shuffle_legal(const struct builtin_target *target, const uint8_t indices[VECTOR_SIZE])
{
    struct shuffle_match match;
    return has_cpu_feature(target->machine, CPU_X86_SSSE3)
        || match_shuffle(target, indices, &match);
}

static void add_word_shuffle(struct selector *selector, node_id result, node_id vector,
                             unsigned order)
{
    add_instruction(selector, X86_PSHUFD, IR_I32X4)->immediate = (int32_t)order;
    define_value(selector, result, TIE_NONE);
    use_rm(selector, vector, VECTOR_SIZE);
}

static void select_shuffle(struct selector *selector, node_id id, struct ir_node node)
{
    enum { CLEAR_BYTE = 0x80 };
    struct ir_node indices = read_node(selector, node.operands[2]);
    struct shuffle_match match;
    if (match_shuffle(selector->function->target, indices.bytes, &match)) {
        node_id first = node.operands[match.sources[0]], second = node.operands[match.sources[1]];
        if (match.opcode == X86_PSHUFD)
            add_word_shuffle(selector, id, first, match.immediate);
        else
            add_sse_binary(selector, match.opcode, node.type, id, first, second)->immediate =
                match.immediate;
        return;
    }
    unsigned count = node.operands[0] == node.operands[1] ? 1 : 2;
    node_id parts[2];
    for (unsigned i = 0; i < count; i++) {
        uint8_t control[VECTOR_SIZE];
        for (unsigned j = 0; j < VECTOR_SIZE; j++)
            control[j] =
                indices.bytes[j] / VECTOR_SIZE == i ? indices.bytes[j] % VECTOR_SIZE : CLEAR_BYTE;
        parts[i] = count == 1 ? id : create_temporary(selector, node.type);
        add_sse_binary(selector, X86_PSHUFB, node.type, parts[i], node.operands[i],
                       make_vector_constant(selector->function, control));
    }
    if (count == 2)
        add_sse_binary(selector, X86_POR, node.type, id, parts[0], parts[1]);
}

static void select_get_lane(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_lane_size(node.operation_type), lane = node.variant;
    node_id vector = node.operands[0];
    enum x86_opcode opcode = size == 1 ? X86_PEXTRB : size == 2 ? X86_PEXTRW : X86_PEXTRD;
    if (size >= 4
        && (!lane || is_float_type(node.type) || !has_feature(selector, CPU_X86_SSE4_1))) {
        opcode = X86_MOVD_TO_INTEGER;
        if (lane) {
            vector = create_temporary(selector, node.operation_type);
            add_word_shuffle(selector, vector, node.operands[0], size == 4 ? lane : 2 | 3 << 2);
        }
    }
    if (is_float_type(node.type)) {
        add_copy(selector, id, vector);
        return;
    }
    add_sized(selector, opcode, get_type_size(node.type))->immediate = (int32_t)lane;
    define_value(selector, id, TIE_NONE);
    use_value(selector, vector, IN_REGISTER);
}

static void select_set_lane(struct selector *selector, node_id id, struct ir_node node)
{
    static const enum x86_opcode opcodes[IR_TYPE_COUNT] = {
        [IR_I8X16] = X86_PINSRB, [IR_I16X8] = X86_PINSRW,   [IR_I32X4] = X86_PINSRD,
        [IR_I64X2] = X86_PINSRD, [IR_F32X4] = X86_INSERTPS, [IR_F64X2] = X86_MOVSD};
    enum x86_opcode opcode =
        node.type == IR_F64X2 && node.variant ? X86_PUNPCKLQDQ : opcodes[node.type];
    struct machine_instruction *instruction = add_instruction(selector, opcode, node.type);
    instruction->variant = node.type == IR_I64X2 ? 8 : 0;
    instruction->immediate = node.variant << (opcode == X86_INSERTPS ? 4 : 0);
    define_value(selector, id, uses_vex(selector->function->target) ? TIE_NONE : TIE_REQUIRED);
    use_value(selector, node.operands[0], IN_REGISTER);
    if (node.type == IR_F64X2)
        use_value(selector, node.operands[1], IN_REGISTER);
    else
        use_rm(selector, node.operands[1], get_lane_size(node.type));
}

void select_lane_operation(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    enum ir_type lane_type = get_lane_type(node.operation_type);
    switch (node.opcode) {
    case IR_SHUFFLE: select_shuffle(selector, id, node); break;
    case IR_GET_LANE: select_get_lane(selector, id, node); break;
    case IR_SET_LANE: select_set_lane(selector, id, node); break;
    default:
        if (is_float_type(lane_type)) {
            add_copy(selector, id, node.operands[0]);
            break;
        }
        add_sized(selector, X86_MOVD_TO_VECTOR, get_type_size(lane_type));
        define_value(selector, id, TIE_NONE);
        use_rm(selector, node.operands[0], get_type_size(lane_type));
    }
}
