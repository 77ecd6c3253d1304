#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// The elements in a std::vector, for a public function to return. Filling that with `push_back`,
/// or from two iterators, would take twice as long to compile.
template <class T>
std::vector<T> to_std_vector(vector<T>&& items) {
    std::vector<T> made(items.size());
    for (std::size_t index = 0; index != items.size(); ++index) {
        made[index] = static_cast<T&&>(items[index]);
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
