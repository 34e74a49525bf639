/* musl's header of this name would find musl's own pthread_impl.h, which is beside it. */
#pragma once

#include <pthread_impl.h>

#include_next "locale_impl.h"
