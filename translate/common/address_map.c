#include "translate/common/address_map.h"

#include "support/base/compression.h"
#include "support/base/containers.h"
#include "support/base/cursor.h"

void add_mapped_function(struct address_map_writer *writer, struct function_code code,
                         const struct code_location *rows, size_t row_count)
{
    struct code_location previous_row = {};
    size_t written_count = 0;
    for (size_t i = 0; i < row_count; i++) {
        if (rows[i].instruction == previous_row.instruction)
            continue;
        write_uleb128(&writer->streams[MAP_ADDRESSES], rows[i].offset - previous_row.offset);
        write_sleb128(&writer->streams[MAP_INSTRUCTIONS],
                      (int64_t)rows[i].instruction - previous_row.instruction);
        previous_row = rows[i];
        written_count++;
    }
    struct function_code previous = writer->previous;
    uint8_t **header = &writer->streams[MAP_FUNCTIONS];
    write_sleb128(header, (int64_t)code.function - previous.function);
    write_sleb128(header, (int64_t)code.address - previous.address - previous.size);
    write_uleb128(header, code.size);
    write_uleb128(header, written_count);
    writer->previous = code;
}

uint8_t *finish_address_map(struct address_map_writer *writer)
{
    uint8_t *map = nullptr;
    for (size_t i = 0; i < MAP_STREAM_COUNT; i++) {
        struct bytes frame = compress_bytes(
            (struct bytes){writer->streams[i], arrlenu(writer->streams[i])}, COMPRESS_FOR_SPEED);
        write_uleb128(&map, frame.size);
        write_bytes(&map, frame);
        free(frame.data);
        arrfree(writer->streams[i]);
    }
    return map;
}

static bool search_streams(struct cursor streams[MAP_STREAM_COUNT], uint64_t address,
                           struct instruction_location *location)
{
    struct cursor *header = &streams[MAP_FUNCTIONS], *addresses = &streams[MAP_ADDRESSES];
    for (struct function_code code = {0}; header->at < header->end;) {
        code.function += (uint32_t)read_sleb128(header);
        code.address += code.size + (uint32_t)read_sleb128(header);
        code.size = (uint32_t)read_uleb128(header);
        *location = (struct instruction_location){code.function, 0};
        struct code_location row = {code.address, 0};
        for (uint64_t count = read_uleb128(header); count && !addresses->has_failed; count--) {
            row.offset += (uint32_t)read_uleb128(addresses);
            row.instruction += (uint32_t)read_sleb128(&streams[MAP_INSTRUCTIONS]);
            if (row.offset <= address)
                location->instruction = row.instruction;
        }
        if (address - code.address < code.size)
            return true;
    }
    return false;
}

enum map_result find_location(struct bytes map, uint64_t address,
                              struct instruction_location *location)
{
    struct cursor frames = make_cursor(map, 0), streams[MAP_STREAM_COUNT];
    struct bytes contents[MAP_STREAM_COUNT];
    size_t count = 0;
    for (; count < MAP_STREAM_COUNT
         && decompress_bytes(read_bytes(&frames, read_uleb128(&frames)), &contents[count]);
         count++)
        streams[count] = make_cursor(contents[count], 0);
    enum map_result result = MAP_IS_CORRUPT;
    if (count == MAP_STREAM_COUNT)
        result = search_streams(streams, address, location) ? MAP_HAS_ADDRESS : MAP_MISSES_ADDRESS;
    while (count)
        free(contents[--count].data);
    return result;
}
