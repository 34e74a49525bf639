# The torture programs that are not run: reasons, each with glob patterns for NAME-LEVEL.
set exclusions {}
foreach {reason patterns} {
    {it needs nested functions, which clang does not have} {
        20000822-1-O? 20010209-1-O? 20010605-1-O? 20030501-1-O? 20040520-1-O? 20061220-1-O? 20090219-1-O?
        920415-1-O? 920428-2-O? 920501-7-O? 920612-2-O? 920721-4-O? 921017-1-O? 921215-1-O? 931002-1-O?
        comp-goto-2-O? nest-align-1-O? nest-stdar-1-O? nestfunc-1-O? nestfunc-2-O? nestfunc-3-O? nestfunc-5-O?
        nestfunc-6-O? nestfunc-7-O? pr103405-O? pr22061-3-O? pr22061-4-O? pr24135-O? pr71494-O?
    }
    {it needs variable-length arrays in structures, which clang does not have} {
        20020412-1-O? 20040308-1-O? 20040423-1-O? 20041218-2-O? 20070919-1-O? align-nest-O? pr41935-O?
        pr82210-O?
    }
    {it needs GCC built-in functions that clang does not have} {
        builtins/fprintf-O? builtins/fputs-O? builtins/printf-O? pr47237-O? va-arg-pack-1-O?
    }
    {it needs an optimization that only GCC performs, or a symbol that only GCC provides} {
        builtins/abs-2-O2 builtins/abs-3-O? ieee/fp-cmp-7-O0 medce-1-O0 pr103052-O? pr39228-O?
    }
    {native clang also rejects its source} {
        pr28865-O? pr51447-O? pr80692-O? pr85331-O? pr94591-O?
    }
    {a native build with clang also fails at run time} {
        20010122-1-O2 20031003-1-O? 20101011-1-O2 921202-1-O2 990208-1-O2 alias-1-O2 bitfld-3-O? bitfld-5-O?
        builtins/abs-1-O? builtins/memcpy-chk-O2 builtins/memmove-chk-O2 builtins/mempcpy-chk-O2
        builtins/memset-chk-O2 builtins/pr23484-chk-O2 builtins/sprintf-chk-O2 builtins/stpcpy-chk-O2
        builtins/stpncpy-chk-O2 builtins/strcat-chk-O2 builtins/strchr-O2 builtins/strcpy-chk-O2
        builtins/strncat-O2 builtins/strncat-chk-O2 builtins/strncpy-chk-O2 builtins/strrchr-O2
        builtins/strstr-asm-O? builtins/vsprintf-chk-O2 fprintf-chk-1-O2 frame-address-O2 pr32244-1-O?
        pr34971-O? pr60003-O2 pr64242-O2 pr79043-O2 pr79286-O2 printf-chk-1-O2 vfprintf-chk-1-O2
        vprintf-chk-1-O2
    }
    {it contains x87 assembly} 990413-2-O?
    {its own strncmp returns uninitialized variables for a length of 0} builtins/strncmp-O0
    {it expects __builtin_object_size to see through a loop, and only the device unrolls} builtins/*snprintf-chk-O2
} {
    foreach pattern $patterns {
        dict set exclusions $pattern $reason
    }
}
