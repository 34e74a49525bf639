/* Reduce each initialiser to what a linker handles: bytes, zeros and addresses. What is left, such
 * as the difference of two labels, is computed by code that runs first at start-up.
 * Needs:   a little-endian layout.
 * Ensures: an initialiser is a byte array, zero, an address, or a packed struct of those. */
#include <string.h>

#include "finalize/ir/constants.h"
#include "finalize/ir/globals.h"

/* Zeros this many or more are a piece of their own, so a large array needs no memory here. */
enum { LONG_GAP = 256 };

struct late_store {
    uint64_t offset;
    LLVMValueRef value;
};

/* An address plus an offset, or any other constant with none. */
struct address {
    LLVMValueRef base; /* null for a plain number. */
    uint64_t offset;
};

/* Its parts arrive in the order of their offsets. */
struct image {
    LLVMValueRef old, variable;
    struct address *pieces;
    uint8_t *bytes; /* The piece being gathered, which ends at `size`. */
    uint64_t size;
    struct late_store *late_stores;
};

static void add_piece(struct image *image, LLVMValueRef piece)
{
    arrput(image->pieces, ((struct address){piece, 0}));
}

static void end_bytes(struct pexe_context *ctx, struct image *image)
{
    if (image->bytes)
        add_piece(image,
                  LLVMConstStringInContext2(ctx->llvm, (char *)image->bytes, arrlenu(image->bytes),
                                            true));
    arrfree(image->bytes);
}

static void skip_to(struct pexe_context *ctx, struct image *image, uint64_t offset)
{
    uint64_t gap = offset - image->size;
    if (gap >= LONG_GAP) {
        end_bytes(ctx, image);
        add_piece(image, LLVMConstNull(LLVMArrayType2(integer_type(ctx, 8), gap)));
    } else if (gap) {
        memset(arraddnptr(image->bytes, gap), 0, gap);
    }
    image->size = offset;
}

static void add_bytes(struct pexe_context *ctx, struct image *image, uint64_t offset,
                      const void *data, size_t size)
{
    skip_to(ctx, image, offset);
    memcpy(arraddnptr(image->bytes, size), data, size);
    image->size += size;
}

/* The builder folds these operations on plain numbers, and so builds nothing. */
static void add_number(struct pexe_context *ctx, struct image *image, uint64_t offset,
                       LLVMValueRef number)
{
    LLVMValueRef bits = build_bits_of(ctx, number);
    uint64_t size = LLVMStoreSizeOfType(ctx->layout, LLVMTypeOf(bits));
    for (uint64_t at = 0; at < size; at += 8) {
        uint64_t word = LLVMConstIntGetZExtValue(build_resize(
            ctx, build_with(ctx, LLVMLShr, bits, (int64_t)at * 8), integer_type(ctx, 64), false));
        for (uint64_t i = at; i < size && i < at + 8; i++, word >>= 8)
            add_bytes(ctx, image, offset + i, &(uint8_t){(uint8_t)word}, 1);
    }
}

static void add_packed_lanes(struct pexe_context *ctx, struct image *image, uint64_t offset,
                             LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMTypeRef whole = integer_type(ctx, (unsigned)LLVMSizeOfTypeInBits(ctx->layout, type));
    LLVMValueRef bits = LLVMConstNull(whole);
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef lane = LLVMGetAggregateElement(vector, i);
        if (LLVMIsAConstantInt(lane))
            bits = build_binary(ctx, LLVMOr, bits,
                                build_with(ctx, LLVMShl, build_resize(ctx, lane, whole, false),
                                           (int64_t)i * lane_bits(ctx, type)));
    }
    add_number(ctx, image, offset, bits);
}

/* False unless the value, which is as wide as a pointer, is an address plus a constant. */
static bool evaluate(const struct pexe_context *ctx, LLVMValueRef value, struct address *address)
{
    *address = (struct address){0};
    if (lane_bits(ctx, LLVMTypeOf(value)) != 8 * LLVMPointerSize(ctx->layout))
        return false;
    if (LLVMIsAGlobalValue(value) || LLVMIsABlockAddress(value))
        address->base = value;
    else if (LLVMIsAConstantInt(value))
        address->offset = LLVMConstIntGetZExtValue(value);
    if (!LLVMIsAConstantExpr(value))
        return address->base || address->offset || LLVMIsNull(value);

    struct address other;
    int64_t offset = 0;
    LLVMOpcode opcode = opcode_of(value);
    if (!evaluate(ctx, LLVMGetOperand(value, 0), address))
        return false;
    if (opcode == LLVMGetElementPtr && find_constant_offset(ctx, value, &offset)) {
        address->offset += (uint64_t)offset;
        return true;
    }
    if ((opcode == LLVMAdd || opcode == LLVMSub) && evaluate(ctx, LLVMGetOperand(value, 1), &other)
        && !other.base) {
        address->offset += opcode == LLVMAdd ? other.offset : -other.offset;
        return true;
    }
    return opcode == LLVMPtrToInt || opcode == LLVMPtrToAddr || opcode == LLVMIntToPtr;
}

