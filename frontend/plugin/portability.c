#include "frontend/plugin/portability.h"

#include <llvm-c/Target.h>
#include <string.h>

#include "abi/limits.h"
#include "frontend/ir.h"
#include "support/base/assembly_text.h"
#include "support/base/containers.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"

/* What the finalizer keeps or lowers. A new LLVM's new intrinsics are refused until it does. */
static const char portable_intrinsics[] =
    "abs [su]min [su]max [su]cmp ctlz cttz ctpop bswap bitreverse fsh[lr] [su]add.sat [su]sub.sat "
    "[su]shl.sat *.with.overflow "
    "fabs copysign sqrt floor ceil trunc round roundeven nearbyint rint lrint llrint lround "
    "llround fma fmuladd minnum maxnum minimum maximum minimumnum maximumnum canonicalize "
    "is.fpclass fpto[su]i.sat get.rounding arithmetic.fence experimental.constrained.* "
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow powi ldexp "
    "frexp modf sincos vector.reduce.* masked.* "
    "memcpy memmove memset memcpy.inline memset.inline lifetime.* invariant.* *.invariant.group "
    "stacksave stackrestore stackaddress frameaddress returnaddress prefetch ptrmask objectsize "
    "clear_cache threadlocal.address thread.pointer va_* trap debugtrap ubsantrap "
    "assume expect expect.with.probability annotation ptr.annotation var.annotation is.constant "
    "sideeffect donothing fake.use pseudoprobe experimental.noalias.scope.decl allow.*.check "
    "eh.typeid.for eh.unwind.init coro.*";

static const struct {
    const char *names, *construct;
} unportable_functions[] = {
    {"llvm.riscv.* llvm.vscale.* llvm.read*counter __init_riscv_feature_bits", "a CPU's builtin"},
    {"llvm.read_register.* llvm.read_volatile_register.* llvm.write_register.*",
     "a register variable"},
    {"llvm.eh.return.* llvm.eh.dwarf.cfa llvm.eh.sjlj.*", "a builtin for native unwinders"},
    {"llvm.*.fix.*", "fixed-point arithmetic"},
    {"__builtin_*", "a builtin of another compiler or CPU"},
};

/* Registers and memory in general, constants, matching operands and labels. */
static bool is_portable_constraint(const char *constraint)
{
    if (constraint[0] == '~')
        return matches_any(constraint, "~{memory} ~{cc}");
    return !constraint[strspn(constraint, "=+&%*!?|<>0123456789rmoVpginsEFX")];
}

static const char *check_assembly(LLVMValueRef assembly)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    if (!is_empty_assembly(text, length))
        return "inline assembly";
    text = LLVMGetInlineAsmConstraintString(assembly, &length);
    char *constraints = format_string("%.*s", (int)length, text);
    bool is_portable = true;
    for (char *rest = constraints; rest;)
        is_portable &= is_portable_constraint(strsep(&rest, ","));
    free(constraints);
    return is_portable ? nullptr : "an asm statement that names a CPU's register or constraint";
}

static const char *check_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        return LLVMGetPointerAddressSpace(type) ? "an address space" : nullptr;
    case LLVMFP128TypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMPPC_FP128TypeKind: return "a floating type wider than double";
    case LLVMScalableVectorTypeKind:
    case LLVMTargetExtTypeKind: return "a CPU's vector type";
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind: return check_type(LLVMGetElementType(type));
    default: return nullptr;
    }
}

static bool rounds_otherwise(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        unsigned length;
        const char *text = LLVMGetMDString(LLVMGetOperand(call, i), &length);
        char *mode = format_string("%.*s", (int)length, text ? text : "");
        bool is_other = matches_any(mode, "round.*ward round.towardzero round.tonearestaway");
        free(mode);
        if (is_other)
            return true;
    }
    return false;
}

