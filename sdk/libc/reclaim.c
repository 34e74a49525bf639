#include "reclaim.h"

int (*_Atomic __reclaim_heap)(void);
