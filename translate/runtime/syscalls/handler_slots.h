/* For signal_handlers.c and the assembly files. */
#pragma once

#define HANDLER_SLOT_COUNT 32