static const char *check_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return check_assembly(callee);
    if (!LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee))
        return nullptr;
    unsigned id = LLVMGetIntrinsicID(callee);
    size_t length;
    const char *intrinsic = id ? LLVMIntrinsicGetName(id, &length) + strlen("llvm.") : nullptr;
    if (intrinsic && has_prefix(intrinsic, "experimental.constrained.") && rounds_otherwise(call))
        return "rounding other than to nearest";
    if (intrinsic && matches_any(intrinsic, portable_intrinsics))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(unportable_functions); i++)
        if (matches_any(symbol_name(callee), unportable_functions[i].names))
            return unportable_functions[i].construct;
    return intrinsic ? format_string("the builtin '%s'", intrinsic) : nullptr;
}

static const char *check_instruction(LLVMValueRef instruction)
{
    const char *construct = check_type(LLVMTypeOf(instruction));
    for (int i = 0; !construct && i < LLVMGetNumOperands(instruction); i++)
        construct = check_type(LLVMTypeOf(LLVMGetOperand(instruction, (unsigned)i)));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (!construct && (opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr))
        construct = check_call(instruction);
    return construct;
}

static const char *string_attribute(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX,
                                                               name, (unsigned)strlen(name));
    unsigned length;
    return attribute ? LLVMGetStringAttributeValue(attribute, &length) : nullptr;
}

static const char *check_attributes(LLVMValueRef function)
{
    /* What clang makes of the driver's flags. */
    static const char usual_features[] =
        "+32bit,+a,+d,+f,+i,+m,+unaligned-scalar-mem,+zaamo,+zalrsc,+zbb,+zicsr,+zmmul";
    if (has_attribute(function, "naked"))
        return "a naked function";
    if (string_attribute(function, "interrupt"))
        return "an interrupt handler";
    const char *zeroed_registers = string_attribute(function, "zero-call-used-regs");
    if (zeroed_registers && strcmp(zeroed_registers, "skip") != 0)
        return "the attribute zero_call_used_regs";
    if (has_attribute(function, "speculative_load_hardening"))
        return "the attribute speculative_load_hardening";
    const char *features = string_attribute(function, "target-features");
    if (features && strcmp(features, usual_features) != 0)
        return "a target attribute";
    return nullptr;
}

static bool note(struct unportable **found, LLVMValueRef place, const char *construct)
{
    if (construct)
        arrput(*found, ((struct unportable){place, construct}));
    return construct != nullptr;
}

static uint64_t size_of(LLVMValueRef global, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(global)), type);
}

static const char *check_frame(LLVMValueRef function)
{
    uint64_t size = 0;
    for (LLVMValueRef each = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); each;
         each = LLVMGetNextInstruction(each))
        if (LLVMIsAAllocaInst(each) && LLVMIsAConstantInt(LLVMGetOperand(each, 0)))
            size += size_of(function, LLVMGetAllocatedType(each))
                * LLVMConstIntGetZExtValue(LLVMGetOperand(each, 0));
    return size > MAX_FRAME_SIZE ? "a stack frame of over 1.75 GiB" : nullptr;
}

static const char *check_variable(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    const char *construct = check_type(LLVMTypeOf(variable));
    if (construct || (construct = check_type(type)))
        return construct;
    bool is_large = !LLVMIsDeclaration(variable) && size_of(variable, type) > MAX_STATIC_DATA;
    return is_large ? "a variable of over 1.75 GiB" : nullptr;
}

static void check_function(struct unportable **found, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage
        || note(found, function, check_attributes(function)))
        return;
    FOR_EACH_INSTRUCTION (each, function)
        note(found, each, check_instruction(each));
    if (!*found)
        note(found, function, check_frame(function));
}

struct unportable *find_unportable(LLVMModuleRef module)
{
    struct unportable *found = nullptr;
    FOR_EACH_FUNCTION (each, module)
        check_function(&found, each);
    FOR_EACH_VARIABLE (each, module)
        note(&found, each, check_variable(each));
    for (LLVMValueRef each = LLVMGetFirstGlobalIFunc(module); each;
         each = LLVMGetNextGlobalIFunc(each))
        note(&found, LLVMGetGlobalIFuncResolver(each), "an ifunc resolver");
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(module, &length);
    if (!is_empty_assembly(assembly, length))
        note(&found, nullptr, "assembly outside a function");
    return found;
}
