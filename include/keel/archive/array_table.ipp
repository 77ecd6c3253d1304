#pragma once

#include <keel/archive/array_table.hpp>

#include <keel/core/slice.hpp>

#include <span>

namespace keel::inline KEEL_ABI::detail {

void array_table::share(slice<const known_array> arrays) {
    data_.share(arrays);
    for (const known_array& each : arrays) {
        in_.add_array({each.element == nullptr ? known_array{} : each});
    }
    in_.array_numbers.commit();
    // The numbers of the others become free again, for the message to take in ascending order.
    for (std::size_t number = arrays.size(); number-- > 0;) {
        if (arrays[number].element == nullptr) {
            in_.array_numbers.release(number);
        }
    }
}

bool array_table::copy_sources(bool all) {
    for (std::size_t index = 0; index < in_.array_numbers.taken(); ++index) {
        const std::size_t number = in_.array_numbers.taken_at(index);
        std::span<const std::byte>& bytes = in_.arrays[number].source.bytes;
        if (in_.arrays[number].element != nullptr && !all) {
            bytes = {};
            continue;
        }
        if (!in_.spend(bytes.size())) {
            return false;
        }
        sources_.resize(in_.arrays.size());
        sources_[number] = vector_from<std::byte>(bytes);
        bytes = {sources_[number].data(), bytes.size()};
    }
    return true;
}

void array_table::retire(std::size_t number) {
    in_.array_numbers.release(number);
    forget(number);
}

void array_table::release_unreached() noexcept {
    for (std::size_t number = 0; in_.owners.is_on && number < in_.arrays.size(); ++number) {
        if (in_.owners.is_waiting(ownership::array(number))) {
            forget(number);
        }
    }
}

void array_table::roll_back() noexcept {
    for (std::size_t index = 0; index < in_.array_numbers.taken(); ++index) {
        forget(in_.array_numbers.taken_at(index));
    }
    in_.array_numbers.roll_back();
}

void array_table::forget(std::size_t number) noexcept {
    data_.forget_array(number);
    in_.owners.set_waiting(ownership::array(number), false);
    in_.arrays[number] = {{}, {}, false, false};
    if (number < sources_.size()) {
        sources_[number] = vector<std::byte>{};
    }
}

} // namespace keel::inline KEEL_ABI::detail
