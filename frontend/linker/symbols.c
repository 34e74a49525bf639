#include "frontend/linker/symbols.h"

#include <llvm-c/Comdat.h>
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/ir.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"

/* The C++ ABI's demangler, from the library that LLVM itself uses. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

static const char supplied_later[] = "llvm.* __pexe_* __dso_handle "
                                     "__gcc_personality_v0 __gxx_personality_v0 "
                                     "__atomic_load_[1248] __atomic_store_[1248] "
                                     "__atomic_*exchange_[1248] __atomic_fetch_*_[1248]";

bool is_definition(LLVMValueRef symbol)
{
    return !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) != LLVMAvailableExternallyLinkage;
}

bool is_exported(LLVMValueRef symbol)
{
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return is_definition(symbol) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage
        && linkage != LLVMAppendingLinkage;
}

LLVMValueRef get_alias_target(LLVMValueRef symbol)
{
    while (LLVMIsAGlobalAlias(symbol))
        symbol = LLVMAliasGetAliasee(symbol);
    return symbol;
}

LLVMValueRef add_weak_alias(LLVMValueRef definition, const char *name)
{
    LLVMValueRef target = get_alias_target(definition);
    LLVMValueRef alias = LLVMAddAlias2(LLVMGetGlobalParent(definition),
                                       LLVMGlobalGetValueType(definition), 0, target, name);
    LLVMSetLinkage(alias, LLVMWeakAnyLinkage);
    if (LLVMIsAGlobalVariable(target))
        LLVMSetThreadLocal(alias, LLVMIsThreadLocal(target));
    /* lld would discard the alias with the group. */
    if (LLVMIsAGlobalObject(target))
        LLVMSetComdat(target, nullptr);
    return alias;
}

void redirect_uses(LLVMValueRef symbol, LLVMValueRef replacement)
{
    LLVMValueRef *aliases = nullptr;
    for (LLVMUseRef use = LLVMGetFirstUse(symbol); use; use = LLVMGetNextUse(use))
        if (LLVMIsAGlobalAlias(LLVMGetUser(use)))
            arrput(aliases, LLVMGetUser(use));
    LLVMReplaceAllUsesWith(symbol, replacement);
    for (size_t i = 0; i < arrlenu(aliases); i++)
        LLVMAliasSetAliasee(aliases[i], symbol);
    arrfree(aliases);
}

void redirect_symbol(LLVMModuleRef module, const char *old_name, const char *name)
{
    LLVMValueRef symbol = find_symbol(module, old_name), replacement = find_symbol(module, name);
    if (!symbol || !LLVMGetFirstUse(symbol) || symbol == replacement)
        return;
    if (!replacement && LLVMIsAFunction(symbol)) {
        replacement = LLVMAddFunction(module, name, LLVMGlobalGetValueType(symbol));
    } else if (!replacement) {
        replacement =
            LLVMAddGlobal(module, LLVMInt8TypeInContext(LLVMGetModuleContext(module)), name);
        LLVMSetThreadLocal(replacement, LLVMIsThreadLocal(symbol));
    }
    redirect_uses(symbol, replacement);
}

/* --defsym=NAME=VALUE, where the value is a symbol or a number. */
struct definition {
    const char *name;
    const char *target; /* null for a number. */
    uint64_t address;
};

static struct definition parse_definition(const char *argument)
{
    const char *equals = strchr(argument, '='), *value = equals ? equals + 1 : "";
    struct definition definition = {
        .name = format_string("%.*s", (int)strcspn(argument, "="), argument)};
    char *end;
    definition.address = strtoull(value, &end, 0);
    if (matches_any(value, "[A-Za-z_]*") && !strpbrk(value, "+-*/( "))
        definition.target = value;
    else if (!matches_any(value, "[0-9]*") || *end || definition.address > UINT32_MAX)
        fail("--defsym=%s: the value must be a symbol or a 32-bit number", argument);
    return definition;
}

