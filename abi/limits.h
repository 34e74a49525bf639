/* The limits of the format. docs/format.md lists them too. */
#pragma once

enum {
    MAX_FILE_SIZE = 256 << 20,
    MAX_ARCHIVE_SIZE = 512 << 20, /* After decompression. */
    MAX_SIGNATURE_SIZE = 2048,    /* Reserved in every file for its signature. */
    MAX_KEY_FILE_SIZE = 4096,
    MAX_NAME_SIZE = 255, /* Of the program's name or version. */
    MAX_DATA_FILES = 1 << 16,
    MAX_DATA_DEPTH = 16,
    MAX_DATA_DIRECTORY_SIZE = 150,
    MAX_DATA_NAME_SIZE = 100,
    MAX_TOTAL_INSTRUCTIONS = 1 << 26,
    MAX_SIGNATURES = 1 << 16,
    MAX_FORMS = 1 << 18,
    MAX_GROUPS = 1 << 14,
    MAX_FUNCTIONS = 1 << 20,
    MAX_VARIABLES = 1 << 22,
    MAX_RELOCATIONS = 1 << 24,
    MAX_STATIC_DATA = 0x70000000, /* Code reaches its data with signed 32-bit addresses. */
    MAX_ALIGNMENT_LOG2 = 28,
    MAX_PARAMETERS = 4096,
    MAX_LANES = 1024,
    /* Per group, which is what a translator decodes at once. */
    MAX_INSTRUCTIONS = 1 << 22,
    MAX_OPERANDS = 1 << 24,
    /* Per function. */
    MAX_BLOCKS = 1 << 20,
    MAX_FRAME_SIZE = 0x70000000,
};
