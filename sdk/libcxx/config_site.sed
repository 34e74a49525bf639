# Does to libc++'s __config_site.in what CMake would. A setting that is not named here is off.
s/^#cmakedefine \(_LIBCPP_ABI_VERSION\) .*/#define \1 1/
s/^#cmakedefine \(_LIBCPP_ABI_NAMESPACE\) .*/#define \1 __1/
s/^#cmakedefine \(_LIBCPP_PSTL_BACKEND_STD_THREAD\)/#define \1/
s/^#cmakedefine \(_LIBCPP_HARDENING_MODE_DEFAULT\) .*/#define \1 _LIBCPP_HARDENING_MODE_NONE/
s/^#cmakedefine \(_LIBCPP_ASSERTION_SEMANTIC_DEFAULT\) .*/#define \1 _LIBCPP_ASSERTION_SEMANTIC_HARDENING_DEPENDENT/
s/^#cmakedefine01 \(_LIBCPP_HAS_\(THREADS\|MONOTONIC_CLOCK\|TERMINAL\|MUSL_LIBC\)\)$/#define \1 1/
s/^#cmakedefine01 \(_LIBCPP_HAS_\(FILESYSTEM\|RANDOM_DEVICE\|LOCALIZATION\|UNICODE\)\)$/#define \1 1/
s/^#cmakedefine01 \(_LIBCPP_HAS_\(WIDE_CHARACTERS\|TIME_ZONE_DATABASE\)\)$/#define \1 1/
s/^#cmakedefine01 \(.*\)/#define \1 0/
/^#cmakedefine /d
/^@.*@$/d
