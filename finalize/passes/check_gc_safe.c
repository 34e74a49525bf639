/* A precise garbage collector has to know every pointer. Report each place that turns one into an
 * integer or back: a cast, a call of another type, or a read of memory that was written as
 * the other kind.
 *
 * Memory is followed by base and constant offset, through copies and direct calls, with a variable
 * index taken for zero. Order counts only within a block, so a union that holds now a pointer and
 * now a number may be reported, and memory reached by two unrelated pointers is not. Nor are
 * variadic arguments followed, before expand-varargs or after.
 * Needs:   nothing. It changes nothing. */
#include "finalize/ir/calls.h"
#include "finalize/ir/globals.h"

/* These bounds keep the time in proportion to the module. */
enum { LARGEST_OFFSET = 1 << 16, CALLEE_REACH = 512, FLOW_ROUNDS = 4, LOOK_BACK = 64 };

/* What may have been written to a byte. What a caller wrote does not flow on to other callers. */
enum content { POINTER = 1, NUMBER = 2, FROM_CALLER = 2 /* A shift. */, WRITTEN_HERE = 3 };

struct location {
    LLVMValueRef base;
    int64_t offset;
};

struct flow {
    struct location from, to;
    uint64_t size;
    enum { COPY, INTO_CALLEE, OUT_OF_CALLEE } kind;
};

struct state {
    struct {
        LLVMValueRef key;
        uint8_t *value;
    } *contents;
    struct value_map *only_values;
    struct flow *flows;
};

/* Unoptimised code keeps each variable in an alloca. null unless just one value is put there. */
static LLVMValueRef find_only_value(struct state *state, LLVMValueRef local)
{
    if (hmgeti(state->only_values, local) >= 0)
        return hmget(state->only_values, local);
    LLVMValueRef value = nullptr;
    unsigned others = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(local); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!value && LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != local)
            value = LLVMGetOperand(user, 0);
        else
            others += !LLVMIsALoadInst(user) && !has_prefix(intrinsic_name(user), "lifetime.");
    }
    hmput(state->only_values, local, others ? nullptr : value);
    return others ? nullptr : value;
}

static struct location locate(struct pexe_context *ctx, LLVMValueRef address)
{
    struct location location = {address, 0};
    for (int depth = 0; depth < LOOK_BACK; depth++) {
        LLVMValueRef base = location.base, next = nullptr;
        if (opcode_of(base) == LLVMGetElementPtr
            && !is_kind(LLVMTypeOf(base), LLVMVectorTypeKind)) {
            struct address_step *steps = address_steps(ctx, base);
            for (size_t i = 0; i < arrlenu(steps); i++)
                location.offset += (int32_t)steps[i].offset;
            arrfree(steps);
            next = LLVMGetOperand(base, 0);
        } else if (LLVMIsALoadInst(base) && LLVMIsAAllocaInst(LLVMGetOperand(base, 0))) {
            next = find_only_value(ctx->state, LLVMGetOperand(base, 0));
        } else if (is_intrinsic(base, "threadlocal.address")) {
            next = LLVMGetOperand(base, 0);
        }
        if (!next)
            break;
        location.base = next;
    }
    return location;
}

static void mark(struct state *state, struct location at, uint8_t content)
{
    if (!content || at.offset < 0 || at.offset >= LARGEST_OFFSET)
        return;
    uint8_t *bytes = hmget(state->contents, at.base);
    while (arrlen(bytes) <= at.offset)
        arrput(bytes, 0);
    bytes[at.offset] |= content;
    hmput(state->contents, at.base, bytes);
}

static uint8_t content_at(struct state *state, struct location at)
{
    const uint8_t *bytes = hmget(state->contents, at.base);
    return at.offset >= 0 && at.offset < arrlen(bytes) ? bytes[at.offset] : 0;
}

static struct location moved(struct location location, uint64_t distance)
{
    return (struct location){location.base, location.offset + (int64_t)distance};
}