static void add_address(struct pexe_context *ctx, struct image *image, uint64_t offset,
                        LLVMValueRef value)
{
    struct address address;
    bool is_known = evaluate(ctx, value, &address);
    if (is_known && !address.base) {
        add_number(ctx, image, offset, constant(word_type(ctx), (int64_t)address.offset));
    } else if (is_known && (!address.offset || LLVMIsAGlobalVariable(address.base))) {
        skip_to(ctx, image, offset);
        end_bytes(ctx, image);
        arrput(image->pieces, address);
        image->size += LLVMPointerSize(ctx->layout);
    } else {
        arrput(image->late_stores, ((struct late_store){offset, value}));
    }
}

static void add_constant(struct pexe_context *ctx, struct image *image, uint64_t offset,
                         LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_vector = is_kind(type, LLVMVectorTypeKind);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    if (LLVMIsAConstantDataSequential(value)
        && size_of(ctx, member_type(type, 0)) * 8 == lane_bits(ctx, member_type(type, 0))) {
        size_t size;
        const char *data = LLVMGetRawDataValues(value, &size);
        add_bytes(ctx, image, offset, data, size);
    } else if (LLVMIsAConstantExpr(value) && is_vector) {
        arrput(image->late_stores, ((struct late_store){offset, value}));
    } else if (is_vector && lane_bits(ctx, type) % 8) {
        add_packed_lanes(ctx, image, offset, value);
    } else if (is_vector || is_aggregate(type)) {
        for (unsigned i = 0; i < member_count(type); i++)
            add_constant(ctx, image, offset + member_offset(ctx, type, i),
                         LLVMGetAggregateElement(value, i));
    } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
        add_number(ctx, image, offset, value);
    } else {
        add_address(ctx, image, offset, value);
    }
}

static bool is_label(LLVMValueRef value)
{
    return LLVMIsABlockAddress(value);
}

/* Outside its own function, a label's address is only known to data. */
static LLVMValueRef load_labels(struct pexe_context *ctx, LLVMValueRef value)
{
    if (!is_label(value))
        return mentions(value, is_label) ? build_constant(ctx, value, load_labels) : value;
    struct place holder = {add_variable(ctx, "label", value), LLVMPointerSize(ctx->layout), true};
    return build_load(ctx, LLVMTypeOf(value), holder);
}

static void build_late_stores(struct pexe_context *ctx, LLVMValueRef variable,
                              const struct late_store *stores)
{
    if (LLVMIsThreadLocal(variable))
        pexe_reject(ctx, variable, "its initialiser needs start-up code; run expand-tls first");
    if (!ctx->state)
        ctx->state =
            begin_helper(ctx, "initialise_variables",
                         LLVMFunctionType(LLVMVoidTypeInContext(ctx->llvm), nullptr, 0, false));
    LLVMSetGlobalConstant(variable, false);
    struct place start = {variable, variable_alignment(ctx, variable), false};
    for (size_t i = 0; i < arrlenu(stores); i++) {
        LLVMValueRef value = load_labels(ctx, stores[i].value);
        build_store(ctx, value, build_offset(ctx, start, stores[i].offset));
    }
}

/* LLVM-C has no call for this, but constmerge begins with it. That pass would also drop unused
 * internal variables, so for the while there are none. */