void keep_named_symbols(struct request *request)
{
    for (size_t i = 0; i < arrlenu(request->definitions); i++) {
        const char *target = parse_definition(request->definitions[i]).target;
        if (target)
            append_arguments(&request->global_options, "-u", target, nullptr);
    }
    for (size_t i = 0; i < arrlenu(request->required_symbols); i++)
        append_arguments(&request->global_options, "-u", request->required_symbols[i], nullptr);
}

static void define_symbol(LLVMModuleRef module, struct definition definition)
{
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    LLVMValueRef symbol = find_symbol(module, definition.name);
    if (!definition.target) {
        LLVMValueRef address =
            LLVMConstInt(LLVMInt32TypeInContext(llvm), definition.address, false);
        if (symbol)
            redirect_uses(symbol, LLVMConstIntToPtr(address, LLVMTypeOf(symbol)));
        return;
    }
    redirect_symbol(module, definition.name, definition.target);
    LLVMValueRef target = find_symbol(module, definition.target);
    if (!target || target == symbol || !is_definition(target))
        return;
    /* A library or a relocatable object exports the new name. */
    if (symbol)
        LLVMSetValueName2(symbol, "", 0);
    if (symbol && is_definition(symbol))
        LLVMSetLinkage(symbol, LLVMInternalLinkage);
    add_weak_alias(target, definition.name);
}

void define_symbols(LLVMModuleRef module, const struct request *request)
{
    for (size_t i = 0; i < arrlenu(request->definitions); i++)
        define_symbol(module, parse_definition(request->definitions[i]));
    for (size_t i = 0; i < arrlenu(request->required_symbols); i++) {
        LLVMValueRef symbol = find_symbol(module, request->required_symbols[i]);
        if (!symbol || LLVMIsDeclaration(symbol))
            fail("required symbol '%s' is not defined", request->required_symbols[i]);
    }
}

static bool bounds_a_section(const LLVMValueRef *globals, const char *name)
{
    if (!matches_any(name, "__start_* __stop_*"))
        return false;
    for (size_t i = 0; i < arrlenu(globals); i++) {
        const char *section = LLVMGetSection(globals[i]);
        if (section && strcmp(section, strchr(name + strlen("__"), '_') + 1) == 0)
            return true;
    }
    return false;
}

LLVMValueRef *find_undefined(LLVMModuleRef module)
{
    LLVMValueRef *globals = list_globals(module);
    LLVMValueRef *undefined = nullptr;
    for (size_t i = 0; i < arrlenu(globals); i++) {
        LLVMValueRef global = globals[i];
        LLVMLinkage linkage = LLVMGetLinkage(global);
        bool is_missing = linkage == LLVMAvailableExternallyLinkage
            || (linkage == LLVMExternalLinkage && LLVMIsDeclaration(global));
        if (is_missing && LLVMGetFirstUse(global)
            && !matches_any(symbol_name(global), supplied_later)
            && !bounds_a_section(globals, symbol_name(global)))
            arrput(undefined, global);
    }
    arrfree(globals);
    return undefined;
}

/* An instruction or a global that refers to the value, through any constants. */
static LLVMValueRef find_referrer(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) && !LLVMIsAGlobalValue(user))
            user = find_referrer(user);
        if (user)
            return user;
    }
    return nullptr;
}

const char *demangle_name(const char *name)
{
    const char *demangled =
        has_prefix(name, "_Z") ? demangle(name, nullptr, nullptr, nullptr) : nullptr;
    return demangled ? demangled : name;
}

bool report_undefined(LLVMValueRef symbol)
{
    LLVMValueRef referrer = find_referrer(symbol);
    if (!referrer) {
        report_error("undefined reference to '%s'", demangle_name(symbol_name(symbol)));
        return false;
    }
    char *location = source_location(referrer);
    bool has_location = location != nullptr;
    if (LLVMIsAInstruction(referrer))
        referrer = get_parent_function(referrer);
    report_error("%s%sundefined reference to '%s' in '%s'", has_location ? location : "",
                 has_location ? ": " : "", demangle_name(symbol_name(symbol)),
                 demangle_name(symbol_name(referrer)));
    free(location);
    return has_location;
}
