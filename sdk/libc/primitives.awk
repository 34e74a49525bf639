# Turns abi/primitives.def into C declarations.
BEGIN {
    FS = "[(), '\"]+"
    result["v"] = "void "; result["i"] = "long "; result["p"] = "void *"
    parameter["i"] = "long"; parameter["p"] = "const volatile void *"
    attribute["PRIMITIVE_PLAIN"] = "nomerge"
    attribute["PRIMITIVE_NO_RETURN"] = "noreturn"
    attribute["PRIMITIVE_RETURNS_TWICE"] = "returns_twice"
    attribute["PRIMITIVE_ONLY_READS"] = "pure"
    print "#pragma once"
}

$1 == "PRIMITIVE" {
    types = $5 in attribute ? "" : $5
    list = types == "" ? "void" : parameter[substr(types, 1, 1)]
    for (i = 2; i <= length(types); i++)
        list = list ", " parameter[substr(types, i, 1)]
    printf "__attribute__((nothrow, %s)) %s__pexe_%s(%s);\n",
        attribute[types == "" ? $5 : $6], result[$4], $3, list
}