static void delete_dead_constants(struct pexe_context *ctx)
{
    struct {
        LLVMValueRef key;
        LLVMLinkage value;
    } *linkages = nullptr;
    FOR_EACH_VARIABLE (variable, ctx->module) {
        hmput(linkages, variable, LLVMGetLinkage(variable));
        LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
    run_llvm_passes(ctx, "constmerge", nullptr);
    for (size_t i = 0; i < hmlenu(linkages); i++)
        LLVMSetLinkage(linkages[i].key, linkages[i].value);
    hmfree(linkages);
}

static LLVMValueRef join_pieces(struct pexe_context *ctx, const struct address *pieces)
{
    LLVMValueRef *values = nullptr;
    for (size_t i = 0; i < arrlenu(pieces); i++)
        arrput(values, constant_address(ctx, pieces[i].base, (int64_t)pieces[i].offset));
    LLVMValueRef joined = arrlen(values) == 1
        ? values[0]
        : LLVMConstStructInContext(ctx->llvm, values, (unsigned)arrlenu(values), true);
    arrfree(values);
    return joined;
}

static void make_image(struct pexe_context *ctx, struct image *image)
{
    LLVMValueRef old = image->old;
    LLVMSetAlignment(old, variable_alignment(ctx, old));
    add_constant(ctx, image, 0, LLVMGetInitializer(old));
    skip_to(ctx, image, size_of(ctx, LLVMGlobalGetValueType(old)));
    end_bytes(ctx, image);
    if (image->late_stores)
        build_late_stores(ctx, old, image->late_stores);
    arrfree(image->late_stores);

    image->variable =
        LLVMAddGlobalInAddressSpace(ctx->module, LLVMTypeOf(join_pieces(ctx, image->pieces)), "",
                                    LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
    take_identity(image->variable, old);
    LLVMSetGlobalConstant(image->variable, LLVMIsGlobalConstant(old));
    LLVMSetThreadLocalMode(image->variable, LLVMGetThreadLocalMode(old));
    LLVMSetExternallyInitialized(image->variable, LLVMIsExternallyInitialized(old));
    LLVMSetInitializer(old, nullptr);
}

/* Replacing a variable rebuilds each constant that mentions it, even a dead one, which would take
 * quadratic time for a long table of addresses. So the old tables go first, and the new come last.
 */
static void replace_variables(struct pexe_context *ctx, struct image *images)
{
    struct value_map *successors = nullptr;
    for (size_t i = 0; i < arrlenu(images); i++)
        hmput(successors, images[i].old, images[i].variable);
    delete_dead_constants(ctx);
    for (size_t i = 0; i < arrlenu(images); i++)
        LLVMReplaceAllUsesWith(images[i].old, images[i].variable);
    for (size_t i = 0; i < arrlenu(images); i++) {
        struct address *pieces = images[i].pieces;
        for (size_t j = 0; j < arrlenu(pieces); j++)
            if (hmget(successors, pieces[j].base))
                pieces[j].base = hmget(successors, pieces[j].base);
        LLVMSetInitializer(images[i].variable, join_pieces(ctx, pieces));
        arrfree(pieces);
        LLVMDeleteGlobal(images[i].old);
    }
    hmfree(successors);
}

static void call_at_start(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef entry = find_definition(ctx->module, ENTRY_NAME);
    if (entry) {
        position_at_entry(ctx, entry);
        build_call(ctx, function, nullptr, 0);
        return;
    }
    LLVMValueRef list = LLVMGetNamedGlobal(ctx->module, "llvm.global_ctors"), *records = nullptr;
    LLVMValueRef fields[] = {constant_i32(ctx, 0), function, LLVMConstNull(pointer_type(ctx))};
    arrput(records, LLVMConstStructInContext(ctx->llvm, fields, COUNT_OF(fields), false));
    for (unsigned i = 0; list && i < member_count(LLVMGlobalGetValueType(list)); i++)
        arrput(records, LLVMGetAggregateElement(LLVMGetInitializer(list), i));
    if (list)
        LLVMDeleteGlobal(list);
    LLVMValueRef constructors = LLVMConstArray2(LLVMTypeOf(records[0]), records, arrlenu(records));
    LLVMSetLinkage(add_variable(ctx, "llvm.global_ctors", constructors), LLVMAppendingLinkage);
    arrfree(records);
}

static void flatten_globals(struct pexe_context *ctx)
{
    if (!require_little_endian(ctx))
        return;
    struct image *images = nullptr;
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (!LLVMIsDeclaration(variable) && !has_prefix(get_value_name(variable), "llvm."))
            arrput(images, ((struct image){.old = variable}));
    for (size_t i = 0; i < arrlenu(images); i++)
        make_image(ctx, &images[i]);
    replace_variables(ctx, images);
    arrfree(images);
    if (ctx->state) {
        LLVMBuildRetVoid(ctx->builder);
        call_at_start(ctx, ctx->state);
    }
}

const struct pexe_pass flatten_globals_pass = {
    .name = "flatten-globals",
    .description = "Reduce initialisers to bytes and addresses",
    .run_on_module = flatten_globals,
};
