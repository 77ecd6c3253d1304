// error: keel: a cursor borrows what it inspects, so it takes no temporary
#include <keel/catalog.hpp>

#include <vector>

keel::cursor first_of_three(const keel::catalog& types) {
    return keel::inspect(types, std::vector<int>(3))[0];
}
