#include "translate/common/machine_code.h"

#include "support/base/containers.h"

void free_machine_code(struct machine_code *code)
{
    arrfree(code->bytes);
    arrfree(code->constants);
    arrfree(code->relocations);
    arrfree(code->constant_relocations);
    arrfree(code->label_offsets);
    arrfree(code->locations);
    arrfree(code->frame_instructions);
}
