/* DWARF constants, from LLVM's table. */
#pragma once

enum dwarf_operation {
#define HANDLE_DW_OP(code, name, ...) DW_OP_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
    /* Only in LLVM's metadata. */
    DW_OP_LLVM_fragment = 0x1000,
    DW_OP_LLVM_convert = 0x1001,
    DW_OP_LLVM_arg = 0x1005,
};

enum dwarf_encoding {
#define HANDLE_DW_ATE(code, name, ...) DW_ATE_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_tag {
#define HANDLE_DW_TAG(code, name, ...) DW_TAG_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_attribute {
#define HANDLE_DW_AT(code, name, ...) DW_AT_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_form {
    NO_FORM = 0, /* Ends an abbreviation. */
#define HANDLE_DW_FORM(code, name, ...) DW_FORM_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_virtuality {
#define HANDLE_DW_VIRTUALITY(code, name) DW_VIRTUALITY_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_line_operation {
#define HANDLE_DW_LNS(code, name) DW_LNS_##name = (code),
#define HANDLE_DW_LNE(code, name) DW_LNE_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};

enum dwarf_list_entry {
#define HANDLE_DW_LLE(code, name) DW_LLE_##name = (code),
#include <llvm/BinaryFormat/Dwarf.def>
};
