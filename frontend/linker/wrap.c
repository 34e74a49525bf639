#include "frontend/linker/wrap.h"

#include <ar.h>
#include <string.h>

#include "frontend/ir.h"
#include "frontend/linker/resolve.h"
#include "frontend/linker/symbols.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

/* Bitcode stores symbol names as plain bytes. */
static bool mentions_wrapped_symbol(const struct request *request, struct bytes content)
{
    for (size_t i = 0; i < arrlenu(request->wrapped_symbols); i++)
        if (memmem(content.data, content.size, request->wrapped_symbols[i],
                   strlen(request->wrapped_symbols[i])))
            return true;
    return false;
}

static void rename_undefined_symbol(LLVMModuleRef module, const char *old_name, const char *name)
{
    LLVMValueRef symbol = find_symbol(module, old_name);
    if (!symbol || is_definition(symbol))
        return;
    if (find_symbol(module, name))
        redirect_uses(symbol, find_symbol(module, name));
    else
        LLVMSetValueName2(symbol, name, strlen(name));
}

/* Native code is left for lld to reject. */
static struct bytes wrap_object(const struct request *request, const char *path,
                                struct bytes content)
{
    if (!mentions_wrapped_symbol(request, content) || content.data[0] == '\177')
        return content;
    LLVMModuleRef module = parse_module(content, path);
    for (size_t i = 0; i < arrlenu(request->wrapped_symbols); i++) {
        const char *name = request->wrapped_symbols[i];
        rename_undefined_symbol(module, name, format_string("__wrap_%s", name));
        rename_undefined_symbol(module, format_string("__real_%s", name), name);
    }
    struct bytes edited = write_bitcode(module);
    LLVMContextDispose(LLVMGetModuleContext(module));
    return edited;
}

/* A thin archive's member is a file, named at an offset in the archive's name table. */
static struct bytes read_thin_member(const char *path, const struct ar_hdr *header,
                                     const char *name_table)
{
    size_t offset = strtoul(header->ar_name + 1, nullptr, 10);
    const char *end = offset < strlen(name_table) ? strstr(name_table + offset, "/\n") : nullptr;
    if (!end)
        fail("%s: the archive's name table is corrupt", path);
    const char *name = name_table + offset;
    int directory_length = *name == '/' ? 0 : (int)(basename(path) - path);
    return read_file(format_string("%.*s%.*s", directory_length, path, (int)(end - name), name),
                     SIZE_MAX);
}

static void append_member(uint8_t **archive, struct ar_hdr header, struct bytes content)
{
    memcpy(header.ar_size, format_string("%-10zu", content.size), sizeof header.ar_size);
    memcpy(arraddnptr(*archive, sizeof header), &header, sizeof header);
    memcpy(arraddnptr(*archive, content.size), content.data, content.size);
    if (content.size % 2)
        arrput(*archive, '\n');
}

/* The copy is a regular archive without a symbol index, which lld does not need. */
static struct bytes wrap_archive(const struct request *request, const char *path,
                                 struct bytes archive, bool is_thin)
{
    uint8_t *copy = nullptr;
    memcpy(arraddnptr(copy, SARMAG), ARMAG, SARMAG);
    const char *name_table = "";
    for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= archive.size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(archive.data + offset);
        offset += sizeof *header;
        struct bytes member = {archive.data + offset, strtoul(header->ar_size, nullptr, 10)};
        bool is_table = header->ar_name[0] == '/' && strchr(" /S", header->ar_name[1]);
        if (is_thin && !is_table)
            member = read_thin_member(path, header, name_table);
        else if (member.size > archive.size - offset)
            fail("%s: the archive is truncated", path);
        else
            offset += member.size + member.size % 2;

        if (!is_table) {
            append_member(&copy, *header, wrap_object(request, path, member));
        } else if (header->ar_name[1] == '/') {
            name_table = format_string("%.*s", (int)member.size, member.data);
            append_member(&copy, *header, member);
        }
    }
    return (struct bytes){copy, arrlenu(copy)};
}

const char *wrap_symbols_in_file(const struct request *request, const char *path)
{
    if (!request->wrapped_symbols)
        return path;
    struct bytes content = read_file(path, SIZE_MAX);
    const char *magic = (const char *)content.data;
    bool is_thin = has_prefix(magic, THIN_ARCHIVE_MAGIC);
    if (matches_any(magic, "*INPUT*(* *GROUP*(*") && !strpbrk(magic, "\xc0!"))
        fail("%s: --wrap cannot be applied to the files that a linker script names", path);
    if (!is_thin && !mentions_wrapped_symbol(request, content))
        return path;
    return write_temporary_input(path,
                                 is_thin || has_prefix(magic, ARMAG)
                                     ? wrap_archive(request, path, content, is_thin)
                                     : wrap_object(request, path, content));
}
