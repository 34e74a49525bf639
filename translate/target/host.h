/* Detection of the CPU that this process runs on. */
#pragma once

#include "translate/target/target.h"

const struct target *get_host_target(void);
/* Only features that the CPU has and the kernel supports. */
cpu_feature_set detect_host_features(void);
