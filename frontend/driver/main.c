/* pexe-cc and pexe-c++. */
#include "frontend/driver/job.h"

int main(int argc, char **argv)
{
    return run_driver(argc, argv, DRIVER_IS_CXX);
}
