/* Structs that describe signals. */
#pragma once

#include "translate/runtime/kernel.h"

void store_signal_info(struct portable_siginfo *portable, const siginfo_t *native);
/* These return nullptr for a null address, and otherwise fill and return native. */
siginfo_t *to_native_signal_info(siginfo_t *native, word signal, word address);
struct sigevent *to_native_signal_event(struct sigevent *native, word address);

/* To be called after any read, with its result. */
void convert_signalfd_records(word fd, const struct portable_iovec *buffers, long size);
