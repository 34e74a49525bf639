/* The translator and the runtime name the directory of data files after the executable. */
#pragma once

#define DATA_DIRECTORY_SUFFIX ".pexe-data"
