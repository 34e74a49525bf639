#include "translate/llvm/passes/frame_probes.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdio.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/helpers.h"
#include "translate/llvm/rewrite.h"

/* Only ip is free, so the comparison takes the limit a byte at a time. */
struct probe_code encode_arm_probe(uint32_t limit)
{
    uint32_t high = limit >> 24, middle = limit >> 16 & 0xff, low = limit >> 8 & 0xff;
    return (struct probe_code){{
                                   0xe3a0c004,          /*    mov ip, #4 */
                                   0xe70d000c,          /* 1: str r0, [sp, -ip] */
                                   0xe24cc400 | high,   /*    sub ip, ip, #high << 24 */
                                   0xe24cc800 | middle, /*    sub ip, ip, #middle << 16 */
                                   0xe35c0c00 | low,    /*    cmp ip, #low << 8 */
                                   0xe28cc400 | high,   /*    add ip, ip, #high << 24 */
                                   0xe28cc800 | middle, /*    add ip, ip, #middle << 16 */
                                   0xe28ccb02,          /*    add ip, ip, #2048 */
                                   0xbafffff7,          /*    blt 1b */
                               },
                               9};
}

struct probe_code encode_mips_probe(uint32_t limit)
{
    return (struct probe_code){{
                                   0x3c020000 | limit >> 16,      /*    lui v0, high */
                                   0x34420000 | (limit & 0xffff), /*    ori v0, v0, low */
                                   0x27a1fffc,                    /*    addiu at, sp, -4 */
                                   0xac200000,                    /* 1: sw zero, 0(at) */
                                   0x2421f800,                    /*    addiu at, at, -2048 */
                                   0x1c40fffd,                    /*    bgtz v0, 1b */
                                   0x2442f800,                    /*    addiu v0, v0, -2048 */
                               },
                               7};
}

static_assert(PROBE_INTERVAL == 2048, "the encoders contain this value");

/* The code generator reports each frame that is larger than a function's warn-stack-size. */
struct frame_reports {
    LLVMModuleRef module;
    struct frame_size {
        LLVMValueRef key;
        uint64_t value;
    } *sizes;
};

static void record_frame_size(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    struct frame_reports *reports = context;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        bug("LLVM: %s", message);
    /* "LOCATION: stack frame size (N) exceeds limit (M) in function 'NAME'" */
    static const char size_prefix[] = ": stack frame size (", name_prefix[] = ") in function '";
    char *size = strstr(message, size_prefix), *name = size ? strstr(size, name_prefix) : nullptr;
    if (name) {
        message[strlen(message) - 1] = '\0';
        LLVMValueRef function = LLVMGetNamedFunction(reports->module, name + strlen(name_prefix));
        if (!function)
            bug("LLVM reports the frame of an unknown function: %s", message);
        hmput(reports->sizes, function, strtoull(size + strlen(size_prefix), nullptr, 10));
    }
    LLVMDisposeMessage(message);
}

static void set_report_threshold(LLVMValueRef function, uint32_t size)
{
    char value[16];
    snprintf(value, sizeof value, "%u", size);
    LLVMAddTargetDependentFunctionAttr(function, "warn-stack-size", value);
}

static void reserve_probe(LLVMValueRef function, probe_encoder *encode)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMTypeRef type = LLVMArrayType2(LLVMInt32TypeInContext(context), encode(0).length);
    LLVMSetPrologueData(function, LLVMConstNull(type));
    set_report_threshold(function, 0);
}

struct slot_totals {
    uint64_t size;
    unsigned max_alignment;
};

static struct slot_totals measure_slots(LLVMValueRef function)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    struct slot_totals totals = {};
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (!LLVMIsAAllocaInst(instruction))
            continue;
        LLVMValueRef count = LLVMGetOperand(instruction, 0);
        if (LLVMIsAConstantInt(count))
            totals.size += LLVMConstIntGetZExtValue(count)
                * LLVMABISizeOfType(layout, LLVMGetAllocatedType(instruction));
        if (LLVMGetAlignment(instruction) > totals.max_alignment)
            totals.max_alignment = LLVMGetAlignment(instruction);
    }
    return totals;
}

/* The reported size omits the padding with which the prologue realigns the stack pointer. */
constexpr unsigned MAX_UNPROBED_ALIGNMENT = 64;

static bool is_probe_expected(LLVMValueRef function)
{
    constexpr uint32_t EXPECTED_SPILL_SIZE = 512;
    struct slot_totals slots = measure_slots(function);
    return slots.size + EXPECTED_SPILL_SIZE > MAX_UNPROBED_FRAME_SIZE
        || slots.max_alignment > MAX_UNPROBED_ALIGNMENT;
}

static void write_probe(uint8_t *code, LLVMValueRef function, uint64_t frame_size,
                        probe_encoder *encode)
{
    unsigned alignment = measure_slots(function).max_alignment;
    uint64_t size = frame_size + (alignment > MAX_UNPROBED_ALIGNMENT ? alignment : 0);
    /* The last probe is inside the frame. No stack has 2 GiB. */
    uint64_t last_offset = size > INT32_MAX ? INT32_MAX : size < 4 ? 0 : size - 4;
    struct probe_code probe = encode((uint32_t)last_offset & -PROBE_INTERVAL);
    memcpy(code, probe.words, probe.length * sizeof *probe.words);
}

static void write_probes(struct bytes object, struct frame_reports *reports, probe_encoder *encode)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)object.data, object.size, "", false);
    char *message;
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, nullptr, &message);
    if (!binary)
        bug("LLVM: %s", message);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
         LLVMMoveToNextSymbol(symbol)) {
        LLVMValueRef function = LLVMGetNamedFunction(reports->module, LLVMGetSymbolName(symbol));
        if (!function || !LLVMHasPrologueData(function))
            continue;
        LLVMMoveToContainingSection(section, symbol);
        write_probe((uint8_t *)LLVMGetSectionContents(section) + LLVMGetSymbolAddress(symbol),
                    function, hmget(reports->sizes, function), encode);
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    LLVMDisposeMemoryBuffer(buffer);
}

/* Returns whether any function had a large frame and no probe, as spills can cause. */
static bool list_missing_probes(const struct frame_reports *reports, char ***names)
{
    bool is_missing = false;
    for (size_t i = 0; i < hmlenu(reports->sizes); i++)
        if (!LLVMHasPrologueData(reports->sizes[i].key)) {
            arrput(*names, format_string("%s", get_value_name(reports->sizes[i].key)));
            is_missing = true;
        }
    return is_missing;
}

struct bytes generate_with_frame_probes(LLVMModuleRef module, LLVMTargetMachineRef target_machine,
                                        probe_encoder *encode, char ***spilling_functions)
{
    FOR_EACH_FUNCTION (function, module)
        if (is_probe_expected(function))
            reserve_probe(function, encode);
        else if (!LLVMIsDeclaration(function))
            set_report_threshold(function, MAX_UNPROBED_FRAME_SIZE);
    for (size_t i = 0; i < arrlenu(*spilling_functions); i++)
        reserve_probe(LLVMGetNamedFunction(module, (*spilling_functions)[i]), encode);

    struct frame_reports reports = {.module = module};
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMContextSetDiagnosticHandler(context, record_frame_size, &reports);
    struct bytes object = generate_object(module, target_machine);
    LLVMContextSetDiagnosticHandler(context, nullptr, nullptr);
    if (list_missing_probes(&reports, spilling_functions)) {
        free(object.data);
        object = (struct bytes){};
    } else {
        write_probes(object, &reports, encode);
    }
    hmfree(reports.sizes);
    return object;
}
