/* Replace the clauses of landing pads with calls of ordinary code. The format has only an unwind
 * edge and an instruction that unwinds, so every pad is entered, and one with typed handlers asks
 * its personality routine which of them matches. sdk/libcxx/unwind.cpp is the other half: it keeps
 * the exception, so pads have no value to pass on, and a plain cleanup costs no code at all.
 * Needs:   no variadic functions.
 * Ensures: every landingpad is an unused cleanup, every resume has a constant operand, no function
 *          has a personality routine, and __pexe_unwind has a body. */
#include "finalize/ir/calls.h"
#include "finalize/ir/globals.h"

/* A clause is a type and its selector, from 1 up, or no type and one of these. */
enum mark { MARK_END = 0, MARK_SPECIFICATION = -1 };

struct lowering {
    struct value_map *tables;    /* From a list of clauses to the variable that holds it. */
    struct value_map *selectors; /* By type. */
};

static void start(struct pexe_context *ctx)
{
    ctx->state = allocate(1, sizeof(struct lowering));
}

/* LLVM's verifier wants a function with pads to name a routine. */
static void drop_personality(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMSetPersonalityFn(function, LLVMConstNull(pointer_type(ctx)));
}

static void build_bare_pad(struct pexe_context *ctx)
{
    LLVMSetCleanup(LLVMBuildLandingPad(ctx->builder, integer_type(ctx, 32), nullptr, 0, ""), true);
}

static LLVMValueRef selector_of(struct pexe_context *ctx, LLVMValueRef type)
{
    struct lowering *lowering = ctx->state;
    if (!hmget(lowering->selectors, type)) {
        LLVMValueRef selector = constant_i32(ctx, hmlen(lowering->selectors) + 1);
        hmput(lowering->selectors, type, selector);
    }
    return hmget(lowering->selectors, type);
}

static LLVMValueRef make_clause(struct pexe_context *ctx, LLVMValueRef type)
{
    return LLVMConstStructInContext(ctx->llvm, VALUES(type, selector_of(ctx, type)), false);
}

static LLVMValueRef make_mark(struct pexe_context *ctx, enum mark mark)
{
    return LLVMConstStructInContext(
        ctx->llvm, VALUES(LLVMConstNull(pointer_type(ctx)), constant_i32(ctx, mark)), false);
}

/* A specification that lists the null type allows everything, and so is left out. */
static void add_specification(struct pexe_context *ctx, LLVMValueRef **list, LLVMValueRef filter)
{
    size_t length_before = arrlenu(*list);
    arrput(*list, make_mark(ctx, MARK_SPECIFICATION));
    for (unsigned i = 0; i < member_count(LLVMTypeOf(filter)); i++) {
        LLVMValueRef type = LLVMGetAggregateElement(filter, i);
        if (LLVMIsNull(type)) {
            arrsetlen(*list, length_before);
            return;
        }
        arrput(*list, make_clause(ctx, type));
    }
    arrput(*list, make_mark(ctx, MARK_END));
}

/* null if there is nothing to choose. A catch-all is the null type, which also ends a list. */
static LLVMValueRef make_clause_table(struct pexe_context *ctx, LLVMValueRef pad)
{
    LLVMValueRef *list = nullptr;
    for (unsigned i = 0; i < LLVMGetNumClauses(pad); i++) {
        LLVMValueRef clause = LLVMGetClause(pad, i);
        if (is_aggregate(LLVMTypeOf(clause)))
            add_specification(ctx, &list, clause);
        else if (LLVMIsNull(clause))
            break;
        else
            arrput(list, make_clause(ctx, clause));
    }
    LLVMValueRef table = nullptr;
    if (arrlen(list) > 0) {
        arrput(list, make_mark(ctx, MARK_END));
        LLVMValueRef content = LLVMConstArray2(LLVMTypeOf(*list), list, arrlenu(list));
        struct lowering *lowering = ctx->state;
        table = hmget(lowering->tables, content);
        if (!table) {
            table = add_variable(ctx, "handlers", content);
            LLVMSetGlobalConstant(table, true);
            hmput(lowering->tables, content, table);
        }
    }
    arrfree(list);
    return table;
}

static void lower_pad(struct pexe_context *ctx, LLVMValueRef pad)
{
    position_before(ctx, pad);
    build_bare_pad(ctx);
    LLVMValueRef value = LLVMConstNull(LLVMTypeOf(pad));
    LLVMValueRef table = make_clause_table(ctx, pad);
    if (table) {
        LLVMTypeRef parameter = pointer_type(ctx);
        LLVMValueRef selector = LLVMBuildCall2(
            ctx->builder, LLVMFunctionType(integer_type(ctx, 32), &parameter, 1, false),
            LLVMGetPersonalityFn(get_parent_function(pad)), &table, 1, "");
        add_attribute(selector, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        if (is_aggregate(LLVMTypeOf(pad)))
            value = build_insert(ctx, value, 1, selector);
    }
    replace_instruction(pad, value);
}

static void lower_function(struct pexe_context *ctx, LLVMValueRef function)
{
    if (!LLVMHasPersonalityFn(function) || !is_portable_module(ctx))
        return;
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsALandingPadInst(instruction))
            lower_pad(ctx, instruction);
        else if (LLVMIsAResumeInst(instruction))
            LLVMSetOperand(instruction, 0, constant_i32(ctx, 0));
        else if (is_intrinsic(instruction, "eh.typeid.for"))
            replace_instruction(instruction, selector_of(ctx, LLVMGetOperand(instruction, 0)));
    }
    drop_personality(ctx, function);
    run_llvm_passes_on(function, "instsimplify,adce");
}

static void define_unwind(struct pexe_context *ctx)
{
    LLVMValueRef unwind = LLVMGetNamedFunction(ctx->module, "__pexe_unwind");
    if (!unwind || !LLVMIsDeclaration(unwind))
        return;
    LLVMSetLinkage(unwind, LLVMInternalLinkage);
    drop_personality(ctx, unwind);
    position_at_end(ctx, add_block(ctx, unwind));
    LLVMBuildResume(ctx->builder, constant_i32(ctx, 0));
}

static void finish(struct pexe_context *ctx)
{
    struct lowering *lowering = ctx->state;
    hmfree(lowering->tables);
    hmfree(lowering->selectors);
    free(lowering);
}

const struct pexe_pass lower_exceptions_pass = {
    .name = "lower-exceptions",
    .description = "Match exceptions with handlers in ordinary code",
    .initialise = start,
    .run_on_function = lower_function,
    .run_on_module = define_unwind,
    .finish = finish,
};