/* What a value of the type has at this byte. Nothing for padding. */
static uint8_t content_of(const struct pexe_context *ctx, LLVMTypeRef type, uint64_t offset)
{
    if (offset >= LLVMStoreSizeOfType(ctx->layout, type))
        return 0;
    if (!is_aggregate(type))
        return holds_pointer(type) ? POINTER : NUMBER;
    unsigned member = is_kind(type, LLVMStructTypeKind)
        ? LLVMElementAtOffset(ctx->layout, type, offset)
        : (unsigned)(offset / size_of(ctx, member_type(type, 0)));
    return content_of(ctx, member_type(type, member), offset - member_offset(ctx, type, member));
}

/* Zero is both a number and a pointer, and a string may hold the zeros of null pointers. */
static void note_write(struct pexe_context *ctx, struct location at, LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value) && opcode_of(value) == LLVMPtrToInt)
        value = LLVMGetOperand(value, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMIsNull(value) || LLVMIsUndef(value) || LLVMIsAConstantDataArray(value))
        return;
    bool has_members = LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value);
    for (unsigned i = 0; has_members && i < member_count(type); i++)
        note_write(ctx, moved(at, member_offset(ctx, type, i)), LLVMGetOperand(value, i));
    for (uint64_t i = 0; !has_members && i < size_of(ctx, type) && i < LARGEST_OFFSET; i++)
        mark(ctx->state, moved(at, i), content_of(ctx, type, i));
}

static void note_call(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef callee)
{
    struct state *state = ctx->state;
    if (has_prefix(intrinsic_name(call), "memcpy") || is_intrinsic(call, "memmove")) {
        LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
        struct flow flow = {locate(ctx, LLVMGetOperand(call, 1)),
                            locate(ctx, LLVMGetOperand(call, 0)),
                            size ? LLVMConstIntGetZExtValue(size) : CALLEE_REACH, COPY};
        arrput(state->flows, flow);
    }
    unsigned count = LLVMIsDeclaration(callee) ? 0 : LLVMCountParams(callee);
    for (unsigned i = 0; i < count && i < LLVMGetNumArgOperands(call); i++) {
        if (!is_kind(LLVMTypeOf(LLVMGetOperand(call, i)), LLVMPointerTypeKind)
            || is_variadic_buffer(callee, i))
            continue;
        struct location outer = locate(ctx, LLVMGetOperand(call, i)),
                        inner = {LLVMGetParam(callee, i), 0};
        arrput(state->flows, ((struct flow){outer, inner, CALLEE_REACH, INTO_CALLEE}));
        arrput(state->flows, ((struct flow){inner, outer, CALLEE_REACH, OUT_OF_CALLEE}));
    }
}

static void note_writes(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAStoreInst(instruction))
            note_write(ctx, locate(ctx, LLVMGetOperand(instruction, 1)),
                       LLVMGetOperand(instruction, 0));
        else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
            note_write(ctx, locate(ctx, LLVMGetOperand(instruction, 0)),
                       LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1));
        else if (called_function(instruction))
            note_call(ctx, instruction, called_function(instruction));
    }
}

static void follow(struct state *state, const struct flow *flow)
{
    int64_t known = arrlen(hmget(state->contents, flow->from.base)) - flow->from.offset;
    for (uint64_t i = 0; (int64_t)i < known && i < flow->size && i < LARGEST_OFFSET; i++) {
        uint8_t content = content_at(state, moved(flow->from, i));
        if (flow->kind == INTO_CALLEE)
            content = (uint8_t)(((content | content >> FROM_CALLER) & WRITTEN_HERE) << FROM_CALLER);
        else if (flow->kind == OUT_OF_CALLEE)
            content &= WRITTEN_HERE;
        mark(state, moved(flow->to, i), content);
    }
}

/* The value comes from a store of the same type just before. */
static bool reads_own_store(struct pexe_context *ctx, LLVMValueRef read, struct location at)
{
    LLVMValueRef before = LLVMGetPreviousInstruction(read);
    for (int i = 0; before && !is_call(before) && i < LOOK_BACK; i++) {
        struct location written = LLVMIsAStoreInst(before) ? locate(ctx, LLVMGetOperand(before, 1))
                                                           : (struct location){0};
        if (written.base == at.base)
            return written.offset == at.offset
                && LLVMTypeOf(LLVMGetOperand(before, 0)) == LLVMTypeOf(read);
        before = LLVMGetPreviousInstruction(before);
    }
    return false;
}

