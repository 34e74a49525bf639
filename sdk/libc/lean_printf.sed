# Spares musl's vfprintf.c work that most calls do not need.

# Inlined, the formatting of reals would make every call of printf set up its variables.
s/^static int fmt_fp(/__attribute__((noinline)) &/

# Most conversions have no padding, no prefix, and no text just before them.
/^static int printf_core(/,$ {
    s/^\t\tpad(f, '.', w, pl+p,/if (w > pl+p) &/
    s/^\t\tpad(f, '0', p, z-a,/if (p > z-a) &/
    s/^\t\tout(f, prefix, pl)/if (pl) &/
    s/if (f) out(f, a, l)/if (l) &/
}

# The first of its two passes over the format only looks for numbered arguments.
s/if (printf_core(0, fmt,/if (*__strchrnul(fmt, '$') \&\& printf_core(0, fmt,/
