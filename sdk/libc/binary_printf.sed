# Adds C23's %b and %B to musl's vfprintf.c and vfwprintf.c. They take the arguments that %x takes.
s/S('x') = \([A-Z]*\),/& S('b') = \1, S('B') = \1,/

# vfprintf.c. Its prefixes are in one string, so these two need a string of their own.
s/^\tchar buf\[sizeof(uintmax_t)\*3\]/\tchar buf[sizeof(uintmax_t)*CHAR_BIT]/
/^\t\t\ta = fmt_o(arg\.i, z);/ {
    n
    a\
\t\t\t} if (0) {\
\t\tcase 'b': case 'B':\
\t\t\ta = z;\
\t\t\tfor (uintmax_t bits = arg.i; bits; bits >>= 1) *--a = '0' + (bits & 1);\
\t\t\tif (arg.i && (fl & ALT_FORM)) prefix = t == 'b' ? "0b" : "0B", pl = 2;
}

# vfwprintf.c passes numbers on to fprintf.
s/^\['p'-'a'\]='j'/['b'-'a']='j', &/
s/case 'u': case 'x': case 'p':/case 'b': &/
