// Spells the type in std::terminate's message. The full demangler is larger than most programs, so
// it is used only if the program links it anyway. This one knows classes, namespaces, pointers
// and templates over types, and leaves any other name mangled.
#include <stddef.h>
#include <string.h>

extern "C" [[gnu::weak]] char *__cxa_demangle(const char *, char *, size_t *, int *);

namespace
{

class Speller
{
  public:
    // Returns null if the name is beyond this class or too long.
    char *spell(const char *mangled)
    {
        next = mangled;
        length = 0;
        return type() && !*next && put("", 1) ? text : nullptr;
    }

  private:
    const char *next;
    size_t length;
    char text[256];

    bool put(const char *piece, size_t size)
    {
        if (size > sizeof text - length)
            return false;
        memcpy(text + length, piece, size);
        length += size;
        return true;
    }

    bool put(const char *piece)
    {
        return put(piece, strlen(piece));
    }

    bool take(char letter)
    {
        return *next == letter && next++;
    }

    bool builtin()
    {
        static constexpr char spellings[] =
            "asigned char\0bbool\0cchar\0ddouble\0elong double\0ffloat\0hunsigned char\0iint\0"
            "junsigned int\0llong\0munsigned long\0sshort\0tunsigned short\0vvoid\0wwchar_t\0"
            "xlong long\0yunsigned long long\0";
        const char *end = spellings + sizeof spellings - 1;
        for (const char *entry = spellings; entry < end; entry += strlen(entry) + 1) {
            if (take(*entry))
                return put(entry + 1);
        }
        return false;
    }

    bool identifier()
    {
        size_t size = 0;
        while (*next >= '0' && *next <= '9')
            size = size * 10 + (*next++ - '0');
        const char *start = next;
        next += size;
        if (size && strncmp(start, "_GLOBAL__N", strlen("_GLOBAL__N")) == 0)
            return put("(anonymous namespace)");
        return size && put(start, size);
    }

    bool list(bool (Speller::*item)(), const char *separator)
    {
        while ((this->*item)()) {
            if (take('E'))
                return true;
            if (!put(separator))
                break;
        }
        return false;
    }

    bool name()
    {
        if (take('S') && !(take('t') && put("std::")))
            return false;
        return identifier() && (!take('I') || (put("<") && list(&Speller::type, ", ") && put(">")));
    }

    bool type()
    {
        if (take('P'))
            return type() && put("*");
        if (take('K'))
            return type() && put(" const");
        if (take('N'))
            return list(&Speller::name, "::");
        return *next >= 'a' ? builtin() : name();
    }
};

} // namespace

// libc++abi's terminate handler is compiled to call this in place of __cxa_demangle.
extern "C" char *__spell_type(const char *mangled, char *, size_t *, int *)
{
    static Speller speller;
    return __cxa_demangle ? __cxa_demangle(mangled, nullptr, nullptr, nullptr)
                          : speller.spell(mangled);
}
