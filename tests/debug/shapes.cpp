// C++ under gdb: methods, references, library types and a throw.
#include <stdexcept>
#include <vector>

namespace geometry
{
struct Polygon {
    std::vector<int> sides;
    const int &limit;

    [[gnu::noinline]] int check(const int &extra) const
    {
        if (sides.back() + extra > limit)
            throw std::range_error("long");           /* throws */
        return *static_cast<volatile int *>(nullptr); /* faults */
    }
};
} // namespace geometry

int main(int argc, char **)
{
    int limit = 4 * argc * argc, extra = argc;
    geometry::Polygon polygon{{3, 4, 5}, limit};
    try {
        return polygon.check(extra);
    } catch (const std::range_error &error) {
        return error.what()[0] != 'l'; /* catches */
    }
}
