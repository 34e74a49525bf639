# For musl's public headers. Their warnings would stop projects that build with -Werror on glibc.
/^#warning redirecting incorrect #include/d

/^#define \(isinf\|isnan\|isnormal\|isfinite\|signbit\)(x) ( \\$/ {
    N;N;N
    s/^#define \([a-z]*\).*/#define \1(x) __builtin_\1(x)/
}
s/^#define isunordered(x,y) .*/#define isunordered(x, y) __builtin_isunordered(x, y)/

/^#define CMSG_NXTHDR/ {
    N;N
    s/>= \(__MHDR_END(mhdr) - (unsigned char \*)(cmsg)\)/>= (size_t)(\1)/
    s/(struct cmsghdr \*)__CMSG_NEXT/(struct cmsghdr *)(void *)__CMSG_NEXT/
}

# libm sets no errno, and the machine has no exception flags.
s/^\(#define math_errhandling\) .*/\1 0/