static void report(struct pexe_context *ctx, LLVMValueRef where, bool from_pointer, const char *how)
{
    pexe_reject(ctx, where, "%s %s",
                from_pointer ? "a pointer becomes an integer" : "an integer becomes a pointer",
                how);
}

static void check_read(struct pexe_context *ctx, LLVMValueRef read)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMIsALoadInst(read) ? read : LLVMGetOperand(read, 1));
    struct location at = locate(ctx, LLVMGetOperand(read, 0));
    for (uint64_t i = 0; i < size_of(ctx, type) && i < LARGEST_OFFSET; i++) {
        uint8_t written = content_at(ctx->state, moved(at, i)), wanted = content_of(ctx, type, i);
        if (wanted && (written | written >> FROM_CALLER) & WRITTEN_HERE & ~wanted) {
            if (!reads_own_store(ctx, read, at))
                report(ctx, read, wanted == NUMBER, "through memory");
            return;
        }
    }
}

static void check_casts(struct pexe_context *ctx, LLVMValueRef where, LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMPtrToInt || opcode == LLVMPtrToAddr || opcode == LLVMIntToPtr)
        report(ctx, where, opcode != LLVMIntToPtr, "in a cast");
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (operand && LLVMIsAConstant(operand) && !LLVMIsAGlobalValue(operand))
            check_casts(ctx, where, operand);
    }
}

static void check_passing(struct pexe_context *ctx, LLVMValueRef call, LLVMTypeRef from,
                          LLVMTypeRef to)
{
    if (LLVMTypeIsSized(from) && LLVMTypeIsSized(to) && holds_pointer(from) != holds_pointer(to))
        report(ctx, call, holds_pointer(from), "in a call of another type");
}

static void check_call(struct pexe_context *ctx, LLVMValueRef call)
{
    LLVMValueRef callee = called_function(call);
    for (unsigned i = 0; i < LLVMCountParams(callee) && i < LLVMGetNumArgOperands(call); i++)
        check_passing(ctx, call, LLVMTypeOf(LLVMGetOperand(call, i)),
                      LLVMTypeOf(LLVMGetParam(callee, i)));
    if (LLVMGetFirstUse(call))
        check_passing(ctx, call, LLVMGetReturnType(LLVMGlobalGetValueType(callee)),
                      LLVMTypeOf(call));
}

static void check_instruction(struct pexe_context *ctx, LLVMValueRef instruction)
{
    check_casts(ctx, instruction, instruction);
    if (LLVMIsALoadInst(instruction) || LLVMIsAAtomicRMWInst(instruction)
        || LLVMIsAAtomicCmpXchgInst(instruction))
        check_read(ctx, instruction);
    else if (is_mistyped_call(instruction))
        check_call(ctx, instruction);
}

static void note_initialisers(struct pexe_context *ctx)
{
    ctx->state = allocate(1, sizeof(struct state));
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (!LLVMIsDeclaration(variable)) {
            check_casts(ctx, variable, variable);
            note_write(ctx, (struct location){variable, 0}, LLVMGetInitializer(variable));
        }
}

static void check_module(struct pexe_context *ctx)
{
    struct state *state = ctx->state;
    for (int round = 0; round < FLOW_ROUNDS; round++)
        for (size_t i = 0; i < arrlenu(state->flows); i++)
            follow(state, &state->flows[i]);
    FOR_EACH_FUNCTION (function, ctx->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            check_instruction(ctx, instruction);
}

static void release(struct pexe_context *ctx)
{
    struct state *state = ctx->state;
    for (size_t i = 0; i < hmlenu(state->contents); i++)
        arrfree(state->contents[i].value);
    hmfree(state->contents);
    hmfree(state->only_values);
    arrfree(state->flows);
    free(state);
}

const struct pexe_pass check_gc_safe_pass = {
    .name = "check-gc-safe",
    .description = "Report each place where a pointer becomes an integer, or the reverse",
    .initialise = note_initialisers,
    .run_on_function = note_writes,
    .run_on_module = check_module,
    .finish = release,
};
