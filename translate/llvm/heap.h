/* The heap's settings. */
#pragma once

/* LLVM soon touches megabytes, and a fault for each small page is a twentieth of a short run. */
void prefer_large_pages(void);
