#include "abi/type.h"

const char *get_scalar_name(enum scalar scalar)
{
    static const char *const names[SCALAR_COUNT] = {
        [SCALAR_VOID] = "void", [SCALAR_I1] = "i1",   [SCALAR_I8] = "i8",
        [SCALAR_I16] = "i16",   [SCALAR_I32] = "i32", [SCALAR_I64] = "i64",
        [SCALAR_F32] = "f32",   [SCALAR_F64] = "f64", [SCALAR_PTR] = "ptr",
    };
    return names[scalar];
}
