// error: keel: a view would dangle while it waits in a graph
#include <keel/flow/saved_value.hpp>

#include <span>

keel::flow::saved_value keep(std::span<const int> numbers) {
    return numbers;
}
